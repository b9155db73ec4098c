// Works out the facts that format 1 did not record: which turn came before each, where each rewind left its conversation,
// and which operations were one. It is given the checkpoints of several journals, in one order. What it gives back can be
// converted again, with the same result.

import {
  type Anchor,
  type Completion,
  type Intent,
  isReversal,
  type LocalCheckpoint,
  type SessionRef,
  sessionRefOf,
  type Tip,
  type TipEntry,
  type TipMove,
  type TurnElsewhere,
  type TurnEnding,
} from '../entries.ts';
import {
  type CheckpointId,
  type ConversationId,
  conversationStartedBy,
  firstSessionOf,
  type SessionId,
} from '../ids.ts';

/** What only format 1 had. The fields stay in the lines, so that they can be converted again. */
interface OldFields {
  /** The turns that the agent's own rewind dropped before this one. */
  readonly drops?: readonly CheckpointId[];
  /** `series` named the operations that one command ran in several projects. */
  readonly begins?: Intent & { readonly series?: string };
  readonly completes?: Completion;
}

type OldCheckpoint = LocalCheckpoint & OldFields;

/** The first release told how a turn ended only in its description. */
const ENDINGS_BY_DESCRIPTION: ReadonlyMap<string, TurnEnding> = new Map([
  ['Turn interrupted', 'interrupted'],
  ['Turn ended by an API error', 'failed'],
]);

/** A turn that went on in another project had a copy of its prompt there, with the same key. */
const turnKey = ({ session, promptId, message, hash }: Anchor): string => `${session}:${promptId ?? message}:${hash}`;

interface Session {
  readonly conversation: ConversationId;
  tip: Tip | null;
  order: number;
  opening?: { readonly key: string; readonly entry: TipEntry };
}

export interface ConvertedConversation {
  readonly sessions: SessionId[];
  /** The one that it was last in comes last. */
  readonly projects: Set<string>;
  readonly tips: TipEntry[];
  operations: number;
}

export class Converter {
  readonly conversations = new Map<ConversationId, ConvertedConversation>();
  readonly #sessions = new Map<SessionId, Session>();
  /** By project and name. A project that had missed a rewind knew the conversation under another name. */
  readonly #names = new Map<string, ConversationId>();
  readonly #heads = new Map<string, CheckpointId>();
  /** By project and session: the turn that it is in there, as the place where that began names it. */
  readonly #turns = new Map<string, CheckpointId>();
  /** By the copy of a prompt: the original. */
  readonly #originals = new Map<CheckpointId, CheckpointId>();
  /** Where a rewind to each checkpoint leaves its conversation. */
  readonly #tipsAt = new Map<CheckpointId, Tip | null>();
  /** Every tip so far, and how many there were at each checkpoint. */
  readonly #log: TipEntry[] = [];
  readonly #logged = new Map<CheckpointId, number>();
  readonly #branches = new Map<string, string | undefined>();
  readonly #intents = new Map<CheckpointId, Intent>();
  readonly #replaced = new Map<CheckpointId, TipMove | undefined>();
  /** The numbers that the operations of each series have had, and how many of those each project has used. */
  readonly #series = new Map<string, { readonly numbers: number[]; readonly used: Map<string, number> }>();

  convert(old: OldCheckpoint, project: string): LocalCheckpoint {
    const session = this.#sessionOf(old, project);
    const renamed = this.#renamed(old, project);
    const isStop = renamed.trigger === 'stop';
    const ending = isStop ? (renamed.ending ?? ENDINGS_BY_DESCRIPTION.get(old.description) ?? 'done') : undefined;
    const continues = renamed.trigger === 'session-start' ? renamed.continues : undefined;
    const begins = renamed.begins && this.#numbered(renamed.begins, project);
    if (begins) this.#intents.set(old.id, begins);
    const plain = { ...renamed, ending, continues, begins } as OldCheckpoint;
    if (old.completes && old.branch !== this.#branches.get(project))
      this.#returnToBranch(old.completes.target, plain.conversation, project);
    const facts = session && old.anchor ? this.#factsOf(plain, old.anchor, session, project) : {};
    this.#heads.set(project, old.id);
    this.#branches.set(project, old.branch);
    this.#logged.set(old.id, this.#log.length);
    return { ...plain, ...facts } as LocalCheckpoint;
  }

  nameIn(project: string, name: ConversationId): ConversationId {
    return this.#names.get(`${project} ${name}`) ?? this.#sessions.get(firstSessionOf(name))?.conversation ?? name;
  }

  #conversation(id: ConversationId): ConvertedConversation {
    const known = this.conversations.get(id) ?? { sessions: [], projects: new Set(), tips: [], operations: 0 };
    this.conversations.set(id, known);
    return known;
  }

  #sessionOf(
    { anchor, conversation: name, continues, completes }: OldCheckpoint,
    project: string,
  ): Session | undefined {
    if (!anchor || !name) return undefined;
    let session = this.#sessions.get(anchor.session);
    if (!session) {
      const earlier = continues && this.#sessions.get(continues);
      // The fork that `worktree add` made kept the name of its source, although the two go their own ways.
      const isFill = completes && this.#intents.get(completes.safety)?.worktree !== undefined;
      const conversation = isFill
        ? conversationStartedBy(anchor.session)
        : (earlier?.conversation ?? this.nameIn(project, name));
      session = { conversation, tip: earlier?.tip ?? null, order: 0 };
      this.#sessions.set(anchor.session, session);
      this.#conversation(conversation).sessions.push(anchor.session);
    }
    this.#names.set(`${project} ${name}`, session.conversation);
    return session;
  }

  /** With each conversation under its one name. */
  #renamed(old: OldCheckpoint, project: string): OldCheckpoint {
    const name = (id: ConversationId | undefined) => id && this.nameIn(project, id);
    const within = <Holder extends { readonly conversation?: ConversationId }>(holder: Holder): Holder => ({
      ...holder,
      conversation: name(holder.conversation),
    });
    const { authors, headMovedBy, gitChangedBy, begins, completes } = old;
    return {
      ...within(old),
      authors: authors?.map((author) => ({
        ...within(author),
        among: author.among?.map((id) => this.nameIn(project, id)),
      })),
      headMovedBy: name(headMovedBy),
      gitChangedBy: gitChangedBy && within(gitChangedBy),
      begins: begins && { ...begins, owner: name(begins.owner), askedIn: name(begins.askedIn) },
      completes: completes && { ...completes, remarks: completes.remarks?.map(within) },
    } as OldCheckpoint;
  }

  /** An undo or a redo carried on the name of the series that it took back. */
  #numbered(intent: NonNullable<OldFields['begins']>, project: string): Intent {
    if (intent.owner === undefined) return intent;
    const conversation = this.#conversation(intent.owner);
    if (intent.series === undefined) return { ...intent, number: ++conversation.operations };
    const series = this.#series.get(intent.series) ?? { numbers: [], used: new Map<string, number>() };
    this.#series.set(intent.series, series);
    const index = series.used.get(project) ?? 0;
    series.used.set(project, index + 1);
    series.numbers[index] ??= ++conversation.operations;
    return { ...intent, number: series.numbers[index] };
  }

  #factsOf(checkpoint: OldCheckpoint, anchor: Anchor, session: Session, project: string): object {
    const { projects } = this.#conversation(session.conversation);
    const others = [...projects].filter((other) => other !== project);
    const isFirstVisit = (others.length > 0 && !projects.has(project)) || undefined;
    const isAgentHere = checkpoint.trigger === 'prompt' || checkpoint.completes?.abandons;
    if (isAgentHere) projects.delete(project);
    if (isAgentHere || checkpoint.turn || projects.size === 0) projects.add(project);
    if (!checkpoint.turn) return this.#outsideTurn(checkpoint, anchor, session);

    const facts = this.#inTurn(checkpoint, checkpoint.turn, anchor, session, project);
    if (checkpoint.trigger !== 'prompt') return facts;
    const heard = others.flatMap((other) => this.#heads.get(other) ?? []);
    return { ...facts, isFirstVisit, heard: heard.length > 0 ? heard : undefined };
  }

  #inTurn(checkpoint: OldCheckpoint, turn: CheckpointId, anchor: Anchor, session: Session, project: string): object {
    const { id, trigger, drops } = checkpoint;
    const joins = turn === id ? this.#open(id, anchor, session, project) : undefined;
    const order = joins || trigger === 'context' ? session.order : ++session.order;
    const latest = this.#turns.get(`${project} ${anchor.session}`) ?? turn;
    const undoesItself = trigger === 'prompt' || trigger === 'pre-tool';
    if (turn !== id) this.#tipsAt.set(id, { turn: latest, before: undoesItself ? order : order + 1 });
    if (drops && session.opening) this.#drop(drops, session, session.opening.entry);
    return { order, tip: latest === turn ? undefined : { turn: latest, before: order + 1 }, joins };
  }

  /** Returns the turn that it joins, if it is only the copy of a prompt. */
  #open(id: CheckpointId, anchor: Anchor, session: Session, project: string): TurnElsewhere | undefined {
    const key = turnKey(anchor);
    const { tip, opens } = session.opening?.entry ?? {};
    const original = session.opening?.key === key && opens?.project !== project ? tip?.turn : undefined;
    this.#turns.set(`${project} ${anchor.session}`, original ?? id);
    if (original && opens) {
      this.#originals.set(id, original);
      this.#tipsAt.set(id, opens.previous);
      return { turn: original, project: opens.project };
    }
    this.#tipsAt.set(id, session.tip);
    session.opening = { key, entry: this.#moveTip(anchor, session, { turn: id }, { previous: session.tip, project }) };
    return undefined;
  }

  #moveTip(ref: SessionRef, session: Session, tip: Tip | null, opens?: TipEntry['opens']): TipEntry {
    const entry: TipEntry = { type: 'tip', ...sessionRefOf(ref), conversation: session.conversation, tip, opens };
    session.tip = tip;
    this.#conversation(session.conversation).tips.push(entry);
    this.#log.push(entry);
    return entry;
  }

  #without(turns: readonly CheckpointId[], from: Tip | null): Tip | null {
    const gone = new Set(turns.map((id) => this.#originals.get(id) ?? id));
    let tip = from;
    while (tip && gone.delete(tip.turn)) tip = this.#tipsAt.get(tip.turn) ?? null;
    return tip;
  }

  /** What was rewound on a branch that has been left does not touch the one that is gone back to. */
  #returnToBranch(target: CheckpointId, moved: ConversationId | undefined, project: string): void {
    const then = new Map(this.#log.slice(0, this.#logged.get(target) ?? 0).map((entry) => [entry.conversation, entry]));
    for (const [id, entry] of then) {
      const { tips, projects } = this.#conversation(id);
      let tip = tips.at(-1)?.tip ?? null;
      while (tip && tip.turn !== entry.tip?.turn) tip = this.#tipsAt.get(tip.turn) ?? null;
      const session = this.#sessions.get(entry.session);
      if (session && entry.tip && !tip && id !== moved && projects.has(project))
        this.#moveTip(entry, session, entry.tip);
    }
  }

  #drop(drops: readonly CheckpointId[], session: Session, { tip, opens, ...ref }: TipEntry): void {
    if (!tip || !opens) return;
    const previous = this.#without(drops, opens.previous);
    this.#tipsAt.set(tip.turn, previous);
    this.#moveTip(ref, session, tip, { ...opens, previous });
  }

  #outsideTurn({ id, trigger, continues, completes }: OldCheckpoint, anchor: Anchor, session: Session): object {
    if (continues) this.#moveTip(anchor, session, session.tip);
    const replaces = completes?.abandons && this.#move(completes, completes.abandons, anchor, session);
    const isOpen = trigger === 'manual' && session.tip && session.opening?.entry.tip?.turn === session.tip.turn;
    const tip = isOpen && session.tip ? { before: session.order + 1, ...session.tip } : session.tip;
    this.#tipsAt.set(id, tip);
    return { tip, completes: completes && { ...completes, replaces } };
  }

  #move(
    { kind, target, safety, leaps }: Completion,
    abandons: readonly CheckpointId[],
    anchor: Anchor,
    session: Session,
  ) {
    const latest = this.#conversation(session.conversation).tips.at(-1);
    const isAnother = latest && this.#intents.get(safety)?.owner !== session.conversation;
    const replaces = isAnother
      ? { ...sessionRefOf(latest), conversation: latest.conversation, tip: latest.tip }
      : undefined;
    this.#replaced.set(safety, replaces);
    const putBack = isReversal(kind) ? this.#replaced.get(target) : undefined;
    const other = putBack && this.#sessions.get(putBack.session);
    if (putBack && other) this.#moveTip(putBack, other, putBack.tip);

    const isAtEnd = target === safety && this.#intents.get(safety)?.owner === session.conversation;
    const at = target === safety && !isAtEnd ? latest?.tip : this.#tipsAt.get(target);
    const tip = this.#intents.get(safety)?.worktree === undefined ? this.#without(abandons, at ?? null) : null;
    const cutsWithFiles = tip?.before !== undefined && leaps && !isReversal(kind);
    this.#moveTip(anchor, session, cutsWithFiles ? { ...tip, withFiles: true } : tip);
    return replaces;
  }
}
