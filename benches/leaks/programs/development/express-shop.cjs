// An Express API lists the requests in flight for its status page, and never takes off those that fail.
// Harmless: an LRU cache that is full in the second round, and a report whose tables are built on first use.
// Blame: inFlight
const { randomUUID } = require('node:crypto');
const express = require('express');
const helmet = require('helmet');
const { LRUCache } = require('lru-cache');
const { fixed, rounds, visit } = require('../lib/rounds.cjs');

class Product {
  constructor(id) {
    this.id = id;
    this.title = `Product ${id}`;
    this.offers = Array.from({ length: 6 }, (_, i) => ({ seller: `seller-${id}-${i}`, cents: id * 7 + i }));
  }
}

const products = new LRUCache({ max: 1500, memoMethod: (id) => new Product(id) });
const inFlight = new Map();
let taxRates;

const app = express().use(helmet());
app.use((request, _response, next) => {
  request.id = randomUUID();
  inFlight.set(request.id, { request, startedAt: Date.now() });
  next();
});
const reply = (request, response, body) => {
  inFlight.delete(request.id);
  response.json(body);
};
app.get('/products/:id', (request, response) => {
  const id = Number(request.params.id);
  if (id % 60 === 0) throw new RangeError(`product ${id} was withdrawn`);
  reply(request, response, products.memo(id));
});
app.get('/report', (request, response) => {
  taxRates ??= Array.from({ length: 2000 }, (_, i) => ({ postcode: `P${i}`, rate: i / 1e4 }));
  reply(request, response, { open: inFlight.size, rates: taxRates.length });
});
app.use((error, request, response, _next) => {
  if (fixed) inFlight.delete(request.id);
  response.status(404).json({ error: error.message });
});

const server = app.listen(0, '127.0.0.1', () =>
  rounds(1000, (n) => visit(server, n % 1400 === 1399 ? '/report' : `/products/${n}`)),
);
