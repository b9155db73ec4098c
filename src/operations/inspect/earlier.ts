// Conversations that the agents had in a project before anything was recorded. They are read from the agents' own stores.

import type { ListedSession, SessionPrompt, SessionReader } from '../../adapters/agents/conversation-store.ts';
import { ADAPTERS, adapterFor } from '../../adapters/agents/registry.ts';
import { lastReply, type Utterance, withProjectPaths } from '../../adapters/agents/turn.ts';
import { BoundedCache } from '../../base/bounded-cache.ts';
import type { Host } from '../../base/host.ts';
import { headline, shorten } from '../../base/text.ts';
import { derivedId } from '../../store/derived-id.ts';
import type { Anchor, Checkpoint, SessionRef } from '../../store/entries.ts';
import { sessionRefOf } from '../../store/entries.ts';
import { conversationStartedBy } from '../../store/ids.ts';
import { findProject } from '../../store/locations.ts';
import { EMPTY_TREE } from '../../store/object-id.ts';
import { makeRow, type Row } from './rows.ts';

export const EARLIER = 'earlier';
/** The latest turns of the latest sessions are read whole, so that their replies and paths can be searched too. */
const SESSIONS_READ = 10;
const TURNS_READ = 50;
const LONGEST_TEXT = 2000;

/** This checkpoint is in no journal, and holds no files. */
function checkpointOf({ key, text, anchor }: SessionPrompt, time: number): Checkpoint {
  return {
    type: 'checkpoint',
    id: derivedId(time, `${anchor.session} ${key}`),
    parent: null,
    time: new Date(time).toISOString(),
    tree: EMPTY_TREE,
    extra: EMPTY_TREE,
    origin: EARLIER,
    trigger: 'prompt',
    major: true,
    description: headline(text),
    prompt: shorten(text, LONGEST_TEXT),
    anchor,
    conversation: conversationStartedBy(anchor.session),
  };
}

export class EarlierConversations {
  readonly #host: Host;
  readonly #project: string;
  readonly #readers = new BoundedCache<string, SessionReader>(2);

  constructor(host: Host, project: string) {
    this.#host = host;
    this.#project = project;
  }

  /** The prompts of every session, newest first. */
  rows(): Row[] {
    const listed = ADAPTERS.flatMap(({ conversations }) => conversations.list(this.#host, this.#project));
    // A folder below the project's may be a project of its own, as a linked worktree is.
    const folders = [...new Set(listed.map(({ folder }) => folder))];
    const own = new Set(
      folders.filter((folder) => (findProject(this.#host, folder) ?? this.#project) === this.#project),
    );
    return listed
      .filter(({ folder }) => own.has(folder))
      .sort((a, b) => b.modified - a.modified)
      .flatMap((found, index) => this.#rowsOf(found, index < SESSIONS_READ).reverse());
  }

  turnAt(anchor: Anchor): Utterance[] | null {
    const turn = this.#open(anchor)?.turnAt(anchor) ?? null;
    return withProjectPaths(turn, this.#project);
  }

  #open(session: SessionRef): SessionReader | null {
    const known = this.#readers.get(session.transcript);
    if (known?.refresh()) return known;
    const { conversations } = adapterFor(session.agent);
    const transcript = conversations.locate(session);
    if (!transcript) return null;
    return this.#readers.set(session.transcript, conversations.open({ ...sessionRefOf(session), transcript }));
  }

  #rowsOf({ session, modified }: ListedSession, isRecent: boolean): Row[] {
    const reader = isRecent ? this.#open(session) : null;
    const prompts = adapterFor(session.agent).conversations.prompts(session);
    return prompts.map((prompt, index) => {
      const checkpoint = checkpointOf(prompt, prompt.time ?? modified);
      const isRead = reader !== null && prompts.length - index <= TURNS_READ;
      const turn = isRead ? withProjectPaths(reader.turnAt(prompt.anchor), this.#project) : null;
      const reply = lastReply(turn);
      return {
        ...makeRow('turn', checkpoint.description, checkpoint, false),
        reply: reply && shorten(reply, LONGEST_TEXT),
        edited: turn?.flatMap((said) => (said.type === 'call' && said.edit ? [said.detail] : [])),
      };
    });
  }
}
