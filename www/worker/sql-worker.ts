// The thread of the SQL engine.
import { expose } from 'comlink';
import { database } from '../../client/sql/database.ts';

// The page's policy allows any URL, for recordings. This thread is handed all that it needs.
Object.assign(globalThis, { fetch: undefined, XMLHttpRequest: undefined, WebSocket: undefined });

expose(database);
