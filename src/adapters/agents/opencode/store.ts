// Sessions are read from our copies, and forked by opencode itself.

import { randomUUID } from 'node:crypto';
import fs from 'node:fs';
import { describeError, Refusal } from '../../../base/errors.ts';
import type { Host } from '../../../base/host.ts';
import { isOnPath } from '../../../base/programs.ts';
import { unpackArchive } from '../../../store/archives.ts';
import { type Anchor, type SessionRef, sessionRefOf } from '../../../store/entries.ts';
import { sessionId } from '../../../store/ids.ts';
import { openOrCreateStore } from '../../../store/open-store.ts';
import type { ConversationStore, ForkOptions, PlaceInTurn, UnannouncedPrompt } from '../conversation-store.ts';
import type { HookEvent } from '../events.ts';
import { blocksText } from '../jsonl/format.ts';
import { JsonlSessionReader } from '../jsonl/session-reader.ts';
import { jsonlStore } from '../jsonl/store.ts';
import { firstRecord } from '../jsonl/tail.ts';
import { Transcript } from '../jsonl/transcript.ts';
import { writeCut } from '../jsonl/write-cut.ts';
import { textOf } from '../payload.ts';
import { giveOrder, listeningPlugins } from '../plugins/switcher.ts';
import { copyFile, keepMessages, messageKeyOf, writeCopy } from './copies.ts';
import type { ForkRequest } from './fork.ts';
import { forkInOwnServer } from './own-server.ts';
import { transcript } from './transcript.ts';

/**
 * Version 1 adds a queued prompt to the session at once. So in both versions, it is the reply after it that shows that
 * the model has been given it.
 */
function promptsAnswered(copy: Transcript, { anchor }: HookEvent, since: PlaceInTurn): UnannouncedPrompt[] {
  const isReply = ({ kind }: { readonly kind: string }) => kind === 'reply';
  const seen = copy.byId(since.message);
  const [before, latest] = [seen && copy.lastMessage(seen.index, isReply), copy.lastMessage(undefined, isReply)];
  if (!seen || !latest) return [];
  const prompts = copy.lines.slice(before?.index ?? 0, latest.index).filter(({ kind }) => kind === 'prompt');
  // If the running turn had no reply yet, its own prompt is the first of these.
  const isRunning = prompts[0]?.hash === since.hash;
  return prompts.slice(isRunning ? 1 : 0).map((line) => ({
    text: blocksText(copy.blocks(line)),
    anchor: { ...sessionRefOf(anchor), at: 'before-prompt', hash: line.hash, message: copy.previous(line)?.id },
  }));
}

async function askForFork(host: Host, request: ForkRequest): Promise<string> {
  const window = listeningPlugins(host).find(({ agent, folder }) => agent === 'opencode' && folder === request.folder);
  try {
    const made = await (window
      ? giveOrder(host, window, { kind: 'fork', ...request })
      : forkInOwnServer(host, request));
    if (!made) throw new Error('it named no new session');
    return made;
  } catch (error) {
    throw new Refusal(
      'agent-failed',
      `opencode could not fork the session: ${describeError(error).replace(/\.$/, '')}.`,
    );
  }
}

function whyNotForkable(host: Host, isCopy: boolean): string | null {
  if (isCopy) return 'opencode can only fork a session that it has had in this folder.';
  if (isOnPath(host, 'opencode') || listeningPlugins(host).some(({ agent }) => agent === 'opencode')) return null;
  return 'Only opencode can fork its sessions, and it is neither running nor on the PATH.';
}

class CopyReader extends JsonlSessionReader {
  override async fork(host: Host, anchor: Anchor, { project, foreignRoot }: ForkOptions): Promise<SessionRef> {
    const cut = this.cutAt(anchor);
    const last = cut.isEmpty ? undefined : cut.kept.findLast(({ id }) => id !== undefined)?.id;
    const own = textOf(firstRecord(this.location)?.folder);
    const folder = own && !foreignRoot && fs.existsSync(own) ? own : project;
    const through = last === undefined ? null : messageKeyOf(last);
    const session = sessionId(await askForFork(host, { session: this.session.session, through, folder }));
    const file = copyFile(openOrCreateStore(host, project), session);
    if (cut.isEmpty) writeCopy(file, folder, []);
    else writeCut(cut, file);
    return { agent: 'opencode', session, transcript: file };
  }
}

export const conversations: ConversationStore = {
  ...jsonlStore('opencode', transcript),
  keepMessages,
  promptsReceived: (event, since) => ({
    prompts: promptsAnswered(new Transcript(transcript, event.anchor.transcript), event, since),
  }),
  whyNotForkable,
  open: (session) => new CopyReader(transcript, session, session.transcript),
  openArchive: (store, session, tree) =>
    new CopyReader(transcript, session, unpackArchive(store, tree, session.session)),
  // opencode chooses its sessions' ids, so this one only stands for whichever it starts next.
  newSession: () => ({ agent: 'opencode', session: sessionId(randomUUID()), transcript: '' }),
};
