// Finds the session that holds a moment of a conversation: the agent's own if it still does, or else one of our copies.

import type { SessionBackup, SessionReader } from '../../adapters/agents/conversation-store.ts';
import { adapterFor } from '../../adapters/agents/registry.ts';
import { type Utterance, withProjectPaths } from '../../adapters/agents/turn.ts';
import { BoundedCache } from '../../base/bounded-cache.ts';
import { hasGrownFrom, latestArchive } from '../../store/archives.ts';
import type { Anchor, SessionRef } from '../../store/entries.ts';
import { sessionRefOf } from '../../store/entries.ts';
import type { Store } from '../../store/store.ts';
import { conversationOf, currentSession, sessionState } from '../../store/summary.ts';

/** Says where a session is to be read from. It is plain data, so that a plan can hold it. */
export type SessionSource =
  | { readonly kind: 'agent'; readonly session: SessionRef }
  /** The copy that was made before the session was overwritten. */
  | { readonly kind: 'backup'; readonly session: SessionBackup }
  /** The store's latest copy, which outlives the agent's. */
  | { readonly kind: 'archive'; readonly session: SessionRef };

export interface OpenSource {
  readonly source: SessionSource;
  readonly reader: SessionReader;
}

/** The sessions of a project. Each is read once, and after that only what was added. */
export class Transcripts {
  readonly #store: Store;
  readonly #readers = new BoundedCache<string, SessionReader>(4);

  constructor(store: Store) {
    this.#store = store;
  }

  /** Null when the source is gone. */
  open(source: SessionSource): SessionReader | null {
    switch (source.kind) {
      case 'agent':
        return this.#openAgents(source.session);
      case 'backup':
        return this.#openBackup(source.session);
      case 'archive':
        return this.#openArchive(source.session);
    }
  }

  /** Every source that may hold an anchor: its own session, the conversation's current one, and our copies. */
  *sourcesFor(anchor: Anchor, currentFirst = false): Generator<OpenSource> {
    const summary = this.#store.summary();
    const conversation = conversationOf(summary, anchor.session);
    const current = currentSession(summary, conversation) ?? anchor;
    const sessions = (current.session === anchor.session ? [anchor] : [anchor, current]).map(sessionRefOf);
    if (currentFirst) sessions.reverse();
    const backups = summary.backups.filter(({ session }) => conversationOf(summary, session) === conversation);
    const sources: SessionSource[] = [
      ...sessions.map((session) => ({ kind: 'agent', session }) as const),
      ...backups.reverse().map((session) => ({ kind: 'backup', session }) as const),
      ...sessions.map((session) => ({ kind: 'archive', session }) as const),
    ];
    for (const source of sources) {
      const reader = this.open(source);
      if (reader) yield { source, reader };
    }
  }

  /** The whole turn at an anchor, or null if no source has it. */
  turnAt(anchor: Anchor): Utterance[] | null {
    for (const { source, reader } of this.sourcesFor(anchor)) {
      const turn = reader.turnAt(anchor);
      if (turn) return withProjectPaths(turn, this.#store.project);
      if (source.kind === 'agent' && this.#isYetToBeWritten(anchor)) break;
    }
    return null;
  }

  /** An agent writes a prompt just after its hook. Our copy is older still, and unpacking it takes long. */
  #isYetToBeWritten(anchor: Anchor): boolean {
    const state = sessionState(this.#store.summary(), anchor.session);
    if (state?.activity !== 'working' || state.turn?.promptId !== anchor.promptId) return false;
    const archive = latestArchive(this.#store, anchor.session);
    const file = archive && adapterFor(anchor.agent).conversations.locate(anchor);
    return !!file && hasGrownFrom(this.#store, file, archive.tree);
  }

  #openAgents({ agent, session, transcript: reported }: SessionRef): SessionReader | null {
    const { conversations } = adapterFor(agent);
    // The agent may have moved the session since, and then its latest hook says where to.
    const latest = sessionState(this.#store.summary(), session)?.anchor;
    const transcript =
      conversations.locate({ agent, session, transcript: reported }) ?? (latest && conversations.locate(latest));
    if (!transcript) return null;
    return this.#reuse(`agent ${session} ${transcript}`, () => conversations.open({ agent, session, transcript }));
  }

  #openBackup(backup: SessionBackup): SessionReader | null {
    const { inPlace } = adapterFor(backup.agent).conversations;
    if (!inPlace.isSupported) return null;
    return this.#reuse(`backup ${backup.file}`, () => inPlace.openBackup(this.#store, backup));
  }

  #openArchive({ agent, session }: SessionRef): SessionReader | null {
    const archive = latestArchive(this.#store, session);
    if (!archive) return null;
    const { transcript, tree } = archive;
    return this.#reuse(`archive ${session} ${tree}`, () =>
      adapterFor(agent).conversations.openArchive(this.#store, { agent, session, transcript }, tree),
    );
  }

  #reuse(key: string, open: () => SessionReader | null): SessionReader | null {
    const known = this.#readers.get(key);
    if (known?.refresh()) return known;
    const reader = open();
    if (reader) this.#readers.set(key, reader);
    return reader;
  }
}
