import fs from 'node:fs';
import { crc32 } from 'node:zlib';
import { isMissing } from '../base/errors.ts';
import { flushPath, readAt, withOpen } from '../base/files.ts';
import { type FileLine, linesBackward, linesContaining, linesForward } from '../base/lines.ts';
import type { Checkpoint, Entry, TurnEnding } from './entries.ts';
import { isLocal } from './entries.ts';
import type { CheckpointId } from './ids.ts';
import { isCheckpointId } from './ids.ts';
import { isObjectId } from './object-id.ts';

export interface Located<T> {
  readonly entry: T;
  readonly start: number;
  readonly end: number;
}

/** Each line is a JSON object whose last field is the CRC-32 of all that comes before that field. */
const seal = (body: string | Buffer): string => `,"sum":"${crc32(body).toString(16).padStart(8, '0')}"}`;
const SEAL_LENGTH = seal('').length;
const CHECKPOINT_START = '{"type":"checkpoint","id":"';

export const LOST = 'The journal was missing, and starts again here.';

export function encodeEntry(entry: Entry): string {
  // The type and the id come first, so that a search for an id need not parse the line.
  const lead = entry.type === 'checkpoint' ? { type: entry.type, id: entry.id } : { type: entry.type };
  const body = JSON.stringify({ ...lead, ...entry }).slice(0, -1);
  return `${body}${seal(body)}\n`;
}

/** The first release told how a turn ended only in its description. */
const ENDINGS_BY_DESCRIPTION: ReadonlyMap<string, TurnEnding> = new Map([
  ['Turn interrupted', 'interrupted'],
  ['Turn ended by an API error', 'failed'],
]);

/**
 * Null unless the checkpoint has the fields that readers rely on for its trigger. The others are not checked, because a
 * line with a correct checksum was written by this program.
 */
function checkedCheckpoint(checkpoint: Checkpoint): Checkpoint | null {
  const { id, tree, extra, description } = checkpoint;
  if (!isCheckpointId(id) || !isObjectId(tree) || !isObjectId(extra) || typeof description !== 'string') return null;
  if (!isLocal(checkpoint)) return checkpoint;
  switch (checkpoint.trigger) {
    case 'pre-tool':
    case 'post-tool':
      return checkpoint.tool ? checkpoint : null;
    case 'safety':
      return checkpoint.begins ? checkpoint : null;
    case 'restore':
      return checkpoint.completes ? checkpoint : null;
    case 'stop':
      return { ...checkpoint, ending: checkpoint.ending ?? ENDINGS_BY_DESCRIPTION.get(description) ?? 'done' };
    default:
      return checkpoint;
  }
}

/** Null for a damaged line, and `unknown` for a sound one of a kind that a later version wrote. */
export function decodeEntry(line: Buffer): Entry | 'unknown' | null {
  const bytes = line[line.length - 1] === 13 ? line.subarray(0, -1) : line;
  const split = bytes.length - SEAL_LENGTH;
  if (split <= 0 || bytes.toString('latin1', split) !== seal(bytes.subarray(0, split))) return null;
  try {
    const entry = JSON.parse(`${bytes.toString('utf8', 0, split)}}`) as Entry;
    if (entry.type === 'pin' || entry.type === 'branch-deleted' || entry.type === 'worktree')
      return typeof entry.name === 'string' ? entry : null;
    if (entry.type === 'archive') return isObjectId(entry.tree) ? entry : null;
    if (entry.type === 'published' || entry.type === 'waiting') return entry;
    return entry.type === 'checkpoint' ? checkedCheckpoint(entry) : 'unknown';
  } catch {
    return null;
  }
}

function* wholeLines(lines: Iterable<FileLine>): Generator<FileLine> {
  try {
    for (const line of lines) if (line.complete) yield line;
  } catch (error) {
    if (!isMissing(error)) throw error;
  }
}

function* checkpointsIn(lines: Iterable<FileLine>): Generator<Located<Checkpoint>> {
  for (const { bytes, start, end } of wholeLines(lines)) {
    const entry = decodeEntry(bytes);
    if (entry && entry !== 'unknown' && entry.type === 'checkpoint') yield { entry, start, end };
  }
}

/** The append-only record of a project's timeline. Readers take no lock: they pass over a line that is not whole. */
export class Journal {
  readonly file: string;

  constructor(file: string) {
    this.file = file;
  }

  lines(from = 0): Generator<FileLine> {
    return wholeLines(linesForward(this.file, from));
  }

  /** Every line with its ending, for `rewriteJournal`. One whose checkpoint gets no replacement keeps its bytes. */
  *linesWith(replacementOf: (checkpoint: Checkpoint) => Checkpoint | undefined): Generator<string | Buffer> {
    for (const { bytes } of this.lines()) {
      const entry = decodeEntry(bytes);
      const replacement = entry && entry !== 'unknown' && entry.type === 'checkpoint' && replacementOf(entry);
      yield replacement ? encodeEntry(replacement) : Buffer.concat([bytes, Buffer.from('\n')]);
    }
  }

  /** The entries of every known kind from an offset on, oldest first. */
  *entries(from = 0): Generator<Located<Entry>> {
    for (const { bytes, start, end } of this.lines(from)) {
      const entry = decodeEntry(bytes);
      if (entry && entry !== 'unknown') yield { entry, start, end };
    }
  }

  /** Checkpoints from an offset on, oldest first. */
  oldestFirst(from = 0): Generator<Located<Checkpoint>> {
    return checkpointsIn(linesForward(this.file, from));
  }

  /** Checkpoints before an offset, newest first. The cost follows how many are taken, not how many there are. */
  newestFirst(until = Infinity): Generator<Located<Checkpoint>> {
    return checkpointsIn(linesBackward(this.file, until));
  }

  /** The checkpoints whose id passes a test, newest first, parsing no others. */
  *withId(test: (id: string) => boolean, until = Infinity): Generator<Located<Checkpoint>> {
    for (const line of wholeLines(linesBackward(this.file, until))) {
      const id = line.bytes.toString('latin1', CHECKPOINT_START.length, CHECKPOINT_START.length + 26);
      if (!test(id)) continue;
      for (const found of checkpointsIn([line])) if (found.entry.id === id) yield found;
    }
  }

  /** The entries of one kind, newest first, parsing no others. */
  *ofType<Type extends Entry['type']>(type: Type): Generator<Extract<Entry, { type: Type }>> {
    const start = `{"type":"${type}"`;
    for (const { bytes } of wholeLines(linesBackward(this.file))) {
      const entry = bytes.toString('latin1', 0, start.length) === start && decodeEntry(bytes);
      if (entry && entry !== 'unknown') yield entry as Extract<Entry, { type: Type }>;
    }
  }

  /** The checkpoints that have a field or a list item with this very text, oldest first, parsing few others. */
  mentioning(text: string): Generator<Located<Checkpoint>> {
    return checkpointsIn(linesContaining(this.file, Buffer.from(JSON.stringify(text))));
  }

  find(id: CheckpointId, until = Infinity): Located<Checkpoint> | null {
    for (const found of this.withId((candidate) => candidate === id, until)) return found;
    return null;
  }

  /** Only for the holder of the store's lock. */
  append(entry: Entry): void {
    this.noteIfLost();
    withOpen(this.file, 'a+', (fd) => {
      this.#mendTail(fd);
      fs.writeFileSync(fd, encodeEntry(entry));
    });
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
