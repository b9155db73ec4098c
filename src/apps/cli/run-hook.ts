import fs from 'node:fs';
import { errorCode, Refusal } from '../../base/errors.ts';
import type { Host } from '../../base/host.ts';
import { HOOK_LIMIT, type HookCall, payloadTooLarge } from '../../operations/capture/hook.ts';

/** Standard input is often a socket, which cannot be opened by name. A file is read at once, with no stream. */
function readInput(most: number, patience: number): Buffer | Promise<Buffer> {
  const stats = fs.fstatSync(0);
  if (stats.isFile()) {
    if (stats.size > most) throw payloadTooLarge(most);
    return fs.readFileSync(0);
  }
  return new Promise((resolve, reject) => {
    const chunks: Buffer[] = [];
    let size = 0;
    setTimeout(() => reject(new Refusal('bad-payload', 'The hook payload never ended.')), patience);
    process.stdin.on('data', (chunk: Buffer) => {
      size += chunk.length;
      if (size > most) reject(payloadTooLarge(most));
      else chunks.push(chunk);
    });
    process.stdin.on('end', () => resolve(Buffer.concat(chunks)));
    process.stdin.on('error', (error) =>
      reject(new Refusal('bad-payload', `The hook payload could not be read (${errorCode(error)}).`)),
    );
  });
}

/** Prints nothing and exits 0, whatever happens. */
export async function runHook(host: Host, agent: string, handle: (call: HookCall) => Promise<unknown>): Promise<never> {
  try {
    const deadline = host.now() - process.uptime() * 1000 + HOOK_LIMIT;
    await handle({
      agent,
      caller: process.ppid,
      deadline,
      readPayload: (most) => readInput(most, deadline - host.now()),
    });
  } finally {
    process.exit(0);
  }
}
