// A Fastify service labels a prom-client histogram with the URL instead of the route, so each order adds a series.
// Harmless: an LRU cache that is full in the first round and keeps turning over, and the first scrape of the metrics.
// Blame: requestDuration, http_request_duration_seconds
import Fastify from 'fastify';
import { LRUCache } from 'lru-cache';
import { Histogram, register } from 'prom-client';
import { fixed, rounds, visit } from '../lib/rounds.cjs';

class Order {
  constructor(id) {
    this.id = id;
    this.lines = Array.from({ length: 8 }, (_, i) => ({ sku: `sku-${id}-${i}`, quantity: i + 1 }));
  }
}

const orders = new LRUCache({ max: 600, memoMethod: (id) => new Order(id) });
const requestDuration = new Histogram({
  name: 'http_request_duration_seconds',
  help: 'Time to answer',
  labelNames: ['route', 'status'],
});

const app = Fastify({ logger: { stream: { write() {} } } });
app.addHook('onResponse', async (request, reply) => {
  const route = fixed ? request.routeOptions.url : request.url;
  requestDuration.observe({ route, status: reply.statusCode }, reply.elapsedTime / 1000);
});
app.get('/orders/:id', { schema: { params: { type: 'object', properties: { id: { type: 'integer' } } } } }, (request) =>
  orders.memo(request.params.id),
);
app.get('/metrics', () => register.metrics());

await app.listen({ host: '127.0.0.1', port: 0 });
await rounds(800, (n) => visit(app.server, n % 1200 === 1199 ? '/metrics' : `/orders/${n}`));
