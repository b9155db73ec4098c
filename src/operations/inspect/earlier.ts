// Conversations that the agents had in a project before anything was recorded. They are read from the agents' own files.

import fs from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { textOf } from '../../adapters/agents/payload.ts';
import type { Utterance } from '../../adapters/agents/read-turn.ts';
import { lastReply, readTurn, withProjectPaths } from '../../adapters/agents/read-turn.ts';
import { ADAPTERS, adapterFor } from '../../adapters/agents/registry.ts';
import { blocksText, Transcript } from '../../adapters/agents/transcript.ts';
import { BoundedCache } from '../../base/bounded-cache.ts';
import { listFolder } from '../../base/files.ts';
import type { Host } from '../../base/host.ts';
import { headline, shorten } from '../../base/text.ts';
import { derivedId } from '../../store/derived-id.ts';
import type { Anchor, Checkpoint, SessionRef } from '../../store/entries.ts';
import { EMPTY_TREE } from '../../store/object-id.ts';
import type { Row } from './rows.ts';
import { makeRow } from './rows.ts';

export const EARLIER = 'earlier';
const SESSIONS_LISTED = 10;
/** So many of a session's latest turns are read whole, so that their replies and paths can be searched. */
const TURNS_READ = 50;

export class EarlierConversations {
  readonly #host: Host;
  readonly #project: string;
  readonly #open = new BoundedCache<string, Transcript>(2);

  constructor(host: Host, project: string) {
    this.#host = host;
    this.#project = project;
  }

  /** The prompts of the latest sessions, newest first. Their checkpoints are in no journal, and hold no files. */
  rows(): Row[] {
    return ADAPTERS.filter(({ transcript }) => transcript.listsSessions)
      .flatMap(({ name: agent, transcript: format }) => {
        const folder = dirname(format.fileFor(this.#host, this.#project, 'any'));
        return listFolder(folder)
          .filter((name) => name.endsWith('.jsonl'))
          .map((name) => ({ agent, session: basename(name, '.jsonl'), transcript: join(folder, name) }));
      })
      .flatMap((session) => {
        const stats = fs.statSync(session.transcript, { throwIfNoEntry: false });
        return stats?.isFile() ? [{ session, modified: stats.mtimeMs }] : [];
      })
      .sort((a, b) => b.modified - a.modified)
      .slice(0, SESSIONS_LISTED)
      .flatMap(({ session, modified }) => this.#rowsOf(session, modified).reverse());
  }

  turnAt(anchor: Anchor): Utterance[] | null {
    return fs.existsSync(anchor.transcript)
      ? withProjectPaths(readTurn(this.#read(anchor), anchor), this.#project)
      : null;
  }

  #read({ agent, transcript: file }: SessionRef): Transcript {
    return this.#open.remember(file, () => new Transcript(adapterFor(agent).transcript, file)).refresh();
  }

  #rowsOf(session: SessionRef, modified: number): Row[] {
    const transcript = this.#read(session);
    return transcript.lines
      .filter(({ kind }) => kind === 'prompt')
      .map((line, index, { length }) => {
        const prompt = blocksText(transcript.blocks(line));
        const time = Date.parse(textOf(transcript.record(line)?.timestamp) ?? '') || modified;
        const id = derivedId(time, `${session.session} ${line.index}`);
        const anchor: Anchor = {
          ...session,
          at: 'before-prompt',
          promptId: line.promptId,
          hash: line.hash,
          message: transcript.lastMessage(line.index - 1, (other) => !!other.id)?.id,
        };
        const checkpoint: Checkpoint = {
          ...{
            type: 'checkpoint',
            id,
            parent: null,
            time: new Date(time).toISOString(),
            tree: EMPTY_TREE,
            extra: EMPTY_TREE,
            origin: EARLIER,
          },
          ...{
            trigger: 'prompt',
            major: true,
            description: headline(prompt),
            prompt: shorten(prompt, 2000),
            anchor,
            conversation: session.session,
          },
        };
        const turn =
          length - index <= TURNS_READ ? withProjectPaths(readTurn(transcript, anchor), this.#project) : null;
        const reply = lastReply(turn);
        return {
          ...makeRow('turn', checkpoint.description, checkpoint, false),
          reply: reply && shorten(reply, 2000),
          edited: turn?.flatMap((said) => (said.type === 'call' && said.edit ? [said.detail] : [])),
        };
      });
  }
}
