// Bytes as text, in whatever encoding they were saved.

import { isUtf8 } from 'node:buffer';
import { detect } from 'chardet';

const SAMPLE = 16 * 1024;
/** Most files with a NUL are no text at all, so less time is spent on them. */
const WIDE_SAMPLE = 512;

/** Git's test. It is true of UTF-16 too, whose lines cannot be taken apart as bytes. */
export const isBinary = (data: Buffer): boolean => data.subarray(0, 8000).includes(0);

function encodingOf(data: Buffer): string {
  if (isBinary(data)) return detect(data.subarray(0, WIDE_SAMPLE)) ?? '';
  return isUtf8(data) ? 'UTF-8' : (detect(data.subarray(0, SAMPLE)) ?? '');
}

/** Null for bytes that are not text. */
export function decodeText(data: Buffer, encoding = encodingOf(data)): string | null {
  if (isBinary(data) && !encoding.startsWith('UTF-16')) return null;
  try {
    const text = new TextDecoder(encoding, { ignoreBOM: encoding === 'UTF-8' }).decode(data);
    return isBinary(data) && /[^\P{Cc}\s]/u.test(text) ? null : text;
  } catch {
    // Node does not know that encoding.
    return null;
  }
}

/** Two versions of a file. If neither is Unicode they are read alike, so that only what has changed differs. */
export function decodeVersions(old: Buffer, current: Buffer): [string, string] | null {
  const areLegacy = [old, current].every((data) => !isUtf8(data) && !isBinary(data));
  const shared = areLegacy
    ? encodingOf(Buffer.concat([old.subarray(0, SAMPLE / 2), current.subarray(0, SAMPLE / 2)]))
    : undefined;
  const [before, after] = [decodeText(old, shared), decodeText(current, shared)];
  return before === null || after === null ? null : [before, after];
}
