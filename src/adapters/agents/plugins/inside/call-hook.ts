// Runs the hook from inside an agent, just as an agent with command hooks would.

import { spawn } from 'node:child_process';
import fs from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod/mini';
import { SECOND } from '../../../../base/durations.ts';
import { parseChecked, TEXT } from '../../../../base/saved-state.ts';
import type { Reply } from '../../installer.ts';

const PATIENCE = 10 * SECOND;
const REPLY = z.object({ forModel: z.optional(TEXT), forUser: z.optional(TEXT) });
/** The hook's reply comes by descriptor 9, and all else that it prints goes nowhere. */
const LINE = 'exec /bin/sh "$0" "$1" notes 9>&1 >/dev/null';

/** The fields that every agent's command hooks have, and whatever else the adapter reads. */
export interface Payload {
  readonly hook_event_name: string;
  readonly session_id: string;
  readonly cwd: string;
  readonly [field: string]: unknown;
}

/** Resolves to no notes when the hook fails or takes too long. */
export function callHook(dataFolder: string, agent: string, payload: Payload): Promise<Reply> {
  const input = JSON.stringify(payload);
  const cwd = fs.existsSync(payload.cwd) ? payload.cwd : '/';
  const child = spawn('/bin/sh', ['-c', LINE, join(dataFolder, 'hook.sh'), agent], {
    cwd,
    stdio: ['pipe', 'pipe', 'ignore'],
  });
  return new Promise((resolve) => {
    const printed: Buffer[] = [];
    const timer = setTimeout(() => {
      child.kill('SIGKILL');
      resolve({});
    }, PATIENCE);
    const finish = () => {
      clearTimeout(timer);
      resolve(parseChecked(Buffer.concat(printed), REPLY) ?? {});
    };
    child.on('error', finish).on('close', finish);
    child.stdout.on('data', (chunk: Buffer) => printed.push(chunk));
    child.stdin.on('error', () => {}).end(input);
  });
}
