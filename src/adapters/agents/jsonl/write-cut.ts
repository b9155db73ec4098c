// Writes the lines that a cut keeps. They are copied byte for byte, but for the edits that are named.

import fs from 'node:fs';
import { dirname } from 'node:path';
import { makePrivateFolder, readAt, replaceFile, withOpen } from '../../../base/files.ts';
import type { JsonObject } from '../payload.ts';
import type { Cut } from './cut.ts';
import { type ForkEdits, parseRecord, type Replacement } from './format.ts';
import { callsOf, type OutlineLine } from './transcript.ts';

type RecordEdit = (record: JsonObject, original: JsonObject) => JsonObject;

const CHUNK = 1024 * 1024;
const NEWLINE = 10;

function editOf({ transcript, droppedCalls }: Cut, line: OutlineLine, edits: ForkEdits): RecordEdit | undefined {
  if (line.kind === 'header') return edits.header;
  const { withoutCalls, withoutThinking } = transcript.format;
  const holdsDroppedCall = (line.results ?? callsOf(line)).some((id) => droppedCalls.has(id));
  const cutCalls =
    holdsDroppedCall && withoutCalls ? (record: JsonObject) => withoutCalls(record, droppedCalls) : undefined;
  if (!edits.dropsThinking || !withoutThinking || line.kind !== 'reply') return cutCalls;
  return (record) => withoutThinking(cutCalls?.(record) ?? record);
}

function rewritten(bytes: Buffer, edit: RecordEdit | undefined, replacements: readonly Replacement[]): string {
  let text = bytes.toString().replace(/\n$/, '');
  for (const [from, to] of replacements) text = text.replace(from, () => to);
  if (edit) text = JSON.stringify(edit(parseRecord(Buffer.from(text)) ?? {}, parseRecord(bytes) ?? {}));
  return `${text}\n`;
}

/** Appends a range of one open file to another. */
export function copyRange(source: number, target: number, start: number, end: number): void {
  for (let at = start; at < end; at += CHUNK) fs.writeFileSync(target, readAt(source, at, Math.min(CHUNK, end - at)));
}

/** The last line of a transcript may lack its newline, so one is added where it is missing. */
function copyLines(source: number, target: number, start: number, end: number): void {
  copyRange(source, target, start, end);
  if (readAt(source, end - 1, 1)[0] !== NEWLINE) fs.writeFileSync(target, '\n');
}

function writeLines(cut: Cut, edits: ForkEdits, source: number, target: number): void {
  const { replacements = [] } = edits;
  // Neighbouring lines that need no edit are copied together, which is far quicker than one by one.
  let run: { start: number; end: number } | null = null;
  for (const line of cut.kept) {
    const edit = editOf(cut, line, edits);
    const isRewritten = edit !== undefined || replacements.length > 0;
    if (run && (isRewritten || line.start !== run.end)) {
      copyLines(source, target, run.start, run.end);
      run = null;
    }
    if (isRewritten)
      fs.writeFileSync(target, rewritten(readAt(source, line.start, line.end - line.start), edit, replacements));
    else if (run) run.end = line.end;
    else run = { start: line.start, end: line.end };
  }
  if (run) copyLines(source, target, run.start, run.end);
  for (const record of edits.trailer ?? []) fs.writeFileSync(target, `${JSON.stringify(record)}\n`);
}

/** The file appears whole or not at all. */
export function writeCut(cut: Cut, file: string, edits: ForkEdits = {}): void {
  makePrivateFolder(dirname(file));
  for (const sidecar of edits.sidecars ?? []) {
    makePrivateFolder(dirname(sidecar.file));
    replaceFile(sidecar.file, sidecar.text, { flush: true });
  }
  withOpen(cut.transcript.file, 'r', (source) =>
    replaceFile(file, (target) => writeLines(cut, edits, source, target), { flush: true }),
  );
}
