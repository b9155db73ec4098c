// Finds what an agent's own rewind dropped, by looking for the recorded prompts in its transcript. Say that A, B and C
// were recorded, and the user went back to before B and sent D:
//
//   C   is not in the conversation, and neither is the message before it    dropped
//   B   is not in the conversation, but the message before it is            dropped, and the rewind went to here

import type { Anchor } from '../../../store/entries.ts';
import { findPosition } from './anchors.ts';
import { chainTo } from './branches.ts';
import type { Transcript } from './transcript.ts';

/** `earlier` is newest first, and lacks the last turn's prompt. Nothing is returned unless the rewind's end is found. */
export function droppedAmong(transcript: Transcript, earlier: Iterable<Anchor>): Anchor[] {
  const chain = chainTo(transcript, transcript.lastMessage());
  const latest = [...chain].find(({ kind }) => kind === 'prompt');
  const dropped: Anchor[] = [];
  for (const anchor of earlier) {
    const position = findPosition(transcript, anchor);
    // The user may have sent the first dropped prompt again as it was, and then that is the one found.
    if (position?.prompt && position.prompt !== latest && chain.has(position.prompt)) return dropped;
    dropped.push(anchor);
    if (position && (!position.last || chain.has(position.last))) return dropped;
  }
  return [];
}
