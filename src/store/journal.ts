import fs from 'node:fs';
import { isMissing } from '../base/errors.ts';
import { flushPath, readAt, withOpen } from '../base/files.ts';
import { type FileLine, linesBackward, linesContaining, linesForward } from '../base/lines.ts';
import { isLocal, promptOf } from './checkpoint-facts.ts';
import type { Checkpoint, Entry, ForeignCheckpoint, TipEntry, TurnElsewhere } from './entries.ts';
import type { CheckpointId } from './ids.ts';
import { isCheckpointId } from './ids.ts';
import { decodeEntry, encodeEntry, idOfLine, isTipLine, placeOfLine, startsWith, withNewline } from './journal-line.ts';

export interface Located<T> {
  readonly entry: T;
  readonly start: number;
  readonly end: number;
}

export const LOST = 'The journal was missing, and starts again here.';

function* wholeLines(lines: Iterable<FileLine>): Generator<FileLine> {
  try {
    for (const line of lines) if (line.complete) yield line;
  } catch (error) {
    if (!isMissing(error)) throw error;
  }
}

function* tipsIn(lines: Iterable<FileLine>): Generator<Located<TipEntry>> {
  for (const { bytes, start, end } of wholeLines(lines)) {
    const entry = isTipLine(bytes) && decodeEntry(bytes);
    if (entry && entry !== 'unknown' && entry.type === 'tip') yield { entry, start, end };
  }
}

/** What a journal needs to know of the place that reads it. */
export interface Reader {
  readonly place: string;
  /** No line of the place lies before this offset. */
  start(): number;
  /** The checkpoint at which a turn began in another place. */
  promptOf(turn: TurnElsewhere): Checkpoint | undefined;
}

/**
 * The append-only record of a repository's timeline, as one of its places sees it: its own lines, and every
 * conversation's tips. Readers take no lock: they pass over a line that is not whole.
 */
export class Journal {
  readonly file: string;
  /** Checkpoints from elsewhere that a reference has named. They are recorded only if something comes to rely on them. */
  readonly virtual = new Map<CheckpointId, ForeignCheckpoint>();
  readonly #reader: Reader;

  constructor(file: string, reader: Reader) {
    this.file = file;
    this.#reader = reader;
  }

  /** The lines of all places. */
  lines(from = 0): Generator<FileLine> {
    return wholeLines(linesForward(this.file, from));
  }

  isOwn(line: Buffer): boolean {
    return placeOfLine(line) === this.#reader.place;
  }

  encode(entry: Entry): string {
    return encodeEntry(entry, entry.type === 'tip' ? '' : this.#reader.place);
  }

  /** Every line with its ending, for `rewriteJournal`. One whose checkpoint gets no replacement keeps its bytes. */
  *linesWith(replacementOf: (checkpoint: Checkpoint) => Checkpoint | undefined): Generator<string | Buffer> {
    for (const { bytes } of this.lines()) {
      const checkpoint = this.#checkpointIn(bytes);
      const replacement = checkpoint && replacementOf(checkpoint);
      yield replacement ? this.encode(replacement) : withNewline(bytes);
    }
  }

  /** The place's entries of every known kind from an offset on, oldest first. */
  *entries(from = 0): Generator<Located<Entry>> {
    for (const { bytes, start, end } of this.#forward(from)) {
      const entry = this.#entryIn(bytes);
      if (entry) yield { entry, start, end };
    }
  }

  /** Checkpoints from an offset on, oldest first. */
  oldestFirst(from = 0): Generator<Located<Checkpoint>> {
    return this.#checkpointsIn(this.#forward(from));
  }

  /** Checkpoints before an offset, newest first. The cost follows how many are taken, not how many there are. */
  newestFirst(until = Infinity): Generator<Located<Checkpoint>> {
    return this.#checkpointsIn(this.#backward(until));
  }

  /** The checkpoints whose id passes a test, newest first, parsing no others. */
  *withId(test: (id: string) => boolean, until = Infinity): Generator<Located<Checkpoint>> {
    for (const entry of this.virtual.values()) if (test(entry.id)) yield { entry, start: Infinity, end: Infinity };
    for (const line of this.#backward(until)) {
      const id = idOfLine(line.bytes);
      if (!test(id)) continue;
      for (const found of this.#checkpointsIn([line])) if (found.entry.id === id) yield found;
    }
  }

  /** The checkpoints of all places, newest first, without parsing any. */
  *everyId(): Generator<{ readonly id: CheckpointId; readonly place: string }> {
    for (const { bytes } of wholeLines(linesBackward(this.file))) {
      const id = idOfLine(bytes);
      if (isCheckpointId(id)) yield { id, place: placeOfLine(bytes) };
    }
  }

  /** The place's entries of one kind, newest first, parsing no others. */
  *ofType<Type extends Entry['type']>(type: Type): Generator<Extract<Entry, { type: Type }>> {
    for (const { bytes } of this.#backward(Infinity)) {
      const entry = startsWith(bytes, `{"type":"${type}"`) && this.#entryIn(bytes);
      if (entry) yield entry as Extract<Entry, { type: Type }>;
    }
  }

  tipsNewestFirst(until = Infinity): Generator<Located<TipEntry>> {
    return tipsIn(linesBackward(this.file, until));
  }

  tipsOldestFirst(from = 0): Generator<Located<TipEntry>> {
    return tipsIn(linesForward(this.file, from));
  }

  /** The checkpoints that have a field or a list item with this very text, oldest first, parsing few others. */
  mentioning(text: string): Generator<Located<Checkpoint>> {
    return this.#checkpointsIn(wholeLines(linesContaining(this.file, Buffer.from(JSON.stringify(text)))));
  }

  /** The same for all places, each with its place. A turn that began elsewhere lacks its prompt here. */
  *mentioningInAll(text: string): Generator<Located<Checkpoint> & { readonly place: string }> {
    for (const { bytes, start, end } of wholeLines(linesContaining(this.file, Buffer.from(JSON.stringify(text))))) {
      const entry = decodeEntry(bytes);
      if (entry && entry !== 'unknown' && entry.type === 'checkpoint')
        yield { entry, start, end, place: placeOfLine(bytes) };
    }
  }

  find(id: CheckpointId, until = Infinity): Located<Checkpoint> | null {
    for (const found of this.withId((candidate) => candidate === id, until)) return found;
    return null;
  }

  /** Writes the entries in one piece. Only for the holder of the journal's lock. */
  append(entries: readonly Entry[]): void {
    this.noteIfLost();
    withOpen(this.file, 'a+', (fd) => {
      this.#mendTail(fd);
      fs.writeFileSync(fd, entries.map((entry) => this.encode(entry)).join(''));
    });
    for (const entry of entries) if (entry.type === 'checkpoint') this.virtual.delete(entry.id);
  }

  #forward(from: number): Generator<FileLine> {
    return this.lines(Math.max(from, this.#reader.start()));
  }

  *#backward(until: number): Generator<FileLine> {
    const first = this.#reader.start();
    for (const line of wholeLines(linesBackward(this.file, until))) {
      if (line.start < first) return;
      yield line;
    }
  }

  #entryIn(line: Buffer): Entry | null {
    const entry = this.isOwn(line) && !isTipLine(line) ? decodeEntry(line) : null;
    if (entry === null || entry === 'unknown') return null;
    if (entry.type !== 'checkpoint' || !isLocal(entry) || entry.trigger !== 'prompt' || !entry.joins) return entry;
    const original = this.#reader.promptOf(entry.joins);
    return original ? { ...entry, prompt: promptOf(original), description: original.description } : entry;
  }

  #checkpointIn(line: Buffer): Checkpoint | null {
    const entry = this.#entryIn(line);
    return entry?.type === 'checkpoint' ? entry : null;
  }

  *#checkpointsIn(lines: Iterable<FileLine>): Generator<Located<Checkpoint>> {
    for (const { bytes, start, end } of lines) {
      const entry = this.#checkpointIn(bytes);
      if (entry) yield { entry, start, end };
    }
  }

  /**
   * If the journal has been deleted, starts a new one with a line that counts as damaged. Clean-up deletes nothing
   * while there is such a line, so the objects that the lost journal named are kept.
   */
  noteIfLost(): void {
    if (!fs.existsSync(this.file)) fs.appendFileSync(this.file, `${LOST}\n`, { mode: 0o600 });
  }

  flush(): void {
    flushPath(this.file);
  }

  /** A last line with no newline is what a writer left when it died. It is finished if it is sound, or else cut off. */
  #mendTail(fd: number): void {
    const { size } = fs.fstatSync(fd);
    if (size === 0 || readAt(fd, size - 1, 1)[0] === 10) return;
    const [torn] = linesBackward(this.file);
    if (torn && decodeEntry(torn.bytes)) fs.writeFileSync(fd, '\n');
    else fs.ftruncateSync(fd, torn?.start ?? 0);
  }
}
