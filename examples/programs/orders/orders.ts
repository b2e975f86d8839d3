// A service that prices carts. It serves three rounds of its own requests, and writes a heap snapshot after each.
import { EventEmitter, once } from 'node:events';
import { createServer, get } from 'node:http';
import type { AddressInfo } from 'node:net';
import { writeHeapSnapshot } from 'node:v8';

class PriceList extends EventEmitter {
  readonly prices = Array.from({ length: 50 }, (_, item) => 2 + item / 4);
}

class Cart {
  readonly items: number[];
  total = 0;

  constructor(size: number) {
    this.items = Array.from({ length: size }, (_, n) => (n * size) % 50);
  }

  reprice({ prices }: PriceList): void {
    this.total = this.items.reduce((sum, item) => sum + (prices[item] ?? 0), 0);
  }
}

const priceList = new PriceList().setMaxListeners(0);

const server = createServer(function handleQuote(request, response) {
  const cart = new Cart(Number(request.url?.slice(1)));
  cart.reprice(priceList);
  // The fault: this listener is never removed, so every cart stays.
  priceList.on('change', function repriceCart() {
    cart.reprice(priceList);
  });
  response.end(String(cart.total));
});

async function serveRounds(): Promise<void> {
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const { port } = server.address() as AddressInfo;
  for (let round = 1; round <= 3; round++) {
    for (let request = 0; request < 500; request++) {
      const [response] = await once(get(`http://127.0.0.1:${port}/${400 + (request % 200)}`), 'response');
      await once(response.resume(), 'end');
    }
    writeHeapSnapshot(`orders-${round}.heapsnapshot`);
  }
  server.close().closeAllConnections();
}

serveRounds();
