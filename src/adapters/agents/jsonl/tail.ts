// What hooks ask of a transcript. It is read from its end, and only so far, so that a hook's cost does not grow with it.

import { linesBackward } from '../../../base/lines.ts';
import { parseRecord, type RecordFacts, type TranscriptFormat } from './format.ts';

const MEGABYTE = 1024 * 1024;
const RECORDS_SEARCHED_FOR_USAGE = 20;

function factsOf(format: TranscriptFormat, line: Buffer): RecordFacts {
  const record = parseRecord(line);
  return record ? format.describe(record) : { kind: 'side' };
}

export function lastMessageId(format: TranscriptFormat, file: string): string | undefined {
  for (const { bytes } of linesBackward(file, Infinity, 8 * MEGABYTE)) {
    const { id, kind } = factsOf(format, bytes);
    if (id && kind !== 'side' && kind !== 'header') return id;
  }
  return undefined;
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
