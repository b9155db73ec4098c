// Which files must not be shared. A snapshot's tree can hold a file that has been ignored since, or one that git
// ignores and `.rewindignore` includes again. Both count as ignored here.

import { repositoryAt, trackedButIgnored } from '../../adapters/git/repository.ts';
import { parentPath } from '../../base/project-paths.ts';
import { type Change, isIgnoredChange } from '../../store/changes.ts';
import type { Snapshot } from '../../store/snapshot.ts';
import { presentFiles } from '../capture/present-files.ts';
import type { Context } from '../context.ts';

export function ignoredNow({ host, store }: Context, present: Snapshot): (path: string) => boolean {
  const { rulesIn } = store.snapshots.view(present).extra;
  const repository = repositoryAt(store.project);
  const tracked = new Set((repository && trackedButIgnored(host, repository)) || []);
  return (path) => {
    const rules = rulesIn(parentPath(path));
    return rules.ignores(path, false, tracked.has(path)) || (!tracked.has(path) && rules.gitIgnores(path));
  };
}

/** Tells the changes whose content must not leave this machine: those to files that were ignored then, or are now. */
export function withheldChanges(project: Context): (change: Change) => boolean {
  const isIgnored = ignoredNow(project, presentFiles(project, 'reading').snapshot);
  return (change) => isIgnoredChange(change) || isIgnored(change.path);
}
