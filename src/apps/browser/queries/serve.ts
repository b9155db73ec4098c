import type { MessagePort } from 'node:worker_threads';
import { toFailure } from '../../../base/errors.ts';
import type { Host } from '../../../base/host.ts';
import type { Answer, Question } from './client.ts';
import { Queries } from './queries.ts';

/** Answers questions about the place that the browser last moved to. */
export function answererFor(host: Host): (name: Question['name'], args: readonly unknown[]) => Promise<unknown> {
  let queries = new Queries(host);
  return async (name, args) => {
    if (name !== 'moveTo') return Reflect.apply(queries[name], queries, args);
    const root = String(args[0]);
    queries = new Queries({ ...host, cwd: root }, root);
  };
}

export function serveQueries(host: Host, port: MessagePort): void {
  const answer = answererFor(host);
  port.on('message', async ({ id, name, args }: Question) => {
    try {
      port.postMessage({ id, value: await answer(name, args) } satisfies Answer);
    } catch (error) {
      port.postMessage({ id, failure: toFailure(error) } satisfies Answer);
    }
  });
}
