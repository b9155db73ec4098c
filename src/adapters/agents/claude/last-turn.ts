// Facts about the latest turn that no hook reports, read from the end of the transcript.

import { isOlderVersion } from '../../../base/versions.ts';
import { sleepNow } from '../../../base/waiting.ts';
import { type Anchor, sessionRefOf } from '../../../store/entries.ts';
import type { DroppedPrompt, PlaceInTurn, PromptsReceived, UnannouncedPrompt } from '../conversation-store.ts';
import type { HookEvent } from '../events.ts';
import { blocksText, type RecordFacts } from '../jsonl/format.ts';
import { isRegularFile } from '../jsonl/session-files.ts';
import { firstRecord, lastRecord, recordsBackward } from '../jsonl/tail.ts';
import { hashPrompt, type JsonObject, objectOf, textOf } from '../payload.ts';
import { isAcceptedPlan, isReport } from './prompts.ts';
import { describe } from './records.ts';

const TREE_RECORD = '"parentUuid"';
const USER_RECORD = '"type":"user"';
/** Only the agent's own rewind writes a `last-prompt` record with this field. */
const REWIND_MARK = '"explicit":true';
/**
 * How long to wait for a record. The agent writes them about 100 ms late, and later on a busy machine, so a hook can
 * run first if the model answers at once.
 */
const WRITE_LAG = 1000;
const PAUSE = 20;

/** Asks again while the record is `unwritten`. A real model is slower than the writing, so hooks seldom wait. */
function onceWritten<T>(ask: () => T | 'unwritten'): T | null {
  for (let waited = 0; ; waited += PAUSE) {
    const answer = ask();
    if (answer !== 'unwritten') return answer;
    if (waited >= WRITE_LAG) return null;
    sleepNow(PAUSE);
  }
}

/** The record that opened a turn. An accepted plan's turn has no id. */
function openingRecord(file: string, promptId: string | undefined): JsonObject | null | 'unwritten' {
  if (!isRegularFile(file)) return null;
  let isInTurn = false;
  for (const record of recordsBackward(file, [USER_RECORD])) {
    const facts = describe(record);
    const isOwn = promptId === undefined ? isAcceptedPlan(record) : facts.promptId === promptId;
    if (isOwn && facts.kind === 'prompt') return record;
    isInTurn ||= isOwn;
    if (facts.kind !== 'prompt') continue;
    return isInTurn || promptId === undefined || record.version === undefined ? null : 'unwritten';
  }
  return null;
}

export function unannouncedPrompt(file: string, call: Anchor): UnannouncedPrompt | null {
  const { agent, session, transcript, promptId } = call;
  // An accepted plan opens a new session, whose first message may not have been written yet.
  const isUnwritten = () => promptId === undefined && !(isRegularFile(file) && firstRecord(file, USER_RECORD));
  const record = onceWritten(() => (isUnwritten() ? 'unwritten' : openingRecord(file, promptId)));
  if (!record) return null;
  const facts = describe(record);
  const text = blocksText(facts.blocks);
  const place = { promptId: facts.promptId, hash: hashPrompt(text), message: facts.parent };
  const time = Date.parse(String(record.timestamp)) || undefined;
  return { text, time, anchor: { agent, session, transcript, at: 'before-prompt', ...place } };
}

/** The messages after one, oldest first. Null if that one is not found. */
function messagesAfter(file: string, message: string | undefined): RecordFacts[] | null {
  const later: RecordFacts[] = [];
  for (const record of recordsBackward(file, [TREE_RECORD])) {
    const facts = describe(record);
    if (facts.kind === 'side') continue;
    if (facts.id === message) return later.reverse();
    later.push(facts);
  }
  return message === undefined ? later.reverse() : null;
}

/** Whether the reply that led to an event is in the file yet. Only a call and the end of a turn have such a reply. */
function hasReplyOf(event: HookEvent, file: string): boolean {
  const { trigger, anchor } = event;
  const ending = trigger === 'stop' ? event.ending : undefined;
  const { callId, subagent } = anchor;
  if (trigger === 'pre-tool' && callId && !subagent) return lastRecord(file, callId) !== undefined;
  if (trigger !== 'stop' || ending !== 'done') return true;
  return endsWithReply(file, anchor.promptId);
}

/** Whether the file ends with the last reply of that turn. Until that is written, it may end with the turn before. */
function endsWithReply(file: string, turn: string | undefined): boolean {
  let hasReply = false;
  for (const record of recordsBackward(file, [TREE_RECORD])) {
    const { kind, blocks = [], promptId } = describe(record);
    if (!hasReply && kind !== 'other' && kind !== 'side') {
      if (kind !== 'reply' || blocks.some(({ type }) => type === 'call')) return false;
      hasReply = true;
    }
    if (hasReply && (turn === undefined || promptId === turn)) return true;
    if (kind === 'prompt') return promptId === undefined;
  }
  return false;
}

/** A queued prompt joins the running turn after a call's result. If the turn ends first, it opens one of its own. */
export function promptsReceived(file: string, event: HookEvent, since: PlaceInTurn): PromptsReceived {
  if (!isRegularFile(file)) return { prompts: [] };
  onceWritten(() => hasReplyOf(event, file) || 'unwritten');
  const messages = messagesAfter(file, since.message);
  if (!messages) return { prompts: [] };
  const received: UnannouncedPrompt[] = [];
  let { promptId } = since;
  for (const facts of messages) {
    const opensTurn = facts.kind === 'prompt' && facts.promptId !== since.promptId;
    const text = blocksText(facts.blocks);
    if (!opensTurn && (facts.kind !== 'queued' || isReport(text))) continue;
    if (opensTurn) promptId = facts.promptId;
    const place = { promptId, hash: hashPrompt(text), message: facts.parent, queued: !opensTurn || undefined };
    received.push({ text, anchor: { ...sessionRefOf(event.anchor), at: 'before-prompt', ...place } });
  }
  return { prompts: received, upTo: messages.at(-1)?.id ?? since.message };
}

/**
 * After the agent's own rewind, the next prompt names an earlier message as its parent. The prompts that lie between
 * the two in the file are the ones that were dropped.
 */
export function droppedPrompts(file: string, { at, promptId, message }: Anchor): DroppedPrompt[] {
  // Our mod adds a message just after the rewind, which then stands for that prompt.
  const mark = at === 'after-message' ? message : undefined;
  const find = () => (mark ? (lastRecord(file, `"uuid":"${mark}"`) ?? 'unwritten') : openingRecord(file, promptId));
  const opening = (mark ?? promptId) === undefined ? null : onceWritten(find);
  if (!opening) return [];
  const dropped: DroppedPrompt[] = [];
  let wanted = textOf(opening.uuid);
  let isBeforeTurn = false;
  let isMarked = mark !== undefined;
  for (const record of recordsBackward(file, [TREE_RECORD, REWIND_MARK])) {
    isMarked ||= record.explicit === true;
    const facts = describe(record);
    if (facts.id !== undefined && facts.id === wanted) {
      if (isBeforeTurn && facts.kind !== 'other') break;
      isBeforeTurn = true;
      wanted = facts.parent;
    } else if (isBeforeTurn && facts.kind === 'prompt') {
      dropped.unshift({ promptId: facts.promptId, hash: hashPrompt(blocksText(facts.blocks)) });
    }
  }
  // A second terminal on the same session makes a branch too, but writes no mark, and its turns are still alive.
  return isMarked || !marksRewinds(opening) ? dropped : [];
}

/** Whether the version that wrote a record writes `REWIND_MARK`. Earlier versions are not known to do so. */
function marksRewinds({ version }: JsonObject): boolean {
  return typeof version === 'string' && !isOlderVersion(version, '2.1.358');
}

/**
 * A prompt that another hook has blocked leaves only a notice, and no hook follows. Its time says nothing: the agent
 * writes it without waiting for our hook.
 */
export function wasBlocked(file: string): boolean {
  for (const record of recordsBackward(file, [TREE_RECORD])) {
    if (objectOf(record.promptSubmitEnding).promptKept === false) return true;
    const { kind } = describe(record);
    if (kind === 'prompt' || kind === 'reply') return false;
  }
  return false;
}
