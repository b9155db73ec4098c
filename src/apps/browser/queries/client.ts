import { Worker } from 'node:worker_threads';
import { THREAD_SAVES_AFTER } from '../../../base/bundles.ts';
import type { Failure } from '../../../base/errors.ts';
import { refusalOf } from '../../../base/errors.ts';
import { type Host, programPath } from '../../../base/host.ts';
import type { Queries } from './queries.ts';

type Questions = Pick<Queries, keyof Queries> & { moveTo(root: string): void };

export type Ask = <Name extends keyof Questions>(
  name: Name,
  ...args: Parameters<Questions[Name]>
) => Promise<Awaited<ReturnType<Questions[Name]>>>;

export interface Question {
  readonly id: number;
  readonly name: keyof Questions;
  readonly args: readonly unknown[];
}

export type Answer = { readonly id: number } & ({ readonly value: unknown } | { readonly failure: Failure });

/** The browser stays open all day. Left alone, V8 lets its heap grow to several times what is in use, and tidies it late. */
function keepHeapSmall(): void {
  const { setFlagsFromString } = process.getBuiltinModule('node:v8');
  setFlagsFromString('--semi-space-growth-factor=1 --heap-growing-percent=10 --optimize-for-size');
  // Compiled code is saved at exit, and is only good for a V8 with the same flags.
  process.prependListener('exit', () =>
    setFlagsFromString('--semi-space-growth-factor=2 --heap-growing-percent=0 --no-optimize-for-size'),
  );
}

/** Asks a thread, which starts now so that it loads while the first frame is drawn. If it dies, it is started again. */
export function askInThread(host: Host): Ask {
  const waiting = new Map<number, { resolve(value: never): void; reject(error: Error): void }>();
  let thread: Worker | undefined;
  let serial = 0;
  let { cwd } = host;
  const start = (): Worker => {
    const workerData = { env: host.env, home: host.home, cwd };
    const worker = new Worker(programPath(host, 'browser-thread.js'), {
      workerData,
      resourceLimits: { maxYoungGenerationSizeMb: 4 },
    });
    // Starting a thread resets one of those flags, and its compiled code must be loaded and saved before they change.
    worker.once('online', () => setTimeout(keepHeapSmall, 2 * THREAD_SAVES_AFTER));
    worker.on('message', (answer: Answer) => {
      const asker = waiting.get(answer.id);
      waiting.delete(answer.id);
      if ('failure' in answer) asker?.reject(refusalOf(answer.failure));
      else asker?.resolve(answer.value as never);
    });
    return worker.on('error', (error) => {
      thread = undefined;
      for (const { reject } of waiting.values()) reject(error);
      waiting.clear();
    });
  };
  thread = start();
  return (name, ...args) =>
    new Promise((resolve, reject) => {
      if (name === 'moveTo') cwd = String(args[0]);
      thread ??= start();
      waiting.set(++serial, { resolve, reject });
      thread.postMessage({ id: serial, name, args } satisfies Question);
    });
}
