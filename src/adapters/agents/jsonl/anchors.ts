// Finds an anchor's position in a transcript.
import type { Anchor } from '../../../store/entries.ts';
import { leadsTo, linesFollowing } from './branches.ts';
import { callsOf, type OutlineLine, type Transcript } from './transcript.ts';

export interface Position {
  /** The last line of the conversation at that moment; undefined at its very start. */
  readonly last: OutlineLine | undefined;
  /** In mid-turn: the message that holds the call, and the calls of it that had been made. */
  readonly calls?: { readonly message: OutlineLine; readonly made: ReadonlySet<string> };
  /** The prompt that came next. */
  readonly prompt?: OutlineLine;
}

/** Every line of the model's message that `line` is part of. */
export function messageLines(transcript: Transcript, line: OutlineLine): OutlineLine[] {
  return line.group === undefined ? [line] : transcript.lines.filter(({ group }) => group === line.group);
}

/** The latest line known to come before the anchor: -1 at the start, and undefined when it is not in this transcript. */
function knownBefore(transcript: Transcript, { message, promptId }: Anchor, inTurn: boolean): number | undefined {
  const turn = inTurn ? transcript.turnStart(promptId) : undefined;
  const onDisk = transcript.byId(message);
  if (!turn) return message === undefined ? -1 : onDisk?.index;
  if (!onDisk || onDisk.index < turn.index) return turn.index;
  // The last line in the file may have been another terminal's.
  const isOtherBranch = transcript.format.isTree && !leadsTo(transcript, turn, onDisk);
  return isOtherBranch ? turn.index : onDisk.index;
}

function endOfTurn(transcript: Transcript, from: number, promptId: string | undefined): Position {
  const isNext = (line: OutlineLine) =>
    line.kind === 'prompt' ||
    line.opensTurn === true ||
    (promptId !== undefined && line.promptId !== undefined && line.promptId !== promptId);
  const first = transcript.lines[from];
  if (first && transcript.format.isTree) return { last: linesFollowing(transcript, first, isNext).at(-1) ?? first };
  const next = transcript.firstAfter(from, isNext);
  const belongsToNext = (line: OutlineLine) => next !== undefined && line.needs !== undefined && line.needs === next.id;
  return { last: transcript.lastMessage(next && next.index - 1, (line) => !belongsToNext(line)) };
}

/** A turn may open with other records than its prompt, and in some layouts the prompt does not name its turn. */
function promptOfTurn(transcript: Transcript, start: OutlineLine): OutlineLine | undefined {
  const isOwn = (line: OutlineLine) => line.promptId === undefined || line.promptId === start.promptId;
  const endsSearch = (line: OutlineLine) => (isOwn(line) ? line.hash !== undefined : line.opensTurn === true);
  const found = transcript.firstAfter(start.index - 1, endsSearch);
  return found?.hash === undefined ? undefined : found;
}

function lastBeforeTurn(transcript: Transcript, start: OutlineLine, { message }: Anchor): OutlineLine | undefined {
  if (transcript.format.isCompleteAtPrompt && message !== undefined) return transcript.byId(message);
  const justBefore = transcript.lines[start.index - 1];
  if (justBefore?.holdsSettings && start.opensTurn) return justBefore;
  const last = transcript.previous(start);
  return last?.opensTurn && !start.opensTurn ? transcript.previous(last) : last;
}

function beforePrompt(transcript: Transcript, anchor: Anchor): Position | null {
  const from = knownBefore(transcript, anchor, anchor.queued === true);
  const byId = anchor.queued ? undefined : transcript.turnStart(anchor.promptId);
  const sameText = (line: OutlineLine) => line.hash !== undefined && line.hash === anchor.hash;
  const line = byId ?? (from === undefined ? undefined : transcript.firstAfter(from, sameText));
  if (line) return { last: lastBeforeTurn(transcript, line, anchor), prompt: promptOfTurn(transcript, line) };
  // The prompt never reached the file: another hook blocked it, or the agent was stopped first.
  return from === undefined ? null : endOfTurn(transcript, from, undefined);
}

/**
 * Finds a call by its id. Without one, it is the call in this turn that has the same input and had no result yet when
 * the hook ran. `anchor.ordinal` chooses among several such calls.
 */
function findCall(transcript: Transcript, anchor: Anchor, from: number | undefined) {
  const answered = new Set(transcript.lines.slice(0, (from ?? -1) + 1).flatMap(({ results }) => results ?? []));
  const turnStart = transcript.lastMessage(from ?? -1, ({ kind }) => kind === 'prompt')?.index ?? -1;
  let passed = 0;
  for (const line of transcript.lines) {
    for (const { id, hash } of line.calls ?? []) {
      if (anchor.callId !== undefined) {
        if (id === anchor.callId) return { line, id };
      } else if (from !== undefined && line.index > turnStart && hash === anchor.hash && !answered.has(id)) {
        if (passed++ === (anchor.ordinal ?? 0)) return { line, id };
      }
    }
  }
  return null;
}

function atCall(transcript: Transcript, anchor: Anchor): Position | null {
  const from = knownBefore(transcript, anchor, true);
  // A subagent's calls are in its own file, which cannot be resumed. So the position is where its parent was at the
  // time.
  const found = anchor.subagent ? null : findCall(transcript, anchor, from);
  if (!found) return from === undefined || from === -1 ? null : { last: transcript.lines[from] };
  const calls = messageLines(transcript, found.line).flatMap(callsOf);
  const made = new Set(calls.slice(0, calls.indexOf(found.id) + (anchor.at === 'after-call' ? 1 : 0)));
  return { last: found.line, calls: { message: found.line, made } };
}

/** Null when the anchor is not in this transcript. */
export function findPosition(transcript: Transcript, anchor: Anchor): Position | null {
  if (anchor.at === 'before-prompt') return beforePrompt(transcript, anchor);
  if (anchor.at === 'before-call' || anchor.at === 'after-call') return atCall(transcript, anchor);
  if (anchor.at === 'after-message') {
    const last = transcript.byId(anchor.message);
    return last || anchor.message === undefined ? { last } : null;
  }
  const from = knownBefore(transcript, anchor, true);
  if (from === undefined || (anchor.promptId !== undefined && !transcript.turnStart(anchor.promptId))) return null;
  // With nothing on disk yet, the turn that ended was the first.
  const start = from === -1 ? transcript.lines.find(({ kind }) => kind === 'prompt')?.index : from;
  return start === undefined ? null : endOfTurn(transcript, start, anchor.promptId);
}
