// `log -S`: the changes that add or remove a text.

import type { ObjectId } from '../store/object-id.ts';
import type { Store } from '../store/store.ts';
import type { Item } from '../store/trees.ts';
import { withRenames } from './renames.ts';
import type { Span } from './spans.ts';

/** As in git, moving the text within a file, or renaming the file, does not count. */
export function changesCountOf(store: Store, text: string): (span: Span, paths: readonly string[]) => boolean {
  const wanted = Buffer.from(text);
  const counts = new Map<ObjectId, number>();
  const countIn = (item: Item | null): number => {
    if (!item) return 0;
    const known = counts.get(item.id);
    if (known !== undefined) return known;
    const data = store.content(item);
    let found = 0;
    for (let at = data.indexOf(wanted); at !== -1; at = data.indexOf(wanted, at + wanted.length)) found++;
    counts.set(item.id, found);
    return found;
  };
  return ({ from, to }, paths) => {
    const [earlier, later] = [store.snapshots.view(from), store.snapshots.view(to)];
    const changes = paths
      .map((path) => ({ path, before: earlier.file(path), after: later.file(path) }))
      .filter(({ before, after }) => countIn(before) !== countIn(after));
    return withRenames(store, changes).some(({ before, after }) => countIn(before) !== countIn(after));
  };
}
