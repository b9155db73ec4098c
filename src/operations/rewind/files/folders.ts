// Plans which folders are created, deleted or given other permissions, once the files have been planned.

import { brokenAncestor, pathIn, statPath } from '../../../adapters/workspace/read-file.ts';
import type { FolderChange } from '../../../adapters/workspace/write-files.ts';
import { ancestors, childPath, isSelected } from '../../../base/project-paths.ts';
import type { PlannedFile } from '../plan.ts';
import { keepsFiles } from './blockage.ts';
import type { PlanningInputs } from './inputs.ts';
import { isExcepted, isIncluded } from './inputs.ts';

/**
 * Whether a folder changes for its own sake. If not, it changes only along with the files in it. That is the rule for most
 * ignored folders, because their files may be left as they are.
 */
function changesByItself(inputs: PlanningInputs, { path, before, after }: FolderChange): boolean {
  const { strategy, selection, now, target } = inputs;
  if (after === null) return now.folder(path) !== null || strategy.isReversal || isIncluded(selection, path);
  // A tool writes its cache's `.gitignore` only as it makes the folder, so an empty one would stay unignored.
  if (before === null && target.private.omission(childPath(path, '.gitignore'))?.reason === 'regenerable') return false;
  if (before !== null || target.folder(path) !== null) return true;
  return !now.whyAbsent(path, true) && !target.private.holdsFileIn(path);
}

/** `differing` has the folders that differ between the present and the target. */
export function planFolders(
  inputs: PlanningInputs,
  differing: readonly string[],
  files: readonly PlannedFile[],
): FolderChange[] {
  const { root, strategy, selection, now, target } = inputs;
  const written = new Set(files.filter(({ after }) => after).map(({ path }) => path));
  const deleted = new Set(files.filter(({ after }) => !after).map(({ path }) => path));
  const aboveWritten = new Set([...written].flatMap((path) => ancestors(path)));
  const touched = new Set(files.flatMap(({ path }) => [path, ...ancestors(path)]));

  const isReplacedByFile = (path: string) => [path, ...ancestors(path)].some((part) => written.has(part));
  const isWanted = (change: FolderChange) => {
    const { path, before, after } = change;
    const isTaken = isSelected(path, selection.paths) && (strategy.takesFolder(path) || isIncluded(selection, path));
    if (isTaken && changesByItself(inputs, change)) return true;
    return touched.has(path) && (before === null || after === null);
  };
  const canDelete = (path: string) =>
    !target.whyAbsent(path, true) && !aboveWritten.has(path) && !keepsFiles(root, path, deleted);
  const canCreate = (path: string) =>
    deleted.has(path) || !statPath(pathIn(root, path)) || brokenAncestor(root, path) !== undefined;

  return differing
    .map((path) => ({ path, before: now.anyFolder(path), after: target.anyFolder(path) }))
    .filter((change) => {
      const { path, before, after } = change;
      if (isExcepted(selection, path) || inputs.isInWorktree(path)) return false;
      if (after === null) return isReplacedByFile(path) || (isWanted(change) && canDelete(path));
      return isWanted(change) && (before !== null || canCreate(path));
    });
}
