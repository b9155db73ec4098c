// The browser's second thread, which reads and diffs so that the first only draws.
import { parentPort, workerData } from 'node:worker_threads';
import type { Host } from '../../base/host.ts';
import { serveQueries } from '../browser/queries/serve.ts';

export function main(host: Host): void {
  if (parentPort) serveQueries({ ...host, ...workerData }, parentPort);
}
