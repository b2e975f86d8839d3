// A worker races each job against one promise that settles at shutdown, so that promise keeps every job's result.
// Harmless: an AsyncLocalStorage context for each job, an LRU cache that is full in the second round, and a module
// that is first imported in the third.
// Blame: shutdownRequested
import { AsyncLocalStorage } from 'node:async_hooks';
import { EventEmitter } from 'node:events';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { LRUCache } from 'lru-cache';
import pino from 'pino';
import { fixed, rounds } from '../lib/rounds.cjs';

class Customer {
  constructor(id) {
    this.name = `Customer ${id}`;
    this.addresses = [1, 2, 3].map((i) => ({ street: `${i} Long Road, flat ${id}`, postcode: `P${id}` }));
  }
}

class Invoice {
  constructor(id, customer) {
    this.id = id;
    this.total = customer.addresses.length * id;
    this.summary = `Invoice ${id} for ${customer.name}`;
  }
}

const context = new AsyncLocalStorage();
const log = pino({ mixin: () => ({ ...context.getStore() }) }, { write() {} });
const customers = new LRUCache({ max: 700, memoMethod: (id) => new Customer(id) });

class Worker extends EventEmitter {
  shutdownRequested = new Promise((resolve) => this.once('stop', resolve));

  async bill(id) {
    await nextTurn();
    if (id % 1000 === 999) await import('rxjs');
    return new Invoice(id, customers.memo(id));
  }

  async process(id) {
    const invoice = await (fixed ? this.bill(id) : Promise.race([this.bill(id), this.shutdownRequested]));
    this.emit('billed', invoice);
  }
}

const worker = new Worker().on('billed', (invoice) => log.info({ total: invoice.total }, 'billed'));
process.once('SIGHUP', () => worker.emit('stop'));
await rounds(400, (n) => context.run({ jobId: n }, () => worker.process(n)));
