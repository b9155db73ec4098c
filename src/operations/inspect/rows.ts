// The journal read as things that happened. Each row is named by the checkpoint taken just before it.

import { describeHead, sameHead } from '../../adapters/git/repository.ts';
import { type Span, spansBetween } from '../../model/spans.ts';
import { branchOf, type Checkpoint, type CheckpointId, opensTurn, placeOf } from '../../store/entries.ts';
import type { Problem } from '../../store/problems.ts';
import { snapshotOf } from '../../store/snapshot.ts';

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
  end: Checkpoint | null;
  readonly spans: Span[];
  /** A turn's steps that changed something, oldest first. */
  readonly steps: Row[];
  /** Every checkpoint whose pins show on this row. */
  readonly holds: CheckpointId[];
  reply?: string;
  /** For a turn from before any recording: the files that its transcript says it edited. */
  readonly edited?: readonly string[];
  /** How a turn ended, if not in the usual way; or why a gap has no checkpoint. */
  remark?: string;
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

/** Is given checkpoints oldest first, and those among them that have been rewound. */
export class RowBuilder {
  readonly rows: Row[] = [];
  readonly #rewound: ReadonlySet<CheckpointId>;
  readonly #turns = new Map<CheckpointId | undefined, Row>();
  readonly #steps = new Map<CheckpointId | undefined, Row>();
  readonly #latestOf = new Map<string | undefined, Checkpoint>();
  readonly #foreign = new Map<string, Row>();
  #previous: Checkpoint | undefined;
  #beforeSafety: Checkpoint | undefined;

  constructor(rewound: ReadonlySet<CheckpointId>) {
    this.#rewound = rewound;
  }

  /** One from elsewhere has no authors. Its changes go to the prompt before it, or else are its own. */
  addForeign(checkpoint: Checkpoint, parent: Checkpoint | undefined): void {
    const { id, trigger, major, description, reply } = checkpoint;
    const place = placeOf(checkpoint);
    const earlier = this.#foreign.get(place);
    const opens = trigger === 'prompt' || !earlier || (major && !checkpoint.turn && trigger !== 'pre-tool');
    const row = opens ? makeRow(trigger === 'prompt' ? 'turn' : 'saved', description, checkpoint, false) : earlier;
    const owner = trigger === 'prompt' ? earlier : row;
    if (owner && parent && parent.tree !== checkpoint.tree) {
      owner.spans.push(
        ...spansBetween(snapshotOf(parent), snapshotOf(checkpoint), [{ by: 'user', files: 1, paths: [] }]),
      );
      owner.end = checkpoint;
    }
    row.holds.push(id);
    row.reply ??= reply;
    if (opens) this.rows.push(row);
    this.#foreign.set(place, row);
  }

  add(checkpoint: Checkpoint): void {
    const previous = this.#previous;
    const spans = previous ? spansBetween(snapshotOf(previous), snapshotOf(checkpoint), checkpoint.authors) : [];
    if (previous) this.#addChanges(previous, checkpoint, spans);
    this.#addEvent(
      checkpoint,
      spans.filter(({ author }) => author.by === 'rewind'),
    );
    (this.#turns.get(checkpoint.turn) ?? this.rows.at(-1))?.holds.push(checkpoint.id);
    if (checkpoint.trigger === 'safety') this.#beforeSafety = this.#latestOf.get(checkpoint.conversation);
    else if (checkpoint.turn) this.#latestOf.set(checkpoint.conversation, checkpoint);
    if (checkpoint.completes?.abandons) this.#latestOf.delete(checkpoint.conversation);
    this.#previous = checkpoint;
  }

  addGap({ time, message, gap }: Problem): void {
    const title = `No checkpoint: ${gap?.what}`;
    const last = this.rows.at(-1);
    // A long first snapshot makes every hook meanwhile fail in the same way. Of those, only prompts get rows.
    if (last?.kind === 'gap' && last.remark === message && !gap?.isPrompt) return;
    const empty = { checkpoint: null, end: null, rewound: false, spans: [], steps: [], holds: [] };
    this.rows.push({ ...empty, key: `gap:${time}`, kind: 'gap', title, time, remark: message });
  }

  #addChanges(previous: Checkpoint, checkpoint: Checkpoint, spans: readonly Span[]): void {
    const own = (kind: RowKind, title: string): Row => {
      const row = makeRow(kind, title, previous, false, checkpoint);
      this.rows.push(row);
      return row;
    };
    const moved = sameHead(previous.git, checkpoint.git) ? undefined : own('git', describeMove(previous, checkpoint));
    for (const span of spans) {
      const { by, turn, step } = span.author;
      if (by === 'agent') this.#addToTurn(this.#turns.get(turn), this.#steps.get(step), span, checkpoint);
      else if (by === 'git') moved?.spans.push(span);
      else if (by === 'uncertain') own('uncertain', 'Changes of uncertain origin').spans.push(span);
      else if (by === 'rewind' && !checkpoint.completes) own('rewind', 'A restore that was cut short').spans.push(span);
      else if (by === 'user')
        own('edits', checkpoint.trigger === 'watch' ? checkpoint.description : 'Your edits').spans.push(span);
    }
  }

  #addToTurn(turn: Row | undefined, step: Row | undefined, span: Span, checkpoint: Checkpoint): void {
    if (!turn) return;
    if (step?.spans.length === 0) turn.steps.push(step);
    step?.holds.push(checkpoint.id);
    // What a rewind to the middle of the turn took back is no longer something that the turn did.
    for (const row of step?.rewound && !turn.rewound ? [step] : [turn, step]) {
      if (!row) continue;
      row.spans.push(span);
      row.end = checkpoint;
    }
  }

  #addEvent(checkpoint: Checkpoint, restored: readonly Span[]): void {
    const { id, trigger, description, completes, tool } = checkpoint;
    const rewound = this.#rewound.has(id);
    if (opensTurn(checkpoint)) {
      const turn = makeRow(
        'turn',
        trigger === 'prompt' ? description : 'Work with no recorded prompt',
        checkpoint,
        rewound,
      );
      this.#turns.set(id, turn);
      this.rows.push(turn);
    }
    const turn = this.#turns.get(checkpoint.turn);
    if (trigger === 'pre-tool') this.#steps.set(id, makeRow('step', tool?.detail ?? '', checkpoint, rewound));
    else if (trigger === 'stop' && turn) {
      if (rewound === turn.rewound) turn.end = checkpoint;
      turn.reply ??= checkpoint.reply;
      turn.remark = description === 'Turn ended' ? undefined : description;
    } else if (trigger === 'compact')
      this.rows.push(makeRow('compaction', 'Conversation compacted', checkpoint, rewound));
    else if (completes && this.#previous) this.#addRewind(this.#previous, checkpoint, restored);
    else if (trigger === 'manual' || (isSaved(checkpoint) && checkpoint.major && !checkpoint.authors)) {
      this.rows.push(makeRow('saved', description, checkpoint, false));
    } else if (
      trigger === 'session-start' &&
      !checkpoint.anchor?.message &&
      checkpoint.anchor?.session === checkpoint.conversation
    ) {
      this.rows.push(makeRow('session', description, checkpoint, false));
    }
  }

  #addRewind(safety: Checkpoint, checkpoint: Checkpoint, restored: readonly Span[]): void {
    const leftWork = checkpoint.completes?.abandons && this.#beforeSafety && this.#rewound.has(this.#beforeSafety.id);
    if (leftWork && branchOf(safety) === branchOf(checkpoint)) {
      // The tip shows what returning to it would bring back.
      const tip = makeRow('tip', 'Where this attempt ended', safety, true);
      tip.spans.push(...restored.map((span) => ({ ...span, from: span.to, to: span.from })));
      this.rows.push(tip);
    } else {
      const row = makeRow('rewind', checkpoint.description, safety, false, checkpoint);
      row.spans.push(...restored);
      this.rows.push(row);
    }
  }
}

const isSaved = ({ trigger }: Checkpoint): boolean => ['manual', 'watch', 'import', 'context'].includes(trigger);
