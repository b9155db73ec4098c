import type { Host } from '../../base/host.ts';
import type { Change } from '../../store/changes.ts';
import type { Store } from '../../store/store.ts';
import { storeGit } from '../../store/store-git.ts';

/** The changes as a patch that `git apply` takes. For people to read, `binary` is off, and names are not escaped. */
export function patchOf(host: Host, store: Store, changes: readonly Change[], binary: boolean): Buffer {
  if (changes.length === 0) return Buffer.alloc(0);
  const treeOf = (side: 'before' | 'after') =>
    store.trees.build(changes.flatMap(({ path, [side]: item }) => (item ? [[path, item] as const] : [])));
  const form = binary ? ['diff-tree', '--binary'] : ['-c', 'core.quotePath=false', 'diff-tree'];
  return storeGit(host, store, [...form, '--patch', '-r', '--find-renames', treeOf('before'), treeOf('after')]);
}
