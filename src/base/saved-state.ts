// Small JSON files of our own, whose loss does no harm. Another version may have written one, or a crash may have cut
// it short, so each is checked against its schema as it is read.

import { dirname } from 'node:path';
import * as z from 'zod/mini';
import { makePrivateFolder, readIfFile, replaceFile } from './files.ts';

// Every hook builds the schemas of what it reads, and each part of one takes time. So the plainest parts are shared.
export const TEXT = z.string();
export const NUMBER = z.number();
export const FLAG = z.boolean();

/** Null when the text is not JSON, or not of that shape. */
export function parseChecked<T>(json: Buffer | string, schema: z.ZodMiniType<T>): T | null {
  let value: unknown;
  try {
    value = JSON.parse(json.toString());
  } catch {
    return null;
  }
  const result = schema.safeParse(value);
  return result.success ? result.data : null;
}

function readIfReadable(path: string): Buffer | null {
  try {
    return readIfFile(path);
  } catch {
    return null;
  }
}

/** Null when the file is missing, unreadable or not of that shape. */
export function readState<T>(path: string, schema: z.ZodMiniType<T>): T | null {
  const bytes = readIfReadable(path);
  return bytes && parseChecked(bytes, schema);
}

export function writeState(path: string, value: unknown): void {
  makePrivateFolder(dirname(path));
  replaceFile(path, JSON.stringify(value));
}
