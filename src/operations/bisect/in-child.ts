// A bisection for the browser. It runs in a child process, so that copying files holds up no key. When the browser
// goes, however that happens, the child ends the command and removes the scratch copy.

import { type Failure, Refusal, refusalOf, toFailure } from '../../base/errors.ts';
import { type Host, programPath } from '../../base/host.ts';
import { childProcess } from '../../base/programs.ts';
import { openContext } from '../core/context.ts';
import type { Bisected } from './bisect.ts';
import type { BisectProgress, Command } from './trials.ts';

type Order = Pick<Command, 'command' | 'timeout'>;
type Report = { progress: BisectProgress } | { bisected: Bisected } | { failure: Failure };

export function bisectInChild(host: Host, { command, timeout, signal, onProgress }: Command): Promise<Bisected> {
  const child = childProcess().spawn(host.node, [programPath(host, 'worker.js'), 'bisect'], {
    cwd: host.cwd,
    env: host.env,
    stdio: ['ignore', 'ignore', 'ignore', 'ipc'],
    detached: true,
  });
  signal.addEventListener('abort', () => child.connected && child.disconnect());
  child.send({ command, timeout } satisfies Order);
  return new Promise((resolve, reject) => {
    child.on('error', reject);
    child.on('disconnect', () => reject(new Refusal('cut-short', 'The bisection ended without an answer.')));
    child.on('message', (report: Report) => {
      if ('progress' in report) onProgress(report.progress);
      else if ('bisected' in report) resolve(report.bisected);
      else reject(refusalOf(report.failure));
    });
  });
}

/** The child's end. */
export async function serveBisect(host: Host): Promise<void> {
  const controller = new AbortController();
  for (const event of ['disconnect', 'SIGTERM']) process.on(event, () => controller.abort());
  const report = (message: Report) => new Promise((sent) => process.send?.(message, sent));
  const order = await new Promise<Order>((resolve) => process.once('message', resolve));
  try {
    const { bisect } = await import('./bisect.ts');
    const onProgress = (progress: BisectProgress) => void report({ progress });
    await report({ bisected: await bisect(openContext(host), { ...order, signal: controller.signal, onProgress }) });
  } catch (error) {
    await report({ failure: toFailure(error) });
  }
  process.exit();
}
