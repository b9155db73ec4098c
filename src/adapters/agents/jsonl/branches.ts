// In a tree, lines that follow one another in the file need not be one conversation. The agent's own rewind leaves a dead
// branch behind, and two terminals that share a session write their branches in between each other:
//
//   1 prompt A    2 reply (parent 1)    3 prompt B (parent 2)    4 prompt C (parent 2)    5 reply (parent 3)
//
// The turn of B is lines 3 and 5, and the conversation that ends at 5 is 1, 2, 3, 5.

import type { OutlineLine, Transcript } from './transcript.ts';

/** The lines of the conversation that ends at a line. The results of parallel calls hang beside it, and are left out. */
export function chainTo(transcript: Transcript, last: OutlineLine | undefined): Set<OutlineLine> {
  const chain = new Set<OutlineLine>();
  for (let line = last; line; line = transcript.previous(line)) chain.add(line);
  return chain;
}

/** Whether the conversation that ends at `last` holds `earlier`. */
export function leadsTo(transcript: Transcript, earlier: OutlineLine, last: OutlineLine): boolean {
  let line: OutlineLine | undefined = last;
  while (line && line.index > earlier.index) line = transcript.previous(line);
  return line === earlier;
}

/** The lines that go on from `first`, without those that `isNext` accepts and all that goes on from them. */
export function linesFollowing(
  transcript: Transcript,
  first: OutlineLine,
  isNext: (line: OutlineLine) => boolean,
): OutlineLine[] {
  if (!transcript.format.isTree) {
    return transcript.lines.slice(first.index + 1, transcript.firstAfter(first.index, isNext)?.index);
  }
  const own = new Set([first]);
  // After a compaction, a line may name as its parent a message that was kept from any earlier turn.
  let isAfterCompaction = false;
  // No line after `reach` goes on from this turn. Stopping there keeps a turn quick to read, however long the session
  // is.
  let reach = transcript.lastFollower(first);
  for (let index = first.index + 1; index <= reach || isAfterCompaction; index++) {
    const line = transcript.lines[index];
    if (!line) break;
    if (line.kind === 'side') continue;
    if (isNext(line)) {
      isAfterCompaction = false;
      continue;
    }
    const before = transcript.followed(line);
    if (!isAfterCompaction && !(before && own.has(before))) continue;
    own.add(line);
    reach = Math.max(reach, transcript.lastFollower(line));
    if (line.kind === 'boundary') isAfterCompaction = true;
  }
  return [...own].slice(1);
}
