import type { Host } from './host.ts';
import { childProcess } from './programs.ts';

/** Shows text in the user's pager, and returns when they leave it. False if there is none to run. */
export function showInPager(host: Host, text: string, lessOptions: string): boolean {
  const env = { LESS: lessOptions, ...host.env };
  const { status } = childProcess().spawnSync('/bin/sh', ['-c', host.env.PAGER || 'less -R'], {
    env,
    input: text,
    stdio: ['pipe', 'inherit', 'inherit'],
  });
  return status !== 127;
}
