// Changes as a patch in git's format, by default without the content of ignored files.

import { isUtf8 } from 'node:buffer';
import { decodeVersions, isBinary } from '../../base/decode.ts';
import type { Host } from '../../base/host.ts';
import { printable } from '../../base/text.ts';
import { type Change, isIgnoredChange } from '../../store/changes.ts';
import { storeWhole } from '../../store/pieces.ts';
import type { Store } from '../../store/store.ts';
import { storeGit } from '../../store/store-git.ts';
import type { Item } from '../../store/trees.ts';
import { contentsOf } from './line-diff.ts';

export interface PatchForm {
  /** One for `git apply` has binary files too. In one for people, names are not escaped, and each hidden file has a line. */
  readonly isFor: 'git' | 'people';
  readonly ignoresSpace?: boolean;
}

/** Git would print the bytes of another encoding as they are, or call the file binary. */
function inUtf8(store: Store, change: Change): Change {
  const contents = contentsOf(store, change);
  if (contents.every((data) => isUtf8(data) && !isBinary(data))) return change;
  const [old, current] = decodeVersions(...contents) ?? [];
  // If only the encoding has changed, that is left for git to say.
  if (old === undefined || current === undefined || old === current) return change;
  const itemWith = (item: Item | null, text: string) =>
    item && { mode: item.mode, id: store.objects.write('blob', Buffer.from(text)) };
  return { path: change.path, before: itemWith(change.before, old), after: itemWith(change.after, current) };
}

function gitPatch(host: Host, store: Store, exact: readonly Change[], { isFor, ignoresSpace }: PatchForm): Buffer {
  if (exact.length === 0) return Buffer.alloc(0);
  const changes = isFor === 'git' ? exact : exact.map((change) => inUtf8(store, change));
  for (const item of changes.flatMap(({ before, after }) => [before, after])) if (item) storeWhole(store, item);
  const treeOf = (side: 'before' | 'after') =>
    store.trees.build(changes.flatMap(({ path, [side]: item }) => (item ? [[path, item] as const] : [])));
  const form = isFor === 'git' ? ['diff-tree', '--binary'] : ['-c', 'core.quotePath=false', 'diff-tree'];
  if (ignoresSpace) form.push('--ignore-all-space');
  return storeGit(host, store, [...form, '--patch', '-r', '--find-renames', treeOf('before'), treeOf('after')]);
}

function hiddenLine({ path, before, after }: Change): string {
  const addedOrDeleted = after ? 'was added' : 'was deleted';
  const verb = before && after ? 'changed' : addedOrDeleted;
  const kind = (after ?? before)?.ignored === 'large' ? 'large' : 'private';
  return `The ${kind} file ${printable(path)} ${verb}. Its content is not shown.\n`;
}

export function patchOf(
  host: Host,
  store: Store,
  changes: readonly Change[],
  form: PatchForm,
  isHidden: (change: Change) => boolean = isIgnoredChange,
): Buffer {
  const patch = gitPatch(
    host,
    store,
    changes.filter((change) => !isHidden(change)),
    form,
  );
  return form.isFor === 'git'
    ? patch
    : Buffer.concat([Buffer.from(changes.filter(isHidden).map(hiddenLine).join('')), patch]);
}
