// The model's work as rows of the timeline. Each row is named by the checkpoint taken just before it.

import { describeHead } from '../../adapters/git/repository.ts';
import type { Span } from '../../model/spans.ts';
import type { Edits, Operation, Step, Turn, Work } from '../../model/work.ts';
import type { Checkpoint, TurnEnding } from '../../store/entries.ts';
import type { CheckpointId } from '../../store/ids.ts';
import type { Problem } from '../../store/problems.ts';

export type RowKind =
  'turn' | 'step' | 'edits' | 'uncertain' | 'git' | 'saved' | 'rewind' | 'tip' | 'compaction' | 'session' | 'gap';

export interface Row {
  readonly key: string;
  readonly kind: RowKind;
  readonly title: string;
  readonly time: string;
  /** What a rewind of this row goes back to. A gap has none. */
  readonly checkpoint: Checkpoint | null;
  readonly rewound: boolean;
  /** The latest checkpoint that belongs to the row: the state after it. */
  readonly end: Checkpoint | null;
  readonly spans: readonly Span[];
  /** A turn's steps that changed something, oldest first. */
  readonly steps: readonly Row[];
  /** Every checkpoint whose pins show on this row. */
  readonly holds: readonly CheckpointId[];
  readonly reply?: string;
  /** For a turn from before any recording: the files that its transcript says it edited. */
  readonly edited?: readonly string[];
  readonly ending?: TurnEnding;
  /** How a turn ended, if not in the usual way; or why a gap has no checkpoint. */
  readonly remark?: string;
}

export function makeRow(kind: RowKind, title: string, checkpoint: Checkpoint, rewound: boolean, end = checkpoint): Row {
  return {
    key: `${kind}:${end.id}`,
    kind,
    title,
    time: end.time,
    checkpoint,
    rewound,
    end,
    spans: [],
    steps: [],
    holds: [],
  };
}

function describeMove(from: Checkpoint, to: Checkpoint): string {
  if (!to.git) return 'The git repository was removed';
  if (!from.git) return 'A git repository was created';
  if (from.git.branch !== to.git.branch) return `git switched to ${describeHead(to.git)}`;
  return `git moved ${describeHead(to.git)} to ${to.git.commit?.slice(0, 7) ?? 'no commit'}`;
}

const EDIT_TITLES: Readonly<Record<Edits['by'], string>> = {
  user: 'Your edits',
  uncertain: 'Changes of uncertain origin',
  agent: 'Earlier work of an agent',
};

const ENDING_REMARKS: Readonly<Record<TurnEnding, string | undefined>> = {
  done: undefined,
  interrupted: 'Turn interrupted',
  failed: 'Turn ended by an API error',
};

/** A row that is named after the checkpoint before the work, and keeps that key as the work goes on. */
function rowFromStart(kind: RowKind, title: string, { start, end, spans, holds, rewound }: Work | Step): Row {
  return { ...makeRow(kind, title, start, rewound), end, spans, holds };
}

/** A row for work that one checkpoint recorded whole. */
function rowFromEnd(kind: RowKind, title: string, { start, end, spans, holds }: Work): Row {
  return { ...makeRow(kind, title, start, false, end), spans, holds };
}

function turnRow(turn: Turn): Row {
  const title = turn.start.trigger === 'prompt' ? turn.start.description : 'Work with no recorded prompt';
  return {
    ...rowFromStart('turn', title, turn),
    steps: turn.steps
      .filter(({ spans }) => spans.length > 0)
      .map((step) => rowFromStart('step', step.start.tool?.detail ?? '', step)),
    reply: turn.reply,
    ending: turn.ending,
    remark: turn.ending && ENDING_REMARKS[turn.ending],
  };
}

function operationRow(operation: Operation): Row {
  const { start, end, spans, holds, completion, endsAttempt } = operation;
  if (!endsAttempt)
    return rowFromEnd('rewind', completion ? end.description : 'A restore that was cut short', operation);
  // The tip shows what returning to it would bring back.
  const reversed = spans.map((span) => ({ ...span, from: span.to, to: span.from }));
  return { ...makeRow('tip', 'Where this attempt ended', start, true), spans: reversed, holds };
}

export function rowOf(work: Work): Row {
  switch (work.kind) {
    case 'turn':
      return turnRow(work);
    case 'edits': {
      const isWatched = work.by === 'user' && work.end.trigger === 'watch' && work.end.major;
      return rowFromEnd(
        work.by === 'user' ? 'edits' : 'uncertain',
        isWatched ? work.end.description : EDIT_TITLES[work.by],
        work,
      );
    }
    case 'head-move':
      return rowFromEnd('git', describeMove(work.start, work.end), work);
    case 'operation':
      return operationRow(work);
    case 'save':
      return rowFromStart('saved', work.start.description, work);
    case 'compaction':
      return rowFromStart('compaction', 'Conversation compacted', work);
    case 'session':
      return rowFromStart('session', work.start.description, work);
  }
}

export function gapRow({ time, message, gap }: Problem): Row {
  const empty = { checkpoint: null, end: null, rewound: false, spans: [], steps: [], holds: [] };
  return { ...empty, key: `gap:${time}`, kind: 'gap', title: `No checkpoint: ${gap?.what}`, time, remark: message };
}
