// Which checkpoints are still part of their conversation. One is rewound if it is no ancestor of the conversation's tip.
//
// Each turn names the turn before it, in whichever place that was, and a rewind only moves the tip:
//
//   turn 1 ── turn 2 ── turn 3          a rewind to before turn 2 moves the tip from 3 to 1
//        ╰─── turn 4                    the next prompt follows 1, and so 2 and 3 are rewound
//
// An undo moves the tip back. Each session has a tip of its own, and a conversation's is that of the session which was
// last prompted or rewound to. So an agent that was never restarted goes on from turn 3, which it still remembers.

import { take } from '../base/sequences.ts';
import { isLocal } from '../store/checkpoint-facts.ts';
import { type Checkpoint, sessionRefOf, type Tip, type TipEntry, type TipMove } from '../store/entries.ts';
import type { CheckpointId, ConversationId, SessionId } from '../store/ids.ts';
import type { Located } from '../store/journal.ts';
import { identityOf } from '../store/places.ts';
import type { Store } from '../store/store.ts';
import { opensTurn, precedesWork } from './boundaries.ts';

export interface Standing {
  /** A rewind has taken it out of its conversation. */
  readonly rewound: boolean;
  /** That rewind went into the middle of its turn, and took the files back too. */
  readonly filesRewound: boolean;
}

export interface Placed<Each extends Checkpoint = Checkpoint> extends Pick<Standing, 'rewound'> {
  readonly checkpoint: Each;
}

export type OpenedTurn = NonNullable<TipEntry['opens']> & {
  readonly id: CheckpointId;
  /** Its place in the journal. A turn's ancestors stand before it. */
  readonly offset: number;
};

const CURRENT: Standing = { rewound: false, filesRewound: false };
const REWOUND: Standing = { rewound: true, filesRewound: false };

/** Where a checkpoint's conversation was just after it. */
export function tipAfter(checkpoint: Checkpoint): Tip | null {
  if (!isLocal(checkpoint)) return null;
  const { tip, turn, order = 0 } = checkpoint;
  if (tip !== undefined) return tip;
  return turn ? { turn, before: order + 1 } : null;
}

/** A tip and its ancestors, which are looked up only as far as they are asked for. */
export class Line {
  readonly #lineage: Lineage;
  readonly #tips = new Map<CheckpointId, Tip>();
  #next: Tip | null;

  constructor(lineage: Lineage, tip: Tip | null) {
    this.#lineage = lineage;
    this.#next = tip;
  }

  standingOf(point: Tip | null): Standing {
    const turn = point && this.#lineage.turn(point.turn);
    if (!point || !turn) return CURRENT;
    while (this.#next && !this.#tips.has(turn.id)) {
      const next = this.#lineage.turn(this.#next.turn);
      // The journal has lost that line, so nothing is known of what came before.
      if (!next) return CURRENT;
      if (next.offset < turn.offset) break;
      this.#tips.set(next.id, this.#next);
      this.#next = next.previous && this.#tips.has(next.previous.turn) ? null : next.previous;
    }
    const kept = this.#tips.get(turn.id);
    if (!kept) return REWOUND;
    const isCutOff = (point.before ?? Infinity) > (kept.before ?? Infinity);
    return isCutOff ? { rewound: true, filesRewound: kept.withFiles === true } : CURRENT;
  }

  has(checkpoint: Checkpoint): boolean {
    return !this.standingOf(tipAfter(checkpoint)).rewound;
  }

  /** Whether it has at least the start of a turn. */
  hasTurn(turn: CheckpointId): boolean {
    return !this.standingOf({ turn, before: 0 }).rewound;
  }
}

const lineages = new WeakMap<Store, Lineage>();

/** The journal's tips. They are read from its end, and no further than is needed. */
export class Lineage {
  readonly #store: Store;
  readonly #turns = new Map<CheckpointId, OpenedTurn>();
  readonly #ofConversation = new Map<ConversationId, TipEntry>();
  readonly #ofSession = new Map<SessionId, TipEntry>();
  readonly #lines = new Map<ConversationId, Line>();
  /** The journal's file, and the offsets between which it has been read. */
  readonly #file: string | undefined;
  #start: number;
  #end: number;
  #batch = 1;

  private constructor(store: Store, file: string | undefined) {
    this.#store = store;
    this.#file = file;
    this.#start = this.#end = store.foldedLength;
  }

  /** As the journal is now. */
  static of(store: Store): Lineage {
    store.summary();
    const file = identityOf(store.journal.file);
    const known = lineages.get(store);
    const isUsable = known && known.#file === file && known.#end <= store.foldedLength;
    const lineage = isUsable ? known : new Lineage(store, file);
    lineages.set(store, lineage);
    lineage.#readNewer();
    return lineage;
  }

  turn(id: CheckpointId): OpenedTurn | undefined {
    return this.#lookUp(this.#turns, id);
  }

  /** The latest line about a conversation, which gives its tip and its session. */
  latestOf(conversation: ConversationId): TipEntry | undefined {
    return this.#lookUp(this.#ofConversation, conversation);
  }

  tipOf(conversation: ConversationId): Tip | null {
    return this.latestOf(conversation)?.tip ?? null;
  }

  tipOfSession(session: SessionId): Tip | null {
    return this.#lookUp(this.#ofSession, session)?.tip ?? null;
  }

  /** Where a rewind to a checkpoint leaves its conversation. One to a prompt or a step undoes that as well. */
  tipAt(target: Checkpoint): Tip | null {
    const tip = tipAfter(target);
    if (!tip || !precedesWork(target)) return tip;
    if (opensTurn(target)) return this.turn(tip.turn)?.previous ?? null;
    return tip.before === undefined ? tip : { turn: tip.turn, before: tip.before - 1 };
  }

  lineOf(conversation: ConversationId): Line {
    const line = this.#lines.get(conversation) ?? new Line(this, this.tipOf(conversation));
    this.#lines.set(conversation, line);
    return line;
  }

  standingOf(checkpoint: Checkpoint): Standing {
    const point = tipAfter(checkpoint);
    return point && checkpoint.conversation ? this.lineOf(checkpoint.conversation).standingOf(point) : CURRENT;
  }

  /** Whether a conversation has been taken back to a turn since a later one began. */
  wasTipAfter(turn: OpenedTurn, later: OpenedTurn): boolean {
    return [...this.#store.journal.tipsOldestFirst(later.offset)].some(({ entry }) => entry.tip?.turn === turn.id);
  }

  /** The turns that lead to a tip, newest first. */
  *turnsUpTo(tip: Tip | null): Generator<OpenedTurn> {
    let turn = tip && this.turn(tip.turn);
    while (turn) {
      yield turn;
      const previous: OpenedTurn | null | undefined = turn.previous && this.turn(turn.previous.turn);
      turn = previous && previous.offset < turn.offset ? previous : null;
    }
  }

  /** The turns that a conversation has now, and would not have with another tip. Newest first. */
  turnsLostWith(conversation: ConversationId, tip: Tip | null): CheckpointId[] {
    const future = new Line(this, tip);
    const lost: CheckpointId[] = [];
    for (const { id } of this.turnsUpTo(this.tipOf(conversation))) {
      if (future.hasTurn(id)) break;
      lost.push(id);
    }
    return lost;
  }

  #lookUp<Key, Value>(index: ReadonlyMap<Key, Value>, key: Key): Value | undefined {
    while (!index.has(key) && this.#start > 0) this.#readOlder();
    return index.get(key);
  }

  #readNewer(): void {
    const end = this.#store.foldedLength;
    for (const found of end > this.#end ? this.#store.journal.tipsOldestFirst(this.#end) : []) {
      if (found.end > end) break;
      this.#note(found, true);
      this.#lines.clear();
    }
    this.#end = end;
  }

  #readOlder(): void {
    const older = [...take(this.#store.journal.tipsNewestFirst(this.#start), this.#batch)];
    for (const found of older) this.#note(found, false);
    this.#start = older.length < this.#batch ? 0 : (older.at(-1)?.start ?? 0);
    this.#batch *= 2;
  }

  #note({ entry, start }: Located<TipEntry>, isNewest: boolean): void {
    const put = <Key, Value>(index: Map<Key, Value>, key: Key, value: Value): void => {
      if (isNewest || !index.has(key)) index.set(key, value);
    };
    put(this.#ofConversation, entry.conversation, entry);
    put(this.#ofSession, entry.session, entry);
    if (entry.opens && entry.tip)
      put(this.#turns, entry.tip.turn, { ...entry.opens, id: entry.tip.turn, offset: start });
  }
}

/** For a return to a branch: each conversation here that has lost turns since a checkpoint, as it was at that one. */
export function tipsLostSince(store: Store, id: CheckpointId): TipMove[] {
  const found = store.journal.find(id);
  if (!found || !isLocal(found.entry)) return [];
  const moved = Array.from(store.journal.tipsOldestFirst(found.end), ({ entry }) => entry).filter(
    ({ opens }) => !opens,
  );
  const isHere = (conversation: ConversationId) =>
    store.summary().sessions.some((state) => state.conversation === conversation);
  const wanted = new Set(moved.map(({ conversation }) => conversation).filter(isHere));
  const lost: TipMove[] = [];
  for (const { entry } of wanted.size > 0 ? store.journal.tipsNewestFirst(found.end) : []) {
    const { conversation, tip } = entry;
    if (wanted.delete(conversation) && Lineage.of(store).lineOf(conversation).standingOf(tip).rewound)
      lost.push({ ...sessionRefOf(entry), conversation, tip });
    if (wanted.size === 0) break;
  }
  return lost;
}
