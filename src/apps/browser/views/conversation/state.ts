import type { Row } from '../../../../operations/index.ts';
import type { DocumentSpec, TurnSource } from '../../documents/spec.ts';
import type { Reading } from '../../reader/reading.ts';
import type { State } from '../../state.ts';
import { isInProgress } from '../timeline/steps.ts';

export interface ConversationView {
  readonly kind: 'conversation';
  readonly row: Row;
  readonly turn: TurnSource;
  readonly showsResults: boolean;
  /** The calls that have been opened or closed one by one. */
  readonly toggled: readonly number[];
  readonly reading: Reading;
}

export function conversationSpec(state: State, view: ConversationView, width: number): DocumentSpec {
  const { row, turn, showsResults, toggled } = view;
  const version = `${state.timeline.head?.id}:${state.filesVersion}:${isInProgress(state, row) && state.now}`;
  const key = `conversation:${row.key}:${version}:${width}:${showsResults}:${toggled}`;
  return { kind: 'conversation', key, width, turn, showsResults, toggled };
}
