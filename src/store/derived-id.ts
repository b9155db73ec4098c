import { createHash } from 'node:crypto';
import { ulid } from 'ulid';
import type { CheckpointId } from './ids.ts';

/**
 * An id that depends only on its arguments, so that importing the same commit or snapshot again finds its checkpoint.
 */
export function derivedId(time: number, source: string): CheckpointId {
  const bytes = createHash('sha1').update(source).digest();
  let at = 0;
  return ulid(Math.min(2 ** 47, Math.max(1, Math.floor(time) || 1)), () => (bytes[at++] ?? 0) / 256) as CheckpointId;
}
