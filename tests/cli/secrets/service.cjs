// Leaks sessions, and keeps secrets wherever a program might. It writes three snapshots into the folder that it is given.
const { writeHeapSnapshot } = require('node:v8');
const { join } = require('node:path');

class Session {
  constructor(password) {
    this.password = password;
    this.history = new Array(2000).fill(0);
  }
}

const secret = (place) => `${process.env.PLANTED_SECRET}${place}`;
const app = {
  sessions: new Map(),
  byToken: {},
  tagged: [],
  owners: new WeakMap(),
  accounts: { 73737373: new Session('hunterliteral') },
  pattern: new RegExp(secret('pattern')),
  symbol: Symbol(secret('symbol')),
  card: 4111111111111111n,
};
globalThis.app = app;
const literalKey = 'hunterkey';

function serve(number) {
  const session = new Session(secret('string'));
  app.sessions.set(`Bearer ${secret(number)}`, session);
  app.byToken[secret(`token${number}`)] = new Session(secret('value'));
  app.tagged.push({ [secret('shape')]: session, [literalKey]: session, owner: session });
  app.owners.set(session, secret('weak').toLowerCase());
  session[secret('role')] = session;
  session[app.symbol] = session;
  Object.defineProperty(session, secret('accessor'), { get: () => session });
}

for (let round = 0; round < 3; round++) {
  for (let request = 0; request < 100; request++) serve(100 * round + request);
  writeHeapSnapshot(join(process.argv[2], `service-${round}.heapsnapshot`));
}
