// The things that happened in a project. Every span belongs to exactly one of them, or to a step and its turn.

import type { Authorship, Checkpoint, Completion, MadeCommit, TurnEnding } from '../store/entries.ts';
import type { CheckpointId } from '../store/ids.ts';
import type { Span } from './spans.ts';

interface WorkBase {
  /** The checkpoint just before it, which names it. */
  readonly start: Checkpoint;
  /** The latest checkpoint that belongs to it: the state after it. */
  end: Checkpoint;
  readonly spans: Span[];
  /** Every checkpoint that was taken in its course. */
  readonly holds: CheckpointId[];
  readonly rewound: boolean;
}

/** A commit that a step made. */
export interface TurnCommit extends Pick<MadeCommit, 'id' | 'subject'> {
  readonly step: CheckpointId;
  /** The checkpoint that recorded it. */
  readonly end: Checkpoint;
  /** As for its step. */
  readonly isTakenBack: boolean;
}

/** A prompt and all that followed it. */
export interface Turn extends WorkBase {
  readonly kind: 'turn';
  /** Undefined when the agent began to work and no prompt was recorded. */
  readonly prompt: string | undefined;
  /** Every tool call, oldest first. */
  readonly steps: Step[];
  /** Oldest first. */
  readonly commits: TurnCommit[];
  /** The start of the agent's last words, where its hook gives them. */
  reply: string | undefined;
  /** Undefined while it runs, and for good if no hook told of its end. */
  ending: TurnEnding | undefined;
  /** A rewind has gone back into it, so its later steps and its reply are no longer part of the conversation. */
  isCut: boolean;
}

/** One tool call. */
export interface Step extends WorkBase {
  readonly kind: 'step';
  /** A rewind to the middle of the turn took its changes back, so they are no longer something that the turn did. */
  readonly isTakenBack: boolean;
  /** The checkpoint that the agent's hook took when the call returned. */
  closing?: Checkpoint;
}

/** Changes that belong to no turn. They are the agent's only when clean-up has taken the turn that made them. */
export interface Edits extends WorkBase {
  readonly kind: 'edits';
  readonly by: Exclude<Authorship['by'], 'git' | 'rewind'>;
}

/** Git's HEAD moved between `start` and `end`, and files moved with it. Or the repository came or went. */
export interface HeadMove extends WorkBase {
  readonly kind: 'head-move';
}

/** A restore, revert, merge, pick, switch, undo or redo. It starts at its safety checkpoint. */
export interface Operation extends WorkBase {
  readonly kind: 'operation';
  /** Undefined when it was cut short. */
  readonly completion: Completion | undefined;
  /** It left some of its conversation behind on this branch, and its safety checkpoint is the way back there. */
  readonly endsAttempt: boolean;
}

/** A moment that is worth going back to. It has spans only if it came from elsewhere, where no authors are known. */
export interface Mark extends WorkBase {
  readonly kind: 'save' | 'compaction' | 'session';
}

/** Steps are found through their turns. */
export type Work = Turn | Edits | HeadMove | Operation | Mark;

/** `earlier-turn` is an agent's turn that clean-up has taken. It is no part of the turn that it is listed under. */
export type WorkAuthor = Authorship['by'] | 'earlier-turn';

/** Who made the changes of some work. */
export function authorOf(work: Work | Step): WorkAuthor {
  switch (work.kind) {
    case 'turn':
    case 'step':
      return 'agent';
    case 'edits':
      return work.by === 'agent' ? 'earlier-turn' : work.by;
    case 'head-move':
      return 'git';
    case 'operation':
      return 'rewind';
    default:
      return 'user';
  }
}

/** The checkpoint under which `log` lists it: the start of a turn or a step, and for all else the one that recorded it. */
export const listedAs = (work: Work | Step): Checkpoint =>
  work.kind === 'turn' || work.kind === 'step' ? work.start : work.end;

/** The commits that a turn still has if `start` opens it, or else those of the step that it opens. */
export function commitsOf(turn: Turn | undefined, { id }: Checkpoint): TurnCommit[] {
  return turn?.commits.filter(({ step, isTakenBack }) => (id === turn.start.id && !isTakenBack) || id === step) ?? [];
}
