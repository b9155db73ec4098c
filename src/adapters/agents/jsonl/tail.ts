// What hooks ask of a transcript. It is read from its end, and only so far, so that a hook's cost does not grow with it.

import { MEGABYTE } from '../../../base/config/settings.ts';
import { linesBackward, linesForward } from '../../../base/lines.ts';
import type { CallRun } from '../conversation-store.ts';
import { type JsonObject, textOf } from '../payload.ts';
import { type Block, parseRecord, type RecordFacts, type TranscriptFormat } from './format.ts';
import { isRegularFile } from './session-files.ts';

/** A prompt with pictures is one line of many megabytes. */
const SEARCHED_BYTES = 32 * MEGABYTE;
const RECORDS_SEARCHED_FOR_USAGE = 20;

function factsOf(format: TranscriptFormat, line: Buffer): RecordFacts {
  const record = parseRecord(line);
  return record ? format.describe(record) : { kind: 'side' };
}

export function messageIdOf(format: TranscriptFormat, line: Buffer): string | undefined {
  const { id, kind } = factsOf(format, line);
  return kind === 'side' || kind === 'header' ? undefined : id;
}

export function lastMessageId(format: TranscriptFormat, file: string): string | undefined {
  for (const { bytes } of linesBackward(file, Infinity, SEARCHED_BYTES)) {
    const id = messageIdOf(format, bytes);
    if (id) return id;
  }
  return undefined;
}

/** The records that hold one of some texts, last first. No other line is parsed. */
export function* recordsBackward(file: string, marks: readonly string[]): Generator<JsonObject> {
  for (const { bytes } of linesBackward(file, Infinity, SEARCHED_BYTES)) {
    const record = marks.some((mark) => bytes.includes(mark)) ? parseRecord(bytes) : null;
    if (record) yield record;
  }
}

/** The first record that holds a text. */
export function firstRecord(file: string, mark = '{'): JsonObject | null {
  for (const { bytes, end } of linesForward(file)) {
    if (bytes.includes(mark)) return parseRecord(bytes);
    if (end > SEARCHED_BYTES) break;
  }
  return null;
}

/** How full the context is, in percent. A figure from before a compaction no longer holds, so the search ends there. */
export function contextUsage(format: TranscriptFormat, file: string, window: number | undefined): number | undefined {
  let searched = 0;
  for (const { bytes } of linesBackward(file, Infinity, MEGABYTE)) {
    const { kind, context } = factsOf(format, bytes);
    const size = context?.window ?? window;
    if (context && size) return Math.min(100, Math.floor((context.used / size) * 100));
    if (context || kind === 'summary' || kind === 'boundary' || ++searched > RECORDS_SEARCHED_FOR_USAGE) break;
  }
  return undefined;
}

/** The last record that holds one of some texts. Undefined also when there is no such file. */
export function lastRecord(file: string, ...marks: string[]): JsonObject | undefined {
  const [last] = isRegularFile(file) ? recordsBackward(file, marks) : [];
  return last;
}

/** It reads back only as far as the call's announcement. */
export function runOf(format: TranscriptFormat, file: string, call: string | undefined, since: number): CallRun {
  let from: number | undefined;
  let until: number | undefined;
  for (const { bytes } of linesBackward(file, Infinity, MEGABYTE)) {
    const record = parseRecord(bytes);
    if (!record) continue;
    const { kind, blocks = [] } = format.describe(record);
    const time = Date.parse(textOf(record[format.listing.timeField]) ?? '');
    if (kind === 'prompt' && time < since) break;
    // A record further back is nearer to the start, and so tells it better.
    if (call !== undefined) from = format.startOfCall?.(record, call) ?? from;
    const isOwn = (block: Block) => block.type === 'result' && (call === undefined || block.id === call);
    if (time > since && blocks.some(isOwn)) until ??= time;
  }
  return { from, until };
}
