// The model's work as rows of the timeline. Each row is named by the checkpoint taken just before it.

import { describeHead } from '../../adapters/git/repository.ts';
import { gistOf, saysNothing } from '../../model/gist.ts';
import type { Span } from '../../model/spans.ts';
import type { Edits, Operation, Step, Turn, Work } from '../../model/work.ts';
import { localOf, toolOf } from '../../store/checkpoint-facts.ts';
import type { Checkpoint, Completion, ToolCall, TurnEnding } from '../../store/entries.ts';
import type { CheckpointId } from '../../store/ids.ts';
import type { Problem } from '../../store/problems.ts';
import { type CommandRun, commandRunOf, cutOf, type TurnCut } from '../report/outcomes.ts';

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
  /** A turn's commands, and its other steps that changed something or have not ended. Oldest first. */
  readonly steps: readonly Row[];
  /** A turn's commits, oldest first. Each is a row of kind `step`, with the steps that led to it. */
  readonly chapters?: readonly Row[];
  /** For such a row: the commit's id. */
  readonly commit?: string;
  /** Every checkpoint whose pins show on this row. */
  readonly holds: readonly CheckpointId[];
  readonly reply?: string;
  /** For a turn that a rewind has gone back into. */
  readonly cut?: TurnCut;
  /** For a step that is a command. */
  readonly run?: CommandRun;
  /** For an operation that was carried through. */
  readonly completion?: Completion;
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

function describeHeadMove(from: Checkpoint, to: Checkpoint): string {
  if (!to.git) return 'The git repository was removed';
  if (!from.git) return 'A git repository was created';
  const last = localOf(to)?.commits?.at(-1);
  if (last && from.git.branch === to.git.branch) return `git committed ${last.id.slice(0, 7)} ${last.subject}`;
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
function rowFromEnd(kind: RowKind, title: string, { start, end, spans, holds, rewound }: Work): Row {
  return { ...makeRow(kind, title, start, rewound, end), spans, holds };
}

function stepRow(step: Step): Row {
  return { ...rowFromStart('step', toolOf(step.start)?.detail ?? '', step), run: commandRunOf(step) };
}

function turnTitle({ start, reply }: Turn): string {
  if (start.trigger !== 'prompt') return 'Work with no recorded prompt';
  const gist = saysNothing(start.description) ? gistOf(reply) : undefined;
  return gist ? `${start.description} · ${gist}` : start.description;
}

/** A rewind to a commit's row goes back to before the first step that led to it. */
function chapterRows({ commits, rewound }: Turn, steps: readonly Row[]): Row[] {
  let first = 0;
  return commits.map(({ id, subject, step, end }) => {
    const last = steps.findIndex(({ checkpoint }) => checkpoint?.id === step);
    const own = steps.slice(first, last + 1);
    first = Math.max(first, last + 1);
    const start = (own[0] ?? steps[last])?.checkpoint ?? end;
    const row = makeRow('step', subject, start, steps[last]?.rewound ?? rewound, end);
    return { ...row, key: `commit:${step}:${id}`, commit: id, steps: own };
  });
}

const reachesFurther = (tool: ToolCall | undefined): boolean =>
  tool?.kind === 'shell' || tool?.kind === 'question' || tool?.outside !== undefined;

function turnRow(turn: Turn): Row {
  const steps = turn.steps
    .filter(({ spans, start, closing }) => spans.length > 0 || !closing || reachesFurther(toolOf(start)))
    .map(stepRow);
  return {
    ...rowFromStart('turn', turnTitle(turn), turn),
    steps,
    chapters: chapterRows(turn, steps),
    reply: turn.reply,
    cut: cutOf(turn),
    ending: turn.ending,
    remark: turn.ending && ENDING_REMARKS[turn.ending],
  };
}

function operationRow(operation: Operation): Row {
  const { start, end, spans, holds, completion, endsAttempt } = operation;
  const title = completion ? end.description : 'A restore that was cut short';
  if (!endsAttempt) return { ...rowFromEnd('rewind', title, operation), completion };
  // The tip shows what returning to it would bring back.
  const reversed = spans.map((span) => ({ ...span, from: span.to, to: span.from }));
  return { ...makeRow('tip', 'Where this attempt ended', start, true), spans: reversed, holds, completion };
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
      return rowFromEnd('git', describeHeadMove(work.start, work.end), work);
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
