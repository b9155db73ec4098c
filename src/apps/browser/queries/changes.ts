// Reads what changed, and remembers it under the sources' keys.

import { BoundedCache } from '../../../base/bounded-cache.ts';
import { isSelected } from '../../../base/project-paths.ts';
import {
  type Change,
  type ChangedFile,
  type ContentDiff,
  generatedLast,
  type LineCounts,
  type Omitted,
  type Project,
  sumCounts,
} from '../../../operations/index.ts';
import type { DiffReader } from '../documents/diff-document.ts';
import type { ChangeSource } from '../documents/spec.ts';

export interface Stats extends LineCounts {
  readonly files: number;
  readonly vanished?: readonly Omitted[];
}

export interface OutlineFile {
  readonly path: string;
  readonly status: 'A' | 'M' | 'D' | 'R';
  readonly counts: LineCounts | undefined;
}

/** Past this many files, their lines are left uncounted. */
export const FILES_COUNTED = 200;

function statusOf({ before, after, from }: ChangedFile): OutlineFile['status'] {
  if (!before || !after) return after ? 'A' : 'D';
  return from === undefined ? 'M' : 'R';
}

export class ChangeReader implements DiffReader {
  readonly #project: () => Project;
  readonly #files = new BoundedCache<string, ChangedFile[]>(2000, (files) => files.length + 10);
  readonly #counts = new BoundedCache<string, LineCounts>(2000);

  constructor(project: () => Project) {
    this.#project = project;
  }

  changes(source: ChangeSource): Change[] {
    const paths = source.paths ?? [];
    if ('from' in source) return this.#project().diff(source.from, source.to, paths);
    if ('commit' in source) return this.#project().changesOfCommit(source.commit);
    if ('changes' in source) return source.changes.filter(({ path }) => isSelected(path, paths));
    if (source.spans.length === 0) return [];
    return this.#project()
      .changesOf(source)
      .filter(({ path }) => isSelected(path, paths));
  }

  files(source: ChangeSource): ChangedFile[] {
    return this.#files.remember(source.key, () => {
      const changes = this.changes(source);
      return changes.length === 0 ? [] : generatedLast(this.#project().withRenames(changes));
    });
  }

  vanished(source: ChangeSource): Omitted[] {
    return 'spans' in source && source.between ? this.#project().vanished(...source.between) : [];
  }

  content(change: Change): ContentDiff {
    return this.#project().content(change);
  }

  counts(change: Change): LineCounts {
    return this.#counts.remember(`${change.before?.id}:${change.after?.id}`, () => this.#project().countLines(change));
  }

  stats(source: ChangeSource): Stats {
    try {
      const files = this.files(source);
      const counts = files.length > FILES_COUNTED ? [] : files.map((file) => this.counts(file));
      return { files: files.length, vanished: this.vanished(source), ...sumCounts(counts) };
    } catch {
      // The row's preview says what is wrong.
      return { files: 0, added: 0, removed: 0 };
    }
  }

  outline(files: readonly ChangedFile[]): OutlineFile[] {
    const countsOf = (file: ChangedFile) => {
      try {
        return this.counts(file);
      } catch {
        // The file's own section says what is wrong.
        return undefined;
      }
    };
    return files.map((file, index) => ({
      path: file.path,
      status: statusOf(file),
      counts: index < FILES_COUNTED ? countsOf(file) : undefined,
    }));
  }
}
