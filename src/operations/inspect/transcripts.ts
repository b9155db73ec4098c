import fs from 'node:fs';
import { join } from 'node:path';
import { readTurn, type Utterance, withProjectPaths } from '../../adapters/agents/read-turn.ts';
import { adapterFor } from '../../adapters/agents/registry.ts';
import { Transcript, transcriptFile } from '../../adapters/agents/transcript.ts';
import { BoundedCache } from '../../base/bounded-cache.ts';
import { isSafeName } from '../../base/project-paths.ts';
import { latestArchive, unpackArchive } from '../../store/archives.ts';
import type { Anchor, SessionRef } from '../../store/entries.ts';
import type { Store } from '../../store/store.ts';
import { conversationOf, currentSession, sessionState } from '../../store/summary.ts';

export interface Source {
  readonly session: SessionRef;
  readonly transcript: Transcript;
  readonly isBackup: boolean;
}

export const backupPath = (store: Store, file: string): string =>
  join(store.folder, 'backups', isSafeName(file) ? file : '-');

/** The transcripts of a project's sessions. Each is read once, and after that only what was appended. */
export class Transcripts {
  readonly #store: Store;
  readonly #open = new BoundedCache<string, Transcript>(2);

  constructor(store: Store) {
    this.#store = store;
  }

  /** Null when the session has no file. */
  ofSession(session: SessionRef): Source | null {
    const { transcript: format } = adapterFor(session.agent);
    const latest = sessionState(this.#store.summary(), session.session)?.anchor;
    const file = transcriptFile(format, session) ?? (latest && transcriptFile(format, latest));
    if (!file) return null;
    const found = { agent: session.agent, session: session.session, transcript: file };
    return { session: found, transcript: this.#read(session, file), isBackup: false };
  }

  ofBackup(backup: SessionRef & { readonly file: string }): Source | null {
    const file = backupPath(this.#store, backup.file);
    return fs.existsSync(file) ? { session: backup, transcript: this.#read(backup, file), isBackup: true } : null;
  }

  /** The store's own copy, which outlives the agent's. */
  ofArchive({ agent, session }: SessionRef): Source | null {
    const archive = latestArchive(this.#store, session);
    if (!archive) return null;
    const found = { agent, session, transcript: archive.transcript };
    return { session: found, transcript: this.#read(found, unpackArchive(this.#store, archive)), isBackup: true };
  }

  /** Every transcript that may hold an anchor: its own session's, the conversation's current one, and our copies. */
  *sourcesFor(anchor: Anchor, currentFirst = false): Generator<Source> {
    const summary = this.#store.summary();
    const conversation = conversationOf(summary, anchor.session);
    const current = currentSession(summary, conversation) ?? anchor;
    const sessions =
      current.session === anchor.session ? [anchor] : currentFirst ? [current, anchor] : [anchor, current];
    const backups = summary.backups
      .filter(({ session }) => conversationOf(summary, session) === conversation)
      .reverse();
    const readers = [
      ...sessions.map((session) => () => this.ofSession(session)),
      ...backups.map((backup) => () => this.ofBackup(backup)),
      ...sessions.map((session) => () => this.ofArchive(session)),
    ];
    for (const read of readers) {
      const source = read();
      if (source) yield source;
    }
  }

  /** The whole turn at an anchor, or null if no transcript has it. */
  turnAt(anchor: Anchor): Utterance[] | null {
    for (const { transcript } of this.sourcesFor(anchor)) {
      const turn = readTurn(transcript, anchor);
      if (turn) return withProjectPaths(turn, this.#store.project);
    }
    return null;
  }

  #read({ agent }: SessionRef, file: string): Transcript {
    return this.#open.get(file)?.refresh() ?? this.#open.set(file, new Transcript(adapterFor(agent).transcript, file));
  }
}
