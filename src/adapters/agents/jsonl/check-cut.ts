// Refuses a cut that the agent could not resume, or that is empty only because the transcript was not understood.

import { Refusal } from '../../../base/errors.ts';
import type { SessionRef } from '../../../store/entries.ts';
import type { Position } from './anchors.ts';
import { type Cut, isSaid } from './cut.ts';
import type { OutlineLine } from './transcript.ts';

/** The first line that may hold a part of the conversation from before the cut, and that could not be read. */
function firstUnread({ transcript }: Cut, { prompt }: Position): OutlineLine | undefined {
  const end = (prompt ?? transcript.lines.find(isSaid))?.index;
  return transcript.lines.slice(0, end).find(({ isUnread }) => isUnread);
}

export function checkCut(cut: Cut, position: Position, session: SessionRef): void {
  const { transcript } = cut;
  const unread = cut.isEmpty ? firstUnread(cut, position) : undefined;
  if (unread) {
    throw new Refusal(
      'conversation-unavailable',
      `The transcript ${transcript.file} is in a layout that is not known, or may be damaged: line ${unread.index + 1} cannot be read.`,
    );
  }
  const [first] = cut.kept;
  const header = first?.kind === 'header' ? transcript.record(first) : null;
  const reason = header && transcript.format.whyNotResumable?.(header, session);
  if (reason) throw new Refusal('conversation-unavailable', reason);
}
