import type { Host } from '../../base/host.ts';
import { printable } from '../../base/text.ts';
import { type Change, isIgnoredChange } from '../../store/changes.ts';
import { storeWhole } from '../../store/pieces.ts';
import type { Store } from '../../store/store.ts';
import { storeGit } from '../../store/store-git.ts';

function gitPatch(host: Host, store: Store, changes: readonly Change[], binary: boolean): Buffer {
  if (changes.length === 0) return Buffer.alloc(0);
  for (const item of changes.flatMap(({ before, after }) => [before, after])) if (item) storeWhole(store, item);
  const treeOf = (side: 'before' | 'after') =>
    store.trees.build(changes.flatMap(({ path, [side]: item }) => (item ? [[path, item] as const] : [])));
  const form = binary ? ['diff-tree', '--binary'] : ['-c', 'core.quotePath=false', 'diff-tree'];
  return storeGit(host, store, [...form, '--patch', '-r', '--find-renames', treeOf('before'), treeOf('after')]);
}

function hiddenLine({ path, before, after }: Change): string {
  const addedOrDeleted = after ? 'was added' : 'was deleted';
  const verb = before && after ? 'changed' : addedOrDeleted;
  return `The private file ${printable(path)} ${verb}. Its content is not shown.\n`;
}

/**
 * The changes as a patch that `git apply` takes. For people to read, `binary` is off, names are not escaped, and each
 * hidden file has a line.
 */
export function patchOf(
  host: Host,
  store: Store,
  changes: readonly Change[],
  binary: boolean,
  isHidden: (change: Change) => boolean = isIgnoredChange,
): Buffer {
  const patch = gitPatch(
    host,
    store,
    changes.filter((change) => !isHidden(change)),
    binary,
  );
  return binary ? patch : Buffer.concat([Buffer.from(changes.filter(isHidden).map(hiddenLine).join('')), patch]);
}
