// Each import makes its own winston logger on the shared transport, which keeps every logger that is piped into it.
// Harmless: the last 600 lines for the status page, full in the second round, and 240 contacts, which are replaced.
// Blame: auditTransport
const { Writable } = require('node:stream');
const { setImmediate: nextTurn } = require('node:timers/promises');
const { createLogger, format, transports } = require('winston');
const { fixed, rounds } = require('../lib/rounds.cjs');

class Contact {
  constructor(row) {
    [this.email, this.name, this.city] = row.split(',');
    this.importedAt = new Date();
  }
}

const recentLines = [];
const statusPage = new Writable({
  write(line, _encoding, done) {
    if (recentLines.push(line.toString()) > 600) recentLines.shift();
    done();
  },
});
const auditTransport = new transports.Stream({ stream: statusPage });
auditTransport.setMaxListeners(0);

const auditFormat = format.combine(format.timestamp(), format.json());
const newLogger = (defaultMeta) => createLogger({ format: auditFormat, defaultMeta, transports: [auditTransport] });
const serviceLog = newLogger({ service: 'imports' });
const contacts = new Map();

class ContactImport {
  constructor(id, rows) {
    this.rows = rows;
    this.log = fixed ? serviceLog.child({ importId: id }) : newLogger({ service: 'imports', importId: id });
  }

  async run() {
    this.log.info('started', { rows: this.rows.length });
    for (const row of this.rows) {
      const contact = new Contact(row);
      contacts.set(contact.email, contact);
      this.log.info('saved', { email: contact.email });
    }
    await nextTurn();
    this.log.info('finished');
  }
}

serviceLog.info('ready');
rounds(70, (n) => {
  const people = Array.from({ length: 4 }, (_, i) => (n * 4 + i) % 240);
  const rows = people.map((id) => `person${id}@example.com,Person ${id},Town ${n % 30}`);
  return new ContactImport(n, rows).run();
});
