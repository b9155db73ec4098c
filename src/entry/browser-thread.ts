// The browser's second thread, which reads and diffs so that the first only draws.
import { fileURLToPath } from 'node:url';
import { parentPort, workerData } from 'node:worker_threads';
import { serveQueries } from '../tui/queries/serve.ts';
import { realHost } from './real-host.ts';

if (parentPort) serveQueries({ ...realHost(fileURLToPath(import.meta.url)), ...workerData }, parentPort);
