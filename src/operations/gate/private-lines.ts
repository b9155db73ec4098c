// The lines of private files. A transcript quotes them in more ways than its calls show: as an attachment, in a notice
// that a file has changed, or as the output of any program.

import { isBinary } from '../../base/decode.ts';
import type { ObjectId } from '../../store/object-id.ts';
import type { Snapshot } from '../../store/snapshot.ts';
import type { Store } from '../../store/store.ts';

/** Shorter lines are alike by chance. */
const SHORTEST = 16;
/** A tool may cut a long line short, so only its start is looked for. */
const LONGEST = 64;
/** Also after a line break that is escaped, and anywhere in a script that has no spaces. */
const WORD_START = /(?<=^|[^a-zA-Z0-9]|\\[nt])[\p{L}\p{N}]/gu;

/** Every content that a private file has had in some snapshots, but for large files and build output. */
export function privateVersionsIn(store: Store, snapshots: readonly Snapshot[]): Set<ObjectId> {
  const versions = new Set<ObjectId>();
  let earlier = store.snapshots.view(store.snapshots.empty()).private;
  for (const snapshot of snapshots) {
    const files = store.snapshots.view(snapshot).private;
    for (const path of files.compare(earlier).files) {
      const item = files.outputFolderOf(path) === null ? files.file(path) : null;
      if (item?.ignored === 'private' && !item.pieces) versions.add(item.id);
    }
    earlier = files;
  }
  return versions;
}

export class PrivateLines {
  /** Each from its first word on. */
  readonly #lines = new Set<string>();
  /** The lengths of the lines that begin alike. */
  readonly #lengths = new Map<string, Set<number>>();

  constructor(store: Store, versions: Iterable<ObjectId>) {
    for (const id of versions) {
      const data = store.objects.tryRead(id);
      if (data && !isBinary(data)) for (const line of data.toString().split('\n')) this.#add(line);
    }
  }

  #add(whole: string): void {
    const line = whole
      .replace(/^[^\p{L}\p{N}]+/u, '')
      .slice(0, LONGEST)
      .trimEnd();
    if (line.length < SHORTEST) return;
    const start = line.slice(0, SHORTEST);
    this.#lines.add(line);
    this.#lengths.set(start, (this.#lengths.get(start) ?? new Set<number>()).add(line.length));
  }

  foundIn(text: string): string[] {
    if (this.#lines.size === 0) return [];
    const found: string[] = [];
    for (const { index } of text.matchAll(WORD_START)) {
      for (const length of this.#lengths.get(text.slice(index, index + SHORTEST)) ?? []) {
        const line = text.slice(index, index + length);
        if (this.#lines.has(line)) found.push(line);
      }
    }
    return found;
  }
}
