// Run as `node-heap.ts NODES FILE`: snapshots its own heap, of which four fifths are a cross-linked order store and one
// fifth is a leak under `globalThis.sessionRegistry`.
import { writeHeapSnapshot } from 'node:v8';
import { seededRandom } from './text-file.ts';

const random = seededRandom();
const anyOf = <T>(items: T[]) => items[Math.floor(random() * items.length)] as T;
/** Joining gives a flat string, which is one node. */
const text = (prefix: string, index: number) => [prefix, index].join('-');

class Product {
  related: Product | null = null;
  constructor(readonly sku: string) {}
}

class Customer {
  lastOrder: Order | null = null;
  constructor(readonly name: string) {}
}

class LineItem {
  readonly quantity = 1 + Math.floor(random() * 9);
  constructor(
    readonly order: Order,
    readonly product: Product,
  ) {}
}

class Order {
  readonly previous: Order | null;
  readonly items: LineItem[];
  constructor(
    readonly key: string,
    readonly customer: Customer,
  ) {
    this.previous = customer.lastOrder;
    this.items = [new LineItem(this, anyOf(products)), new LineItem(this, anyOf(products))];
    customer.lastOrder = this;
  }
}

class LeakedSession {
  readonly history = new Array(16).fill(0);
  readonly listeners = [() => this.token];
  constructor(
    readonly token: string,
    readonly customer: Customer,
  ) {}
}

class SessionRegistry {
  readonly sessions = new Map(
    many(0.2, 8, (index) => [index, new LeakedSession(text('session', index), anyOf(customers))] as const),
  );
}

function many<T>(share: number, nodesEach: number, make: (index: number) => T): T[] {
  return Array.from({ length: Math.ceil((Number(process.argv[2]) * share) / nodesEach) }, (_, index) => make(index));
}

const products = many(0.04, 2, (index) => new Product(text('sku', index)));
for (const product of products) product.related = anyOf(products);
const customers = many(0.06, 2, (index) => new Customer(text('customer', index)));
const orders = many(0.7, 6, (index) => new Order(text('order', index), anyOf(customers)));
Object.assign(globalThis, { store: { products, customers, orders }, sessionRegistry: new SessionRegistry() });
writeHeapSnapshot(process.argv[3]);
