// The conversation half of a plan, and the writing of it.

import { randomUUID } from 'node:crypto';
import fs from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { findPlace } from '../../adapters/agents/anchors.ts';
import { type Cut, cutAt, replacing, writeCut } from '../../adapters/agents/cut.ts';
import { adapterFor } from '../../adapters/agents/registry.ts';
import { blocksText, lastMessageId } from '../../adapters/agents/transcript.ts';
import { Refusal } from '../../base/errors.ts';
import { flushPath, makePrivateFolder, replaceFile } from '../../base/files.ts';
import { linesForward } from '../../base/lines.ts';
import { headline } from '../../base/text.ts';
import { turnsAbandoned } from '../../model/lineage.ts';
import type { Anchor, Checkpoint, SessionRef } from '../../store/entries.ts';
import { isLocal, isReversal, withoutOrigin } from '../../store/entries.ts';
import type { Store } from '../../store/store.ts';
import { currentSession } from '../../store/summary.ts';
import type { Project } from '../context.ts';
import { backupPath, type Source, type Transcripts } from '../inspect/transcripts.ts';
import type { ConversationPlan, Request } from './plan.ts';

export interface PreparedConversation {
  readonly plan: ConversationPlan;
  readonly notes: string[];
  /** The conversation is at that place already. */
  readonly isUnchanged: boolean;
  /** The transcript that `write` replaces, which must be backed up first. */
  readonly overwrites: SessionRef | null;
  /** Writes the transcript, and returns the session to resume. */
  write(): SessionRef;
}

const CODE_ONLY = 'Add --code to restore the files alone.';

interface Found {
  readonly source: Source | null;
  readonly cut: Cut | null;
  readonly prompt: string | null;
}

export function endOf({ agent, session, transcript }: SessionRef): Anchor {
  const ref = { agent, session, transcript };
  return { ...ref, at: 'after-message', message: lastMessageId(adapterFor(agent).transcript, ref) };
}

/** The anchor is the very start of its conversation, which needs no transcript to go back to. */
const isStart = (anchor: Anchor): boolean =>
  anchor.message === undefined && (anchor.at === 'after-message' || (anchor.at === 'before-prompt' && !anchor.queued));

function locate(transcripts: Transcripts, target: Checkpoint, anchor: Anchor, currentFirst: boolean): Found {
  let searched: string | undefined;
  for (const source of transcripts.sourcesFor(anchor, currentFirst)) {
    searched ??= source.transcript.file;
    const place = findPlace(source.transcript, anchor);
    if (!place) continue;
    const prompt = place.prompt ? blocksText(source.transcript.blocks(place.prompt)) : target.prompt;
    return {
      source,
      cut: cutAt(source.transcript, place),
      prompt: (target.prompt !== undefined && prompt) || null,
    };
  }
  if (searched) throw new Refusal(`That moment is not in the transcript ${searched}, which may be damaged.`, CODE_ONLY);
  if (isStart(anchor)) return { source: null, cut: null, prompt: target.prompt ?? null };
  throw new Refusal(`The transcript ${anchor.transcript || 'of that session'} is gone.`, CODE_ONLY);
}

function checkWritable(folder: string): void {
  if (!fs.existsSync(folder)) return;
  try {
    fs.accessSync(folder, fs.constants.W_OK);
  } catch {
    throw new Refusal(`The agent's folder ${folder} cannot be written to.`, CODE_ONLY);
  }
}

function copyTranscript(from: string, to: string): void {
  const write = (fd: number) => {
    for (const { bytes, complete } of linesForward(from, 0, Infinity))
      fs.writeFileSync(fd, complete ? Buffer.concat([bytes, Buffer.from('\n')]) : bytes);
  };
  replaceFile(to, write, { flush: true });
}

/** Returns the backup's name. */
export function backUp(store: Store, session: SessionRef, id: string): string {
  const file = `${id}.jsonl`;
  makePrivateFolder(dirname(backupPath(store, file)));
  copyTranscript(session.transcript, backupPath(store, file));
  flushPath(store.folder);
  return file;
}

/** The conversation of a checkpoint from elsewhere gets this machine's paths. */
function newSession({ host, store }: Place, target: Checkpoint, from: SessionRef, found: Found): SessionRef {
  const { source, cut } = found;
  const format = adapterFor(from.agent).transcript;
  const origin = source?.session ?? from;
  const session = randomUUID();
  const usual = format.fileFor(host, store.project, session);
  const transcript = origin.transcript ? join(dirname(origin.transcript), basename(usual)) : usual;
  const created = { agent: from.agent, session, transcript };
  if (cut && (!cut.isEmpty || (format.keepsEmptySessions && cut.kept.length > 0))) {
    const lastMessage = cut.kept.findLast(({ id, kind }) => id !== undefined && kind !== 'side')?.id;
    const edits = format.fork(
      { ...origin, session: withoutOrigin(origin.session) },
      created,
      titleFor(found),
      lastMessage,
    );
    const moved = target.root ? [replacing(target.root, store.project), ...(format.withoutGrants ?? [])] : [];
    writeCut(cut, transcript, { ...edits, replacements: [...(edits.replacements ?? []), ...moved] });
  }
  return created;
}

function titleFor({ source }: Found): string {
  const first = source?.transcript.lines.find(({ kind }) => kind === 'prompt');
  return first && source ? `Rewind of: ${headline(blocksText(source.transcript.blocks(first)), 60)}` : 'Rewind';
}

type Place = Pick<Project, 'host' | 'store'>;

type Method = Pick<PreparedConversation, 'overwrites' | 'write'> & { readonly method: ConversationPlan['method'] };

/** A safety checkpoint is returned to in the very session that was current then, where that still exists. */
function returnTo(transcripts: Transcripts, target: Checkpoint, anchor: Anchor, request: Request): Method | null {
  const backup = target.begins?.backup;
  const saved = backup && transcripts.ofBackup(backup);
  if (saved && isReversal(request.kind)) {
    checkWritable(dirname(backup.transcript));
    const write = () => {
      copyTranscript(saved.transcript.file, backup.transcript);
      return anchor;
    };
    return { method: 'put-back', overwrites: fs.existsSync(backup.transcript) ? backup : null, write };
  }
  const source = transcripts.ofSession(anchor);
  const last = source?.transcript.lastMessage(undefined, ({ id }) => id !== undefined);
  const index = anchor.message ? source?.transcript.byId(anchor.message)?.index : -1;
  // An agent that was never restarted may have had more prompts there. Those have to be cut off.
  const holdsIt = !isReversal(request.kind)
    ? last?.id === anchor.message
    : index !== undefined && !source?.transcript.firstAfter(index, ({ kind }) => kind === 'prompt');
  return source && last && holdsIt ? { method: 'switch', overwrites: null, write: () => source.session } : null;
}

function cutting(place: Place, target: Checkpoint, from: SessionRef, found: Found, request: Request): Method {
  const refusal =
    request.inPlace &&
    (isLocal(target) ? adapterFor(from.agent).transcript.whyNotInPlace : 'That conversation is from elsewhere.');
  if (refusal) throw new Refusal(refusal, 'Leave out --in-place: a new session is made, and the old one stays.');
  const { source, cut } = found;
  if (source && cut && !cut.isEmpty) checkWritable(dirname(source.session.transcript));
  if (!request.inPlace || !source || !cut || cut.isEmpty) {
    return {
      method: cut && !cut.isEmpty ? 'fork' : 'fresh',
      overwrites: null,
      write: () => newSession(place, target, from, found),
    };
  }
  const write = () => {
    writeCut(cut, source.session.transcript);
    return source.session;
  };
  return { method: 'in-place', overwrites: fs.existsSync(source.session.transcript) ? source.session : null, write };
}

/** For an agent that cannot be cut in mid-turn, the turn's prompt stands in for any step of it. */
function cuttablePoint(store: Store, target: Checkpoint): Checkpoint {
  const { anchor, turn } = target;
  const isMidTurn = anchor?.at === 'before-call' || anchor?.at === 'after-call';
  if (!isMidTurn || !adapterFor(anchor.agent).transcript.cutsBetweenTurnsOnly) return target;
  const prompt = turn ? store.journal.find(turn)?.entry : undefined;
  if (prompt?.trigger === 'prompt') return prompt;
  throw new Refusal(
    `${adapterFor(anchor.agent).title} can only be cut between turns, and that step belongs to no recorded prompt.`,
    CODE_ONLY,
  );
}

export function prepareConversation(
  { host, store }: Place,
  transcripts: Transcripts,
  chosen: Checkpoint,
  request: Request,
): PreparedConversation {
  const target = cuttablePoint(store, chosen);
  const { anchor, conversation } = target;
  if (!anchor || !conversation) throw new Refusal('That checkpoint has no conversation.', CODE_ONLY);
  const from = currentSession(store.summary(), conversation) ?? anchor;
  const returning =
    target.trigger === 'safety' && isLocal(target) ? returnTo(transcripts, target, anchor, request) : null;
  const found = returning ? null : locate(transcripts, target, anchor, request.inPlace === true);
  const { method, ...writing } = returning ?? cutting({ host, store }, target, from, found as Found, request);
  const { source, cut } = found ?? {};
  const isCurrent = source?.session.session === from.session && !source.isBackup;
  const spoken = source?.transcript.lastMessage(undefined, ({ kind }) => kind !== 'other');
  const notes = [
    anchor.subagent &&
      'A subagent cannot be resumed part-way. The main conversation goes back to where it was at that moment.',
    target !== chosen &&
      `${adapterFor(from.agent).title} can only be cut between turns, so its conversation goes back to before this turn's prompt.`,
    method === 'in-place' && adapterFor(from.agent).transcript.inPlaceWarning?.(host),
  ];
  return {
    ...writing,
    plan: {
      from,
      method,
      prompt: found?.prompt ?? null,
      abandons: request.fromNow || !isLocal(target) ? [] : turnsAbandoned(store, conversation, target),
    },
    notes: notes.filter((note) => typeof note === 'string'),
    isUnchanged:
      !found?.prompt &&
      (source ? isCurrent && (!spoken || !!cut?.kept.includes(spoken)) : !returning && from.session === anchor.session),
  };
}
