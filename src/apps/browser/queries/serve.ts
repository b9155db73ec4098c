import type { MessagePort } from 'node:worker_threads';
import { toFailure } from '../../../base/errors.ts';
import type { Host } from '../../../base/host.ts';
import type { Answer, Question } from './client.ts';
import { Queries } from './queries.ts';

export function serveQueries(host: Host, port: MessagePort): void {
  const queries = new Queries(host);
  port.on('message', async ({ id, name, args }: Question) => {
    try {
      const value: unknown = await Reflect.apply(queries[name], queries, args);
      port.postMessage({ id, value } satisfies Answer);
    } catch (error) {
      port.postMessage({ id, failure: toFailure(error) } satisfies Answer);
    }
  });
}
