// Cuts a transcript at a place, leaving one that its agent accepts.

import fs from 'node:fs';
import { dirname } from 'node:path';
import { makePrivateFolder, readAt, replaceFile, withOpen } from '../../base/files.ts';
import type { ForkEdits, JsonObject } from './adapter.ts';
import { messageLines, type Place } from './anchors.ts';
import { objectOf, objectsOf } from './payload.ts';
import { type OutlineLine, parseRecord, type Transcript } from './transcript.ts';

export interface Cut {
  readonly transcript: Transcript;
  readonly kept: readonly OutlineLine[];
  /** Calls that are dropped. A kept line that holds one, or its result, beside others is written without it. */
  readonly droppedCalls: ReadonlySet<string>;
  /** Nothing that anyone said is left. */
  readonly isEmpty: boolean;
}

const callsOf = (line: OutlineLine): string[] => line.calls?.map(({ id }) => id) ?? [];

/** The model's last message on the way to `last`, if that is in the same turn. */
function finalReply(transcript: Transcript, last: OutlineLine | undefined): OutlineLine | undefined {
  let line = last;
  while (line && (line.kind === 'results' || line.kind === 'other')) line = transcript.previous(line);
  return line?.kind === 'reply' ? line : undefined;
}

/** Moves the end so that every call before it has its result, and names the calls that have to go. */
function closeCalls(transcript: Transcript, place: Place): { end: number; droppedCalls: Set<string> } {
  const end = place.last?.index ?? -1;
  if (transcript.format.cutsBetweenTurnsOnly) return { end, droppedCalls: new Set() };
  const message = place.calls?.message ?? finalReply(transcript, place.last);
  const lines = message ? messageLines(transcript, message) : [];
  const calls = lines.flatMap(callsOf);
  const resultOf = (id: string) =>
    transcript.firstAfter(lines[0]?.index ?? 0, ({ results }) => !!results?.includes(id));
  const stays = (id: string) => {
    const result = resultOf(id);
    return result && (place.calls ? place.calls.made.has(id) : result.index <= end);
  };
  const firstDropped = calls.findIndex((id) => !stays(id));
  if (!lines[0] || (firstDropped === -1 && !place.calls)) return { end, droppedCalls: new Set() };
  const staying = firstDropped === -1 ? calls : calls.slice(0, firstDropped);
  const ends = staying.map((id) => resultOf(id)?.index ?? -1);
  return {
    end: staying.length > 0 ? Math.max(...ends) : (transcript.previous(lines[0])?.index ?? -1),
    droppedCalls: new Set(calls.slice(staying.length)),
  };
}

/** An agent that is resumed between a compaction's boundary and its summary has lost its whole history. */
function outsideCompaction(transcript: Transcript, end: number): number {
  const latest = transcript.lastMessage(end, ({ kind }) => kind !== 'other');
  return latest?.kind === 'boundary' ? (transcript.previous(latest)?.index ?? -1) : end;
}

export function cutAt(transcript: Transcript, place: Place): Cut {
  const { end: closed, droppedCalls } = closeCalls(transcript, place);
  const prefix = transcript.lines.slice(0, outsideCompaction(transcript, closed) + 1);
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
  const isEmpty = !kept.some(({ kind }) => kind === 'prompt' || kind === 'reply' || kind === 'summary');
  return { transcript, droppedCalls, isEmpty, kept: isEmpty ? headerOf(transcript) : kept };
}

const headerOf = ({ lines }: Transcript): OutlineLine[] => lines.slice(0, 1).filter(({ kind }) => kind === 'header');

function withoutCalls(record: JsonObject, dropped: ReadonlySet<string>): JsonObject {
  const message = objectOf(record.message);
  const content = objectsOf(message.content).filter((block) => !dropped.has(String(block.id ?? block.tool_use_id)));
  return { ...record, message: { ...message, content } };
}

/** Replaces a text wherever it stands in a JSON string, unless it is only the start of a longer name. */
export function replacing(from: string, to: string): readonly [RegExp, string] {
  const inJson = (text: string) => JSON.stringify(text).slice(1, -1);
  return [new RegExp(`${inJson(from).replace(/[^\w]/g, '\\$&')}(?![\\w-]|\\.\\w)`, 'g'), inJson(to)];
}

const CHUNK = 1024 * 1024;

/** Writes the kept lines, byte for byte but for the edits named, as a file that appears whole or not at all. */
export function writeCut({ transcript, kept, droppedCalls }: Cut, file: string, edits: ForkEdits = {}): void {
  const { replacements = [] } = edits;
  const editOf = (line: OutlineLine) => {
    if (line.kind === 'header') return edits.header;
    const isShared = (line.results ?? callsOf(line)).some((id) => droppedCalls.has(id));
    return isShared ? (record: JsonObject) => withoutCalls(record, droppedCalls) : undefined;
  };
  const write = (source: number, target: number): void => {
    let [from, to] = [0, 0];
    const copyRun = (): void => {
      for (; from < to; from += CHUNK) fs.writeFileSync(target, readAt(source, from, Math.min(CHUNK, to - from)));
      if (to > 0 && readAt(source, to - 1, 1)[0] !== 10) fs.writeFileSync(target, '\n');
      [from, to] = [0, 0];
    };
    for (const line of kept) {
      const edit = editOf(line);
      const isRewritten = edit || replacements.length > 0;
      if (isRewritten || line.start !== to) copyRun();
      if (isRewritten) {
        const bytes = readAt(source, line.start, line.end - line.start);
        const text = edit ? JSON.stringify(edit(parseRecord(bytes) ?? {})) : bytes.toString().replace(/\n$/, '');
        fs.writeFileSync(
          target,
          `${replacements.reduce((result, [old, now]) => result.replace(old, () => now), text)}\n`,
        );
      } else [from, to] = [to === 0 ? line.start : from, line.end];
    }
    copyRun();
    if (edits.trailer) fs.writeFileSync(target, `${JSON.stringify(edits.trailer)}\n`);
  };
  makePrivateFolder(dirname(file));
  for (const sidecar of edits.sidecars ?? []) replaceFile(sidecar.file, sidecar.text, { flush: true });
  withOpen(transcript.file, 'r', (source) => replaceFile(file, (target) => write(source, target), { flush: true }));
}
