// A webhook receiver builds its schema anew for each event. Ajv compiles and keeps every schema object that it is given.
// Harmless: the merchants, which are loaded once, the last 100 deliveries, full in the second round, and the schema of
// refunds, which is first compiled in the third.
// Blame: eventValidator
import Ajv from 'ajv';
import { fixed, rounds } from '../lib/rounds.cjs';

class Merchant {
  constructor(id) {
    this.name = `Merchant ${id}`;
    this.currencies = id % 2 ? ['EUR', 'GBP'] : ['EUR', 'USD'];
    this.endpoints = ['orders', 'refunds'].map((topic) => ({ topic, path: `/hooks/${id}/${topic}` }));
  }
}

const merchants = Array.from({ length: 3000 }, (_, id) => new Merchant(id));
const eventValidator = new Ajv({ allErrors: true });
const deliveries = new Map();
const refundSchema = { type: 'object', required: ['order'], properties: { order: { type: 'integer' } } };

const orderSchema = (currencies) => ({
  type: 'object',
  required: ['id', 'currency', 'lines'],
  properties: {
    id: { type: 'integer', minimum: 0 },
    currency: { enum: currencies },
    lines: {
      type: 'array',
      items: { type: 'object', properties: { sku: { type: 'string' }, cents: { type: 'integer' } } },
    },
  },
});

const schemaByCurrencies = {};

function schemaFor({ currencies }) {
  if (!fixed) return orderSchema(currencies);
  schemaByCurrencies[currencies] ??= orderSchema(currencies);
  return schemaByCurrencies[currencies];
}

function receive(merchant, body) {
  const event = JSON.parse(body);
  const schema = event.kind === 'refund' ? refundSchema : schemaFor(merchant);
  if (!eventValidator.validate(schema, event)) throw new Error(eventValidator.errorsText());
  deliveries.set(event.id, { merchant, event, receivedAt: new Date() });
  if (deliveries.size > 100) deliveries.delete(deliveries.keys().next().value);
}

await rounds(60, (n) => {
  const id = 10_000 + n;
  const lines = Array.from({ length: 12 }, (_, i) => ({ sku: `sku-${id}-${i}`, cents: id + i }));
  const event = n % 150 === 149 ? { id, kind: 'refund', order: id - 1 } : { id, kind: 'order', currency: 'EUR', lines };
  receive(merchants[id % merchants.length], JSON.stringify(event));
});
