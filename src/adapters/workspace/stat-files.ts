import { systemPath } from '../../base/path-bytes.ts';
import { childPath } from '../../base/project-paths.ts';
import type { FileStamp } from '../../store/private-files.ts';
import {
  clearRecord,
  copyRecord,
  type Listing,
  RECORD_SIZE,
  recordMatches,
  splitNames,
  storedSize,
} from './listing.ts';
import { type FileFacts, isCapturable, statPath, whyUncapturable } from './read-file.ts';

export interface Files {
  readonly records: Buffer;
  readonly skipped: [string, string][];
  readonly unread: { name: string; index: number; facts: FileFacts }[];
  /** Of the skipped ones, by name. */
  readonly stamps?: ReadonlyMap<string, FileStamp>;
  readonly unreadBytes: number;
  readonly count: number;
  readonly bytes: number;
  readonly linked: boolean;
}

/**
 * Compares a folder's files with their records from the last scan, and lists those that have to be read. `joined` is
 * their names, joined by `/`. If nothing has changed, the records that it returns are the previous buffer itself. With
 * `changed`, file events have said that the others are as their records have them.
 */
export function statFiles(
  { project, largestFile }: { project: string; largestFile: number | ((name: string) => number) },
  folder: string,
  joined: string,
  previous: Pick<Listing, 'names' | 'records'> | undefined,
  changed?: ReadonlySet<string>,
): Files {
  const names = splitNames(joined);
  const inPlace = previous?.names === joined ? previous.records : undefined;
  const moved = new Map(inPlace ? [] : splitNames(previous?.names ?? '').map((name, index) => [name, index]));
  let records = inPlace ?? Buffer.alloc(names.length * RECORD_SIZE);
  const known = previous && new DataView(previous.records.buffer, previous.records.byteOffset, previous.records.length);
  const skipped: Files['skipped'] = [];
  const unread: Files['unread'] = [];
  const stamps = new Map<string, FileStamp>();
  let count = 0;
  let bytes = 0;
  let unreadBytes = 0;
  let linked = false;
  const prefix = `${project}/${childPath(folder, '')}`;
  for (let index = 0; index < names.length; index++) {
    const name = names[index] as string;
    const before = previous && (inPlace ? index : moved.get(name));
    const size = known && before !== undefined && changed?.has(name) === false ? storedSize(known, before) : null;
    if (previous && before !== undefined && size !== null) {
      count++;
      bytes += size;
      if (!inPlace) copyRecord(previous.records, before, records, index);
      continue;
    }

    const facts = statPath(systemPath(prefix + name));
    const isKnown = typeof facts === 'object' && facts !== null;
    const largest = typeof largestFile === 'number' ? largestFile : largestFile(name);
    if (isKnown && facts.size <= largest && isCapturable(facts.mode)) {
      count++;
      bytes += facts.size;
      linked ||= facts.nlink > 1;
      if (known && before !== undefined && recordMatches(known, before, facts)) {
        if (!inPlace) copyRecord(previous.records, before, records, index);
        continue;
      }
      const { mode, nlink, ino, size, mtimeMs, ctimeMs } = facts;
      unread.push({ name, index, facts: { mode, nlink, ino, size, mtimeMs, ctimeMs } });
      unreadBytes += facts.size;
    } else if (isKnown) {
      skipped.push([name, whyUncapturable(facts, largest) ?? '']);
      if (facts.isFile()) stamps.set(name, { size: facts.size, modified: facts.mtimeMs });
    } else if (facts !== null) skipped.push([name, facts]);
    // The previous listing stays as it was, in case this scan fails.
    if (records === inPlace) records = Buffer.from(records);
    clearRecord(records, index);
  }
  return { records, skipped, stamps, unread, unreadBytes, count, bytes, linked };
}
