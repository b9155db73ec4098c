import { createHash } from 'node:crypto';
import { ulid } from 'ulid';
import type { CheckpointId } from './ids.ts';

/** The id of a checkpoint that is made from something else, and must be the same each time that it is. */
export function derivedId(time: number, source: string): CheckpointId {
  const bytes = createHash('sha1').update(source).digest();
  let at = 0;
  return ulid(Math.min(2 ** 47, Math.max(1, Math.floor(time) || 1)), () => (bytes[at++] ?? 0) / 256) as CheckpointId;
}
