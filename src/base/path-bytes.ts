// File names are bytes, and need not be UTF-8. A byte that is not becomes the lone surrogate U+DC00 + byte, which no
// real text contains. Names then stay ordinary strings, survive JSON, and turn back into exactly the same bytes.
import { isUtf8 } from 'node:buffer';

export function decodePath(bytes: Buffer): string {
  if (isUtf8(bytes)) return bytes.toString();
  let text = '';
  for (let at = 0; at < bytes.length; ) {
    const start = at;
    const length = [1, 2, 3, 4].find((count) => isUtf8(bytes.subarray(start, start + count)));
    text += length ? bytes.toString('utf8', at, at + length) : String.fromCharCode(0xdc00 + bytes.readUInt8(at));
    at += length ?? 1;
  }
  return text;
}

export function encodePath(path: string): Buffer {
  if (path.isWellFormed()) return Buffer.from(path);
  const pieces = [...path].map((character) =>
    character.isWellFormed() ? Buffer.from(character) : Buffer.of(character.charCodeAt(0) & 0xff),
  );
  return Buffer.concat(pieces);
}

/** The form of a path that Node's file functions take. */
export const systemPath = (path: string): string | Buffer => (path.isWellFormed() ? path : encodePath(path));
