// Chooses the lines that stay when a transcript is cut at a position, so that its agent accepts what is left.

import { Refusal } from '../../../base/errors.ts';
import type { SessionRef } from '../../../store/entries.ts';
import { messageLines, type Position } from './anchors.ts';
import { chainTo } from './branches.ts';
import { cutsInMidTurn } from './format.ts';
import { callsOf, type OutlineLine, type Transcript } from './transcript.ts';

export interface Cut {
  readonly transcript: Transcript;
  readonly kept: readonly OutlineLine[];
  /** Calls that are dropped. A kept line that holds one, or its result, beside others is written without it. */
  readonly droppedCalls: ReadonlySet<string>;
  /** Nothing that anyone said is left. */
  readonly isEmpty: boolean;
}

/** The model's last message on the way to `last`, if that is in the same turn. */
function finalReply(transcript: Transcript, last: OutlineLine | undefined): OutlineLine | undefined {
  let line = last;
  while (line && (line.kind === 'results' || line.kind === 'other')) line = transcript.previous(line);
  return line?.kind === 'reply' ? line : undefined;
}

/** Moves the end so that every call before it has its result, and names the calls that have to go. */
function closeCalls(transcript: Transcript, position: Position): { end: number; droppedCalls: Set<string> } {
  const end = position.last?.index ?? -1;
  if (!cutsInMidTurn(transcript.format)) return { end, droppedCalls: new Set() };
  const message = position.calls?.message ?? finalReply(transcript, position.last);
  const lines = message ? messageLines(transcript, message) : [];
  const calls = lines.flatMap(callsOf);
  const resultOf = (id: string) =>
    transcript.firstAfter(lines[0]?.index ?? 0, ({ results }) => !!results?.includes(id));
  const stays = (id: string) => {
    const result = resultOf(id);
    return result && (position.calls ? position.calls.made.has(id) : result.index <= end);
  };
  const firstDropped = calls.findIndex((id) => !stays(id));
  if (!lines[0] || (firstDropped === -1 && !position.calls)) return { end, droppedCalls: new Set() };
  const staying = firstDropped === -1 ? calls : calls.slice(0, transcript.format.cutsWholeMessages ? 0 : firstDropped);
  const ends = staying.map((id) => resultOf(id)?.index ?? -1);
  return {
    end: staying.length > 0 ? Math.max(...ends) : (transcript.previous(lines[0])?.index ?? -1),
    droppedCalls: new Set(calls.slice(staying.length)),
  };
}

/**
 * Moves an end that lies between a compaction's boundary and its summary to before the boundary. An agent that is
 * resumed there would have lost its whole history.
 */
function outsideCompaction(transcript: Transcript, end: number): number {
  const latest = transcript.lastMessage(end, ({ kind }) => kind !== 'other');
  return latest?.kind === 'boundary' ? (transcript.previous(latest)?.index ?? -1) : end;
}

/**
 * Drops the records that say where to resume, if the kept lines have another branch than the one that ends at the cut.
 * They could lead the agent onto that branch. Without them it takes the last branch in the file, which is the right
 * one.
 */
function withoutStaleResumePoints(transcript: Transcript, prefix: OutlineLine[]): OutlineLine[] {
  if (!prefix.some(({ resumesAt }) => resumesAt !== undefined)) return prefix;
  const chain = chainTo(transcript, prefix.at(-1));
  const isOnOtherBranch = (line: OutlineLine) => {
    const target = line.kind === 'prompt' ? line : transcript.byId(line.resumesAt);
    return target !== undefined && !chain.has(target);
  };
  return prefix.some(isOnOtherBranch) ? prefix.filter(({ resumesAt }) => resumesAt === undefined) : prefix;
}

export const isSaid = ({ kind, holdsHistory }: OutlineLine): boolean =>
  kind === 'prompt' || kind === 'reply' || kind === 'summary' || holdsHistory === true;

export function cutAt(transcript: Transcript, position: Position): Cut {
  const { end: closed, droppedCalls } = closeCalls(transcript, position);
  const end = Math.max(outsideCompaction(transcript, closed), headerOf(transcript).length - 1);
  const prefix = withoutStaleResumePoints(transcript, transcript.lines.slice(0, end + 1));
  const present = new Set(prefix.flatMap((line) => [line.id, ...callsOf(line).filter((id) => !droppedCalls.has(id))]));
  const gone = new Set<string | undefined>();
  const stays = (line: OutlineLine): boolean => {
    const ids = line.results ?? callsOf(line);
    const isDropped =
      (ids.length > 0 && ids.every((id) => droppedCalls.has(id))) ||
      (line.needs !== undefined && !present.has(line.needs)) ||
      (transcript.format.isTree && line.parent !== undefined && gone.has(line.parent));
    if (isDropped && line.kind !== 'side') gone.add(line.id);
    return !isDropped;
  };
  const kept = prefix.filter(stays);
  const isEmpty = !kept.some(isSaid);
  return { transcript, droppedCalls, isEmpty, kept: isEmpty ? headerOf(transcript) : kept };
}

const headerOf = ({ lines }: Transcript): OutlineLine[] => lines.slice(0, 1).filter(({ kind }) => kind === 'header');

/** The first line that may hold a part of the conversation from before the cut, and that could not be read. */
function firstUnread({ transcript }: Cut, { prompt }: Position): OutlineLine | undefined {
  const end = (prompt ?? transcript.lines.find(isSaid))?.index;
  return transcript.lines.slice(0, end).find(({ isUnread }) => isUnread);
}

/** Refuses a cut that the agent could not resume, or that is empty only because the transcript was not understood. */
export function checkCut(cut: Cut, position: Position, session: SessionRef): void {
  const { transcript } = cut;
  const unread = cut.isEmpty ? firstUnread(cut, position) : undefined;
  if (unread) {
    throw new Refusal(
      'conversation-unavailable',
      `The transcript ${transcript.file} is in a layout that is not known, or may be damaged: line ${unread.index + 1} cannot be read.`,
    );
  }
  const [first] = cut.kept;
  const header = first?.kind === 'header' ? transcript.record(first) : null;
  const reason = header && transcript.format.whyNotResumable?.(header, session);
  if (reason) throw new Refusal('conversation-unavailable', reason);
}
