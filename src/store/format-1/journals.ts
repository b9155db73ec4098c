// Reads the journals of a migration's stores as one, and writes a new journal for each repository. The clock is all that
// tells the order between two journals of format 1.

import fs from 'node:fs';
import { join } from 'node:path';
import { Refusal } from '../../base/errors.ts';
import { flushPath } from '../../base/files.ts';
import { linesForward } from '../../base/lines.ts';
import { completionOf, isLocal } from '../checkpoint-facts.ts';
import type { LocalCheckpoint } from '../entries.ts';
import type { ConversationId } from '../ids.ts';
import { LOST } from '../journal.ts';
import { decodeEntry, encodeEntry, isSealed, isTipLine, placeOfLine, withNewline, withPlace } from '../journal-line.ts';
import { placeFolder, placesIn } from '../places.ts';
import { Converter } from './convert.ts';

/** A store as it is now, and the one that it goes into. */
export interface Source {
  readonly folder: string;
  readonly into: string;
  /** What its first place is called there. */
  readonly id: string;
}

interface Line {
  readonly source: Source;
  readonly bytes: Buffer;
  readonly entry: ReturnType<typeof decodeEntry>;
  /** A line that has no time of its own stays just after the one before it. */
  readonly time: string;
}

export const journalFile = (store: string): string => join(store, 'journal.jsonl');

const draftFile = (store: string): string => join(store, 'journal.next');

const isLocalCheckpoint = (entry: Line['entry']): entry is LocalCheckpoint =>
  entry !== null && entry !== 'unknown' && entry.type === 'checkpoint' && isLocal(entry);

/** A session that only its plugin can give is kept in the store, so its path changes with the place's folder. */
export function withNewFolder(text: string, { folder, into, id }: Source): string {
  const quoted = (path: string) => JSON.stringify(`${path}/local/`).slice(0, -1);
  return id ? text.replaceAll(quoted(folder), quoted(placeFolder(into, id))) : text;
}

export class JournalsDraft {
  readonly converter = new Converter();
  readonly #sources: readonly Source[];
  readonly #read = new Map<Source, number>();
  /** By store: its new lines that are not in its file yet, and how many it has had in all. */
  readonly #drafts = new Map<string, { lines: (string | Buffer)[]; total: number; damaged: number }>();
  /** By conversation and store: how many of its tips that store has. */
  readonly #tipsWritten = new Map<ConversationId, Map<string, number>>();

  constructor(sources: readonly Source[]) {
    this.#sources = sources;
    for (const { into } of sources) {
      this.#drafts.set(into, { lines: [], total: 0, damaged: 0 });
      fs.writeFileSync(draftFile(into), '', { mode: 0o600 });
    }
  }

  /** Converts what has been added since the last call. Only the last call, under the locks, takes a line with no end. */
  catchUp(isLast: boolean): void {
    const readers = this.#sources.map((source) => this.#linesOf(source, isLast));
    const heads = readers.map((reader) => reader.next().value);
    const projects = new Map<string, string>();
    for (const { folder } of this.#sources)
      for (const { id, project } of placesIn(folder)) projects.set(`${folder} ${id}`, project);
    for (;;) {
      const index = heads.reduce((best, line, at) => (line && line.time < (heads[best]?.time ?? '~') ? at : best), 0);
      const line = heads[index];
      if (!line) break;
      this.#convert(line, projects.get(`${line.source.folder} ${placeOfLine(line.bytes)}`));
      heads[index] = readers[index]?.next().value;
    }
    for (const store of this.#drafts.keys()) this.#write(store);
  }

  /** Reads each new journal back, and then puts them in place. */
  putInPlace(): void {
    for (const [store, { total, damaged }] of this.#drafts) {
      flushPath(draftFile(store));
      let sound = 0;
      for (const { bytes } of linesForward(draftFile(store))) if (isSealed(bytes)) sound++;
      if (sound < total - damaged)
        throw new Refusal('damaged', `${draftFile(store)} does not read back whole, so the store was not migrated.`);
    }
    for (const store of this.#drafts.keys()) {
      fs.renameSync(draftFile(store), journalFile(store));
      flushPath(store);
    }
  }

  *#linesOf(source: Source, isLast: boolean): Generator<Line, undefined> {
    const file = journalFile(source.folder);
    if (!fs.existsSync(file)) fs.writeFileSync(file, `${LOST}\n`, { mode: 0o600 });
    let time = '';
    for (const { bytes, end, complete } of linesForward(file, this.#read.get(source))) {
      const entry = decodeEntry(bytes);
      if (!complete && (!isLast || !entry)) return;
      this.#read.set(source, end);
      if (isLocalCheckpoint(entry)) time = entry.time;
      if (!isTipLine(bytes)) yield { source, bytes, entry, time };
    }
  }

  /** Without a project, the line is left from an attempt that was cut short, and its own store still has it. */
  #convert({ source, bytes, entry }: Line, project: string | undefined): void {
    const place = placeOfLine(bytes) || source.id;
    if (entry === null) return this.#add(source.into, withNewline(bytes), true);
    if (project === undefined) return;
    if (!isLocalCheckpoint(entry)) return this.#add(source.into, withPlace(bytes, place));

    const moved =
      source.id && bytes.includes('/local/') ? JSON.parse(withNewFolder(JSON.stringify(entry), source)) : entry;
    const checkpoint = this.converter.convert(moved, project);
    this.#add(source.into, encodeEntry(checkpoint, place));
    if (checkpoint.conversation) this.#addTips(checkpoint.conversation, source.into);
    // An undo or a switch may have moved other conversations.
    const completes = completionOf(checkpoint);
    for (const other of completes ? this.#tipsWritten.keys() : []) this.#addTips(other);
  }

  /** Every store that a conversation has worked in gets all its tips. */
  #addTips(conversation: ConversationId, arrivesIn?: string): void {
    const tips = this.converter.conversations.get(conversation)?.tips ?? [];
    const written = this.#tipsWritten.get(conversation) ?? new Map<string, number>();
    this.#tipsWritten.set(conversation, written);
    if (arrivesIn && !written.has(arrivesIn)) written.set(arrivesIn, 0);
    for (const [store, count] of written) {
      for (const tip of tips.slice(count)) this.#add(store, encodeEntry(tip));
      written.set(store, tips.length);
    }
  }

  #add(store: string, line: string | Buffer, isDamaged = false): void {
    const draft = this.#drafts.get(store);
    if (!draft) return;
    draft.lines.push(line);
    draft.total++;
    if (isDamaged) draft.damaged++;
    if (draft.lines.length >= 1000) this.#write(store);
  }

  #write(store: string): void {
    const lines = this.#drafts.get(store)?.lines.splice(0) ?? [];
    fs.appendFileSync(draftFile(store), Buffer.concat(lines.map((line) => Buffer.from(line))));
  }
}
