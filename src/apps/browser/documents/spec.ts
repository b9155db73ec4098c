// What the browser asks the query thread to lay out. It is plain data, and its key identifies the result.

import {
  type Anchor,
  type Change,
  type Checkpoint,
  type CheckpointId,
  type CommandRun,
  type Decisions,
  isGenerated,
  type Snapshot,
  type Span,
  type TurnCut,
} from '../../../operations/index.ts';

export type ChangeSource = { readonly key: string; readonly paths?: readonly string[] } & (
  | { readonly spans: readonly Span[]; readonly between?: readonly [Snapshot, Snapshot] }
  | { readonly from: Snapshot; readonly to: Snapshot | 'now' }
  | { readonly changes: readonly Change[] }
  | { readonly commit: string }
);

/** What the journal knows of a turn. The transcript knows more, if it is still there. */
export interface TurnSource {
  readonly anchor: Anchor;
  readonly prompt: string | undefined;
  readonly reply: string | undefined;
  readonly cut: TurnCut | undefined;
  /** It is from before any recording, so its transcript is all that there is. */
  readonly isEarlier: boolean;
}

export interface DiffOptions {
  readonly context: number;
  readonly wrap: boolean;
  readonly sideBySide: boolean;
  /** How many cells are scrolled off to the left. */
  readonly left: number;
  readonly ignoresSpace?: boolean;
  /** The user has asked to see the content of private files. */
  readonly showsPrivate?: boolean;
  /** The files that the user has folded or unfolded. See `isFolded`. */
  readonly toggled?: readonly string[];
}

/** Generated files start folded and others unfolded. `toggled` has the files for which the user has changed that. */
export const isFolded = (path: string, toggled: readonly string[] = []): boolean =>
  isGenerated(path) !== toggled.includes(path);

export interface PreviewSpec {
  readonly kind: 'preview';
  /** The key of the list's entry. */
  readonly subject: string;
  readonly height: number;
  readonly source: ChangeSource;
  /** The turn that the row is, or is a step of. */
  readonly turn?: TurnSource;
  readonly step?: { readonly run: CommandRun | undefined; readonly isLatest: boolean };
  /** Whose report it opens with. */
  readonly report?: { readonly turn: CheckpointId; readonly step: CheckpointId | undefined };
  readonly remarks: readonly string[];
}

export interface ConversationSpec {
  readonly kind: 'conversation';
  readonly turn: TurnSource;
  /** Whether the calls are open, but for those that are toggled. They are numbered from 0. */
  readonly showsResults: boolean;
  readonly toggled: readonly number[];
}

export type DocumentSpec = { readonly key: string; readonly width: number } & (
  | {
      readonly kind: 'diff';
      readonly source: ChangeSource;
      readonly options: DiffOptions;
      readonly listsFiles: boolean;
    }
  | { readonly kind: 'review'; readonly decisions: Decisions; readonly options: DiffOptions }
  | { readonly kind: 'file'; readonly path: string; readonly at: Checkpoint; readonly showsPrivate: boolean }
  | PreviewSpec
  | ConversationSpec
);
