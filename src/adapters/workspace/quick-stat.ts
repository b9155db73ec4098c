// A scan calls `lstat` on every file, nearly always to find it unchanged. Most of what Node charges for that is building
// a `Stats` object with four dates. Its inner binding returns the bare numbers, at less than half the cost. That is no
// public interface, so it is used only if it agrees with `lstatSync` here and now.
import fs from 'node:fs';
import type { FileFacts } from './listing.ts';

type RawLstat = (path: string, bigint: false, request: undefined, throwIfMissing: false) => Float64Array | undefined;

function factsOf(raw: Float64Array | undefined): FileFacts | undefined {
  if (!raw) return undefined;
  const at = (index: number) => raw[index] as number;
  return {
    mode: at(1),
    nlink: at(2),
    ino: at(7),
    size: at(8),
    mtimeMs: at(12) * 1e3 + at(13) / 1e6,
    ctimeMs: at(14) * 1e3 + at(15) / 1e6,
  };
}

function findRawLstat(): RawLstat | null {
  const wasQuiet = process.noDeprecation;
  try {
    process.noDeprecation = true;
    const { lstat } = (process as unknown as { binding(name: 'fs'): { lstat: RawLstat } }).binding('fs');
    const [facts, stats] = [factsOf(lstat(process.execPath, false, undefined, false)), fs.lstatSync(process.execPath)];
    return facts && Object.entries(facts).every(([field, value]) => stats[field as keyof FileFacts] === value)
      ? lstat
      : null;
  } catch {
    return null;
  } finally {
    process.noDeprecation = wasQuiet;
  }
}

let rawLstat: RawLstat | null | undefined;

/** Undefined for any failure, or where the quick way is not to be had: then ask in the ordinary way. */
export function quickStat(path: string | Buffer): FileFacts | undefined {
  if (rawLstat === undefined) rawLstat = findRawLstat();
  try {
    return rawLstat && typeof path === 'string' ? factsOf(rawLstat(path, false, undefined, false)) : undefined;
  } catch {
    return undefined;
  }
}
