// Folds checkpoints, oldest first, into turns, steps, edits and operations.

import {
  authorsOf,
  completionOf,
  fullBranchOf,
  intentOf,
  isLocal,
  localOf,
  promptOf,
  replyAt,
  stepEndedAt,
  takenAt,
} from '../store/checkpoint-facts.ts';
import { branchOf, type Checkpoint } from '../store/entries.ts';
import type { CheckpointId } from '../store/ids.ts';
import { snapshotOf } from '../store/snapshot.ts';
import { opensStep, opensTurn, startsAfresh } from './boundaries.ts';
import type { Standing } from './lineage.ts';
import { type Span, spansBetween } from './spans.ts';
import type { Mark, Step, Turn, Work } from './work.ts';

const workBase = (start: Checkpoint, end: Checkpoint, spans: Span[] = [], rewound = false) => ({
  start,
  end,
  spans,
  holds: [] as CheckpointId[],
  rewound,
});

function newTurn(start: Checkpoint, rewound: boolean): Turn {
  const facts = { prompt: promptOf(start), steps: [], commits: [], reply: undefined, ending: undefined, isCut: false };
  return { kind: 'turn', ...workBase(start, start, [], rewound), ...facts };
}

function markAt(checkpoint: Checkpoint): Mark['kind'] | undefined {
  const { trigger, major } = checkpoint;
  const authors = authorsOf(checkpoint);
  switch (trigger) {
    case 'manual':
      return 'save';
    case 'watch':
    case 'context':
      // A checkpoint that recorded changes is already shown as those changes, and needs no mark.
      return major && !authors ? 'save' : undefined;
    case 'compact':
      return 'compaction';
    case 'session-start':
      return startsAfresh(checkpoint) ? 'session' : undefined;
    default:
      return undefined;
  }
}

export class WorkBuilder {
  /** In the order in which each began. Later checkpoints add to these in place. */
  readonly work: Work[] = [];
  /** The checkpoints that have been rewound. */
  readonly #standings: ReadonlyMap<CheckpointId, Standing>;
  readonly #isWhole: boolean;
  readonly #checkpoints = new Map<CheckpointId | null, Checkpoint>();
  readonly #turns = new Map<CheckpointId | undefined, Turn>();
  readonly #steps = new Map<CheckpointId | undefined, Step>();
  /** By conversation: its latest checkpoint in a turn, since it was last rewound. */
  readonly #latestInTurn = new Map<string | undefined, CheckpointId>();
  /** By origin and branch. */
  readonly #latestForeign = new Map<string, Turn | Mark>();
  #previous: Checkpoint | undefined;

  /** `isWhole` says that it will be given the journal from its very start. */
  constructor(standings: ReadonlyMap<CheckpointId, Standing>, isWhole: boolean) {
    this.#standings = standings;
    this.#isWhole = isWhole;
  }

  /** The turn that a checkpoint opens. */
  turn(id: CheckpointId | undefined): Turn | undefined {
    return this.#turns.get(id);
  }

  step(id: CheckpointId | undefined): Step | undefined {
    return this.#steps.get(id);
  }

  add(checkpoint: Checkpoint): void {
    if (isLocal(checkpoint)) this.#addLocal(checkpoint);
    else this.#addForeign(checkpoint);
    this.#checkpoints.set(checkpoint.id, checkpoint);
  }

  #addLocal(checkpoint: Checkpoint): void {
    const previous = this.#previous;
    if (previous) this.#addChanges(previous, checkpoint);
    this.#addEvent(checkpoint);
    (this.#turns.get(checkpoint.turn) ?? this.work.at(-1))?.holds.push(checkpoint.id);
    if (checkpoint.turn) this.#latestInTurn.set(checkpoint.conversation, checkpoint.id);
    if (completionOf(checkpoint)?.abandons) this.#latestInTurn.delete(checkpoint.conversation);
    this.#previous = checkpoint;
  }

  #addChanges(previous: Checkpoint, checkpoint: Checkpoint): void {
    const spans = spansBetween(previous, checkpoint, authorsOf(checkpoint));
    const byGit = spans.filter(({ author }) => author.by === 'git');
    const hasComeOrGone = !previous.git !== !checkpoint.git && !intentOf(previous);
    const isRewound = localOf(checkpoint)?.headMovedBy !== undefined && this.#standings.has(checkpoint.id);
    if (byGit.length > 0 || hasComeOrGone)
      this.work.push({ kind: 'head-move', ...workBase(previous, checkpoint, byGit, isRewound) });
    this.#addCommits(checkpoint);

    for (const span of spans) {
      const { by, turn } = span.author;
      if (by === 'git' || by === 'rewind') continue;
      const owner = by === 'agent' ? this.#turns.get(turn) : undefined;
      // In part of the journal, a turn that is not known may simply have begun earlier.
      const mayBeEarlier = by === 'agent' && turn !== undefined && !this.#isWhole;
      if (owner) this.#addToTurn(owner, span, checkpoint);
      else if (!mayBeEarlier) this.work.push({ kind: 'edits', by, ...workBase(previous, checkpoint, [span]) });
    }

    const restored = spans.filter(({ author }) => author.by === 'rewind');
    if (completionOf(checkpoint) || restored.length > 0) this.#addOperation(previous, checkpoint, restored);
  }

  #addCommits(end: Checkpoint): void {
    for (const { id, subject, copy, turn, step } of localOf(end)?.commits ?? []) {
      // What a rebase has copied is the work of earlier turns.
      if (!step || copy === 'rebase') continue;
      const isTakenBack = this.#steps.get(step)?.isTakenBack === true;
      this.#turns.get(turn)?.commits.push({ id, subject, step, end, isTakenBack });
    }
  }

  #addToTurn(turn: Turn, span: Span, checkpoint: Checkpoint): void {
    const step = this.#steps.get(span.author.step);
    if (step) {
      step.spans.push(span);
      step.holds.push(checkpoint.id);
      step.end = checkpoint;
    }
    if (step?.isTakenBack) return;
    turn.spans.push(span);
    turn.end = checkpoint;
  }

  #addOperation(safety: Checkpoint, checkpoint: Checkpoint, restored: Span[]): void {
    const completion = completionOf(checkpoint);
    const latest = this.#latestInTurn.get(safety.conversation);
    const leftWork = completion?.abandons !== undefined && latest !== undefined && this.#standings.has(latest);
    const endsAttempt = leftWork && branchOf(safety) === branchOf(checkpoint);
    this.work.push({ kind: 'operation', completion, endsAttempt, ...workBase(safety, checkpoint, restored) });
  }

  #addEvent(checkpoint: Checkpoint): void {
    const { id } = checkpoint;
    const { rewound = false, filesRewound = false } = this.#standings.get(id) ?? {};
    if (opensTurn(checkpoint)) {
      const opened = newTurn(checkpoint, rewound);
      this.#turns.set(id, opened);
      this.work.push(opened);
    }
    const turn = this.#turns.get(checkpoint.turn);
    if (turn && rewound && !turn.rewound) turn.isCut = true;
    if (opensStep(checkpoint)) {
      const isTakenBack = filesRewound && turn?.rewound === false;
      const step: Step = { kind: 'step', isTakenBack, ...workBase(checkpoint, checkpoint, [], rewound) };
      this.#steps.set(id, step);
      turn?.steps.push(step);
    }
    const closed = this.#steps.get(stepEndedAt(checkpoint));
    if (closed) closed.closing = checkpoint;
    if (checkpoint.trigger === 'stop' && turn) {
      if (rewound === turn.rewound) {
        turn.end = checkpoint;
        turn.reply ??= checkpoint.reply;
      }
      turn.ending = takenAt(checkpoint, 'stop')?.ending;
    }
    const kind = markAt(checkpoint);
    if (kind) this.work.push({ kind, ...workBase(checkpoint, checkpoint, [], rewound && kind === 'compaction') });
  }

  /** A checkpoint from elsewhere has no authors. Its changes go to the turn or save before it, or else are its own. */
  #addForeign(checkpoint: Checkpoint): void {
    const earlier = this.#latestForeign.get(fullBranchOf(checkpoint));
    const isTurn = checkpoint.trigger === 'prompt';
    const standsAlone = checkpoint.major && !checkpoint.turn && !opensStep(checkpoint);
    let work = earlier;
    if (isTurn) work = newTurn(checkpoint, false);
    else if (!work || standsAlone) work = { kind: 'save', ...workBase(checkpoint, checkpoint) };

    const owner = isTurn ? earlier : work;
    const parent = this.#checkpoints.get(checkpoint.parent);
    if (owner && parent && parent.tree !== checkpoint.tree) {
      owner.spans.push(foreignSpan(parent, checkpoint));
      owner.end = checkpoint;
    }
    work.holds.push(checkpoint.id);
    if (work.kind === 'turn') work.reply ??= replyAt(checkpoint);
    if (work !== earlier) this.work.push(work);
    this.#latestForeign.set(fullBranchOf(checkpoint), work);
  }
}

/** All that differs between two checkpoints. It lists none of its paths, so they are found by comparing. */
export function foreignSpan(parent: Checkpoint, checkpoint: Checkpoint): Span {
  const author = { by: 'user', files: 1, paths: [] } as const;
  return { from: snapshotOf(parent), to: snapshotOf(checkpoint), author, authors: [author] };
}
