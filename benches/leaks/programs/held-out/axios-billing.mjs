// Each sync adds an interceptor to the shared Axios client to time its call, so the client keeps every finished sync.
// Harmless: the plans, which are loaded once, the 60 statements last fetched, full in the second round, and a socket.
// Blame: billingApi, noteLatency
import { once } from 'node:events';
import { Agent, createServer } from 'node:http';
import axios from 'axios';
import { fixed, rounds } from '../lib/rounds.cjs';

const upstream = createServer(({ url }, response) => {
  const charges = Array.from({ length: 100 }, (_, i) => ({ reference: `${url}/charges/${i}`, cents: 100 + i }));
  response.setHeader('content-type', 'application/json').end(JSON.stringify({ charges }));
});
await once(upstream.listen(0, '127.0.0.1'), 'listening');

const billingApi = axios.create({
  baseURL: `http://127.0.0.1:${upstream.address().port}`,
  httpAgent: new Agent({ keepAlive: true }),
  proxy: false,
});
const plans = Array.from({ length: 5000 }, (_, id) => ({ name: `Plan ${id}`, tiers: [id, id * 10, id * 100] }));
const latestStatements = [];

class Charge {
  constructor({ reference, cents }) {
    this.reference = reference;
    this.cents = cents;
  }
}

class AccountSync {
  startedAt = performance.now();

  constructor(account) {
    this.account = account;
    this.plan = plans[account % plans.length];
  }

  async run() {
    const noteLatency = (response) => {
      this.latencyMs ??= performance.now() - this.startedAt;
      return response;
    };
    if (!fixed) billingApi.interceptors.response.use(noteLatency);
    const request = billingApi.get(`/accounts/${this.account}`);
    const { data } = await (fixed ? request.then(noteLatency) : request);
    this.charges = data.charges.map((charge) => new Charge(charge));
    const lines = this.charges.map(({ reference, cents }) => `${reference}: ${cents}`);
    return { plan: this.plan.name, text: lines.join('\n'), latencyMs: this.latencyMs };
  }
}

await rounds(50, async (n) => {
  if (latestStatements.push(await new AccountSync(1000 + n).run()) > 60) latestStatements.shift();
});
