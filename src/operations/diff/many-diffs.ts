// The edits between many pairs of texts, from one run of git.

import type { Host } from '../../base/host.ts';
import type { Change } from '../../store/changes.ts';
import { storeWhole } from '../../store/pieces.ts';
import type { Store } from '../../store/store.ts';
import { storeGit } from '../../store/store-git.ts';
import { type Item, PLAIN } from '../../store/trees.ts';
import { countLines, type Edit, editsBetween, editsInPatch, type LineCounts, sumCounts } from './line-diff.ts';

export type Pair = readonly [before: Item, after: Item];

/** Up to this many pairs are compared sooner than git starts. */
const FEW_PAIRS = 4;

/** Each pair is a numbered file in two trees. */
export function editsOfEach(host: Host, store: Store, pairs: readonly Pair[], ignoresSpace: boolean): Edit[][] {
  if (pairs.length <= (ignoresSpace ? 0 : FEW_PAIRS))
    return pairs.map(([before, after]) => editsBetween(host, store, store.content(before), store.content(after)));
  const edits = pairs.map((): Edit[] => []);
  for (const item of pairs.flat()) storeWhole(store, item);
  const treeOf = (side: 0 | 1) =>
    store.trees.write(pairs.map((pair, index) => [String(index), { id: pair[side].id, mode: PLAIN }] as const));
  const flags = ['--text', '--unified=0', '--no-renames', ...(ignoresSpace ? ['--ignore-all-space'] : [])];
  const patch = storeGit(host, store, ['diff-tree', ...flags, treeOf(0), treeOf(1)]).toString('latin1');
  for (const part of `\n${patch}`.split('\ndiff --git a/').slice(1))
    edits[Number.parseInt(part, 10)] = editsInPatch(part);
  return edits;
}

/** For each change that is more than one of white space: the lines that differ in more than that. */
export function countsIgnoringSpace(host: Host, store: Store, changes: readonly Change[]): Map<Change, LineCounts> {
  const counts = new Map(changes.map((change) => [change, countLines(host, store, change)]));
  const texts = changes.flatMap((change) => {
    const { before, after } = change;
    return before && after && !counts.get(change)?.binary ? [{ change, pair: [before, after] as const }] : [];
  });
  const edits = editsOfEach(
    host,
    store,
    texts.map(({ pair }) => pair),
    true,
  );
  for (const [index, { change, pair }] of texts.entries()) {
    const own = edits[index] ?? [];
    if (own.length === 0 && pair[0].mode === pair[1].mode) counts.delete(change);
    else counts.set(change, sumCounts(own));
  }
  return counts;
}
