import fs from 'node:fs';
import { errorCode, Refusal } from '../../base/errors.ts';
import type { Host } from '../../base/host.ts';
import { sleep } from '../../base/waiting.ts';
import { HOOK_LIMIT, type HookCall, payloadTooLarge } from '../../operations/index.ts';

const LAST_LOOKS = 25;
const PAUSE = 10;

/**
 * Even a hook that is too late to record reads its payload, so that it can say whose event is missing. Input is read
 * between the short waits at the end: on a busy machine, one long wait can be over before any is read.
 */
async function waitOutLimit(): Promise<void> {
  await sleep(Math.max(0, HOOK_LIMIT - LAST_LOOKS * PAUSE - process.uptime() * 1000));
  for (let look = 0; look < LAST_LOOKS; look++) await sleep(PAUSE);
}

/** Standard input is often a socket, which cannot be opened by name. A file is read at once, with no stream. */
function readInput(most: number): Buffer | Promise<Buffer> {
  const stats = fs.fstatSync(0);
  if (stats.isFile()) {
    if (stats.size > most) throw payloadTooLarge(most);
    return fs.readFileSync(0);
  }
  return new Promise((resolve, reject) => {
    const chunks: Buffer[] = [];
    let size = 0;
    void waitOutLimit().then(() => reject(new Refusal('bad-payload', 'The hook payload never ended.')));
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

/** Exits 0, whatever happens. It prints only the reply that `handle` resolves to, and only given a descriptor for it. */
export async function runHook(
  host: Host,
  agent: string,
  output: number | null,
  handle: (call: HookCall) => Promise<string | undefined>,
): Promise<never> {
  try {
    const deadline = host.now() - process.uptime() * 1000 + HOOK_LIMIT;
    const reply = await handle({
      agent,
      caller: process.ppid,
      deadline,
      mayPrint: output !== null,
      readPayload: readInput,
    });
    if (reply && output !== null) fs.writeFileSync(output, `${reply}\n`);
  } finally {
    process.exit(0);
  }
}
