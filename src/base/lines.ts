import fs from 'node:fs';
import { readAt } from './files.ts';

/** One line of a file, without its newline. `end` is the offset of the next line. */
export interface FileLine {
  readonly bytes: Buffer;
  readonly start: number;
  readonly end: number;
  /** False for a last line with no newline, which may be half written. */
  readonly complete: boolean;
}

const NEWLINE = 10;
const FIRST_CHUNK = 16 * 1024;
const LARGEST_CHUNK = 1024 * 1024;

const joined = (parts: Buffer[]): Buffer => (parts.length === 1 && parts[0] ? parts[0] : Buffer.concat(parts));

function openForLines(path: string): number {
  return fs.openSync(path, fs.constants.O_RDONLY | fs.constants.O_NONBLOCK);
}

/** Streams lines from `from` on. A line longer than `longest` comes back with no bytes, so memory stays bounded. */
export function* linesForward(path: string, from = 0, longest = 128 * 1024 * 1024): Generator<FileLine> {
  const fd = openForLines(path);
  try {
    const size = fs.fstatSync(fd).size;
    let parts: Buffer[] = [];
    let start = from;
    let position = from;
    for (let length = FIRST_CHUNK; position < size; length = Math.min(length * 2, LARGEST_CHUNK)) {
      const chunk = readAt(fd, position, Math.min(length, size - position));
      if (chunk.length === 0) break;
      let cursor = 0;
      for (let at = chunk.indexOf(NEWLINE); at !== -1; at = chunk.indexOf(NEWLINE, cursor)) {
        const end = position + at + 1;
        parts.push(chunk.subarray(cursor, at));
        yield { bytes: joined(end - start > longest ? [] : parts), start, end, complete: true };
        parts = [];
        start = end;
        cursor = at + 1;
      }
      position += chunk.length;
      if (position - start > longest) parts = [];
      else if (cursor < chunk.length) parts.push(chunk.subarray(cursor));
    }
    if (start < position) yield { bytes: joined(parts), start, end: position, complete: false };
  } finally {
    fs.closeSync(fd);
  }
}

/** Streams the lines that end at or before `until`, last first, reading at most `budget` bytes. */
export function* linesBackward(path: string, until = Infinity, budget = Infinity): Generator<FileLine> {
  const fd = openForLines(path);
  try {
    const top = Math.min(until, fs.fstatSync(fd).size);
    if (top === 0) return;
    let complete = readAt(fd, top - 1, 1)[0] === NEWLINE;
    let end = top;
    let position = complete ? top - 1 : top;
    let parts: Buffer[] = [];
    for (let length = FIRST_CHUNK; position > 0; length = Math.min(length * 2, LARGEST_CHUNK)) {
      if (top - position > budget) return;
      const base = Math.max(0, position - length);
      let chunk = readAt(fd, base, position - base);
      for (let at = chunk.lastIndexOf(NEWLINE); at !== -1; at = chunk.lastIndexOf(NEWLINE)) {
        const start = base + at + 1;
        yield { bytes: joined([chunk.subarray(at + 1), ...parts]), start, end, complete };
        parts = [];
        end = start;
        complete = true;
        chunk = chunk.subarray(0, at);
      }
      parts.unshift(chunk);
      position = base;
    }
    yield { bytes: joined(parts), start: 0, end, complete };
  } finally {
    fs.closeSync(fd);
  }
}

/** Streams the whole lines that hold some bytes. It looks for those and not for newlines, which is far quicker. */
export function* linesContaining(path: string, wanted: Buffer): Generator<FileLine> {
  const fd = openForLines(path);
  try {
    let buffer = Buffer.allocUnsafe(LARGEST_CHUNK);
    for (let position = 0; ; ) {
      const length = fs.readSync(fd, buffer, 0, buffer.length, position);
      const chunk = buffer.subarray(0, buffer.subarray(0, length).lastIndexOf(NEWLINE) + 1);
      if (chunk.length === 0 && length < buffer.length) return;
      if (chunk.length === 0) buffer = Buffer.allocUnsafe(2 * length);
      for (let at = chunk.indexOf(wanted); at !== -1; at = chunk.indexOf(wanted, at)) {
        const start = chunk.lastIndexOf(NEWLINE, at) + 1;
        at = chunk.indexOf(NEWLINE, at);
        const bytes = Buffer.from(chunk.subarray(start, at));
        yield { bytes, start: position + start, end: position + at + 1, complete: true };
      }
      position += chunk.length;
    }
  } finally {
    fs.closeSync(fd);
  }
}
