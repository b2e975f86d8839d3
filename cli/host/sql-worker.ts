// The thread of the SQL engine.
import { parentPort } from 'node:worker_threads';
import { expose } from 'comlink';
import nodeEndpoint from 'comlink/dist/umd/node-adapter.js';
import { database } from '../../client/sql/database.ts';

if (parentPort) expose(database, nodeEndpoint(parentPort));
