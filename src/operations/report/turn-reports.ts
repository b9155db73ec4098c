// What a turn really did: its commits and files, how its tests went, and its flags.

import { Refusal } from '../../base/errors.ts';
import { isMidTurn } from '../../model/conversations.ts';
import type { Reading } from '../../model/reading.ts';
import { countFiles } from '../../model/spans.ts';
import { JournalWindow } from '../../model/window.ts';
import { commitsOf, type Turn } from '../../model/work.ts';
import { localOf, toolOf } from '../../store/checkpoint-facts.ts';
import type { Checkpoint } from '../../store/entries.ts';
import type { CheckpointId, ConversationId } from '../../store/ids.ts';
import { liveAgents } from '../../store/live-agents.ts';
import { DamagedObject } from '../../store/objects.ts';
import { readReviewState } from '../../store/review-state.ts';
import { snapshotOf } from '../../store/snapshot.ts';
import type { Store } from '../../store/store.ts';
import { conversationOf } from '../../store/summary.ts';
import type { Transcripts } from '../core/transcripts.ts';
import type { ReviewRequest } from '../rewind/request.ts';
import { type Flag, TurnFiles } from './flag.ts';
import { type CheckOutcome, checksIn } from './outcomes.ts';
import { collisionFlags, historyFlags, outsideFlags, privateFlags } from './reach-flags.ts';
import { flagsOfTestFiles, staleFlags } from './test-flags.ts';
import { type Earlier, undoneWork } from './undone-work.ts';

export interface TurnReport {
  readonly commits: number;
  /** Null when the store is damaged there. */
  readonly files: number | null;
  /** Its tests and builds, oldest first. */
  readonly checks: readonly CheckOutcome[];
  /** In the order of their steps. */
  readonly flags: readonly Flag[];
}

export const NO_REPORT: TurnReport = { commits: 0, files: 0, checks: [], flags: [] };

/** In checkpoints: how far before a turn the user's edits and other conversations' work are looked for. */
const LOOKED_BACK = 600;

export function unlessDamaged<T>(read: () => T): T | null {
  try {
    return read();
  } catch (error) {
    if (error instanceof DamagedObject) return null;
    throw error;
  }
}

/** Without --force, git removes only a worktree in which everything is committed. */
const isUnforced = (command: string): boolean => /\bworktree\s+remove\b(?![^;&|]*\s(-f|--force))/.test(command);

/** A stretch of the journal, read as work. */
class Stretch {
  readonly reading: Reading;
  readonly #checkpoints: readonly Checkpoint[];
  readonly #positions: ReadonlyMap<CheckpointId, number>;
  readonly #indexes: ReadonlyMap<unknown, number>;
  /** By conversation: the positions of its checkpoints, and of those that say that it has ended. */
  #lives: Map<ConversationId, { readonly at: number; readonly isEnd: boolean }[]> | undefined;

  constructor(window: JournalWindow) {
    this.reading = window.read();
    this.#checkpoints = window.checkpoints;
    this.#positions = new Map(window.checkpoints.map(({ id }, at) => [id, at]));
    this.#indexes = new Map(this.reading.work.map((work, index) => [work, index]));
  }

  positionOf(id: CheckpointId): number {
    return this.#positions.get(id) ?? -1;
  }

  /** The work from shortly before a turn up to it, and from there up to its end. */
  around(turn: Turn) {
    const { work } = this.reading;
    const index = this.#indexes.get(turn) ?? 0;
    const startOf = (at: number) => this.positionOf(work[at]?.start.id ?? turn.start.id);
    let [first, last] = [index, index + 1];
    while (first > 0 && startOf(first - 1) >= startOf(index) - LOOKED_BACK) first--;
    while (last < work.length && startOf(last) < this.positionOf(turn.end.id)) last++;
    return { before: work.slice(first, index), during: work.slice(index + 1, last) };
  }

  /** Undefined if nothing has been heard of it since. */
  wasGoingOn(conversation: ConversationId, at: number): boolean | undefined {
    this.#lives ??= this.#readLives();
    const life = this.#lives.get(conversation) ?? [];
    if (life.findLast((each) => each.at <= at)?.isEnd) return false;
    const next = life.find((each) => each.at > at);
    return next && this.#checkpoints[next.at]?.trigger !== 'session-start';
  }

  #readLives() {
    const lives = new Map<ConversationId, { at: number; isEnd: boolean }[]>();
    for (const [at, checkpoint] of this.#checkpoints.entries()) {
      const { conversation, trigger } = localOf(checkpoint) ?? {};
      if (!conversation || trigger === 'manual' || trigger === 'safety' || trigger === 'restore') continue;
      const life = lives.get(conversation) ?? [];
      life.push({ at, isEnd: trigger === 'session-end' });
      lives.set(conversation, life);
    }
    return lives;
  }
}

/** Whether a step has put changes in the stash, and taken none out again. */
function isStashing({ steps }: Turn, step: CheckpointId): boolean {
  const tool = toolOf(steps.find(({ start }) => start.id === step)?.start);
  const command = tool?.command ?? tool?.detail ?? '';
  return /\bgit stash( +(push|save|-)| *($|[;&|\n]))/.test(command) && !/\bstash +(drop|clear|pop)/.test(command);
}

export class TurnReports {
  readonly window: JournalWindow;
  readonly #store: Store;
  readonly #transcripts: Transcripts;
  #known: { readonly version: string; readonly stretch: Stretch } | undefined;

  constructor(store: Store, transcripts: Transcripts) {
    this.#store = store;
    this.#transcripts = transcripts;
    this.window = new JournalWindow(store);
  }

  /** The turn that a checkpoint opens. */
  turn(id: CheckpointId): Turn | undefined {
    this.window.catchUp();
    // Reading further than is needed spares the next older turns from doing so.
    if (this.#stretch().positionOf(id) < LOOKED_BACK) this.lookBackFrom(id, LOOKED_BACK);
    return this.#stretch().reading.turn(id);
  }

  /** Reads what the reports from a checkpoint on will need. */
  lookBackFrom(id: CheckpointId, further = 0): void {
    const window = this.window.reach(id);
    const lacking = LOOKED_BACK - window.checkpoints.findIndex((each) => each.id === id);
    if (lacking > 0 && !window.isWhole) window.readOlder(lacking + further);
  }

  report(id: CheckpointId): TurnReport {
    const turn = this.turn(id);
    if (!turn) return NO_REPORT;
    const checks = checksIn(this.#transcripts, turn);
    return {
      commits: commitsOf(turn, turn.start).length,
      files: unlessDamaged(() => countFiles(this.#store, turn)),
      checks,
      flags: (localOf(turn.start) && unlessDamaged(() => this.#flagsOf(turn, checks))) ?? [],
    };
  }

  checks(id: CheckpointId): CheckOutcome[] {
    const turn = this.turn(id);
    return turn ? checksIn(this.#transcripts, turn) : [];
  }

  /** The request that puts back what a turn has undone of the user's, in all files or those of one step. */
  repair(id: CheckpointId, step?: CheckpointId): ReviewRequest {
    const turn = this.turn(id);
    if (!turn) throw new Refusal('not-found', 'That turn is no longer in the store.');
    const files = new TurnFiles(this.#store, turn);
    const undone = undoneWork(files, this.#earlier(turn)).filter(({ span }) => !step || files.stepOf(span) === step);
    const { conversation } = turn.start;
    return {
      kind: 'review',
      from: snapshotOf(turn.end),
      changes: undone.map(({ repair }) => repair()),
      remarks: undone.map(({ path, line }) => ({ path, line, isRejected: true, conversation })),
      withOwnEdits: [],
      staged: [],
    };
  }

  #stretch(): Stretch {
    const { version } = this.window;
    if (this.#known?.version !== version) this.#known = { version, stretch: new Stretch(this.window) };
    return this.#known.stretch;
  }

  #earlier(turn: Turn): Earlier {
    const stretch = this.#stretch();
    const { before, during } = stretch.around(turn);
    const kept = readReviewState(this.#store).kept.filter(
      ({ at }) => stretch.positionOf(at) < stretch.positionOf(turn.start.id),
    );
    return { work: [...before, ...during], kept };
  }

  #flagsOf(turn: Turn, checks: readonly CheckOutcome[]): Flag[] {
    const store = this.#store;
    const stretch = this.#stretch();
    const files = new TurnFiles(store, turn);
    const earlier = this.#earlier(turn);
    const summary = store.summary();
    const isRunning = summary.sessions.some((state) => state.turn?.id === turn.start.id && isMidTurn(state));
    const isLive = (id: ConversationId) =>
      liveAgents(store).some(({ session }) => conversationOf(summary, session) === id);
    const neighbours = {
      turns: earlier.work.filter((work) => work.kind === 'turn'),
      positionOf: ({ id }: Checkpoint) => stretch.positionOf(id),
      isLiveAt: (id: ConversationId, at: Checkpoint) => stretch.wasGoingOn(id, stretch.positionOf(at.id)) ?? isLive(id),
    };
    const flags: Flag[] = [
      ...flagsOfTestFiles(files.withoutRemoval()),
      ...undoneWork(files.withoutRemoval(isUnforced), earlier).map(({ path, whose, span }): Flag => {
        const step = files.stepOf(span);
        const lines = whose !== 'rejected' && isStashing(turn, step) ? 'stashed' : whose;
        return { kind: 'work-undone', step, path, lines };
      }),
      ...collisionFlags(files, neighbours),
      ...privateFlags(files),
      ...outsideFlags(files),
      ...historyFlags(files),
      // An agent at work has yet to run its tests again.
      ...(isRunning ? [] : staleFlags(files, checks)),
    ];
    return flags.sort((a, b) => stretch.positionOf(a.step) - stretch.positionOf(b.step));
  }
}

/** All of a turn's flags if `start` opens it, or else those of the step that it opens. */
export const flagsOf = ({ flags }: TurnReport, start: Checkpoint): Flag[] =>
  flags.filter(({ step }) => start.id === start.turn || start.id === step);
