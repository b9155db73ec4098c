import type { Row } from '../../../../operations/inspect/rows.ts';
import type { DocumentSpec, TurnSource } from '../../documents/document.ts';
import type { Reading } from '../../reader/reading.ts';
import type { State } from '../../state.ts';

export interface ConversationView {
  readonly kind: 'conversation';
  readonly row: Row;
  readonly turn: TurnSource;
  readonly showsResults: boolean;
  readonly reading: Reading;
}

export function conversationSpec(state: State, view: ConversationView, width: number): DocumentSpec {
  const { row, turn, showsResults } = view;
  const key = `conversation:${row.key}:${state.timeline.head?.id}:${state.filesVersion}:${width}:${showsResults}`;
  return { kind: 'conversation', key, width, turn, unfolded: showsResults };
}
