// Copilot writes a session's lines in batches, so a quick hook can run before they are in the file.

import { SECOND } from '../../../base/durations.ts';
import { sleepNow } from '../../../base/waiting.ts';
import { lastRecord } from '../jsonl/tail.ts';
import { textOf } from '../payload.ts';

const LONGEST_WAIT = 2 * SECOND;
const PAUSE = 10;

function writtenUntil(file: string): number {
  const last = lastRecord(file, '"timestamp"');
  return Date.parse(textOf(last?.timestamp) ?? '') || 0;
}

/**
 * Waits a little for the line that Copilot adds as it starts a hook, which has the time of that hook's payload.
 * Without it, the turn that has just ended could be taken for the one before.
 */
export function awaitWriting(file: string, timestamp: unknown): void {
  const time = Date.parse(textOf(timestamp) ?? '');
  const isRecent = () => Math.abs(Date.now() - time) < LONGEST_WAIT;
  while (isRecent() && writtenUntil(file) < time) sleepNow(PAUSE);
}
