// Ignored files stay where they are. When an operation takes away the rule that hid one, it starts to be captured, and
// can then be published and synced. It may be a secret, so the plan says so.

import { ignoredIn } from '../../../adapters/workspace/listing.ts';
import { childPath, lastName, parentPath } from '../../../base/project-paths.ts';
import type { Change } from '../../../store/changes.ts';
import { rulesFromNotes, type SnapshotView } from '../../../store/snapshot.ts';
import type { Context } from '../../core/context.ts';
import { takeSnapshot } from '../../core/take-snapshot.ts';
import type { PlanNote } from '../codes.ts';

export function noLongerIgnoredNotes(project: Context, now: SnapshotView, files: readonly Change[]): PlanNote[] {
  if (!files.some(({ path }) => /^\.(git|rewind)ignore$/.test(lastName(path)))) return [];
  const { store, scanner } = project;
  // Only a scan of our own lists what is ignored.
  takeSnapshot(project);
  const planned = new Map(files.map(({ path, after }) => [path, after]));
  const textAfter = (path: string, present: string | undefined): string | undefined => {
    const item = planned.get(path);
    if (item === undefined) return present;
    return item ? store.objects.read(item.id).toString() : undefined;
  };
  const rulesIn = rulesFromNotes((folder) => {
    const { excludes, gitignore, rewindignore } = now.extra.notes.get(folder) ?? {};
    return {
      excludes,
      gitignore: textAfter(childPath(folder, '.gitignore'), gitignore),
      rewindignore: textAfter(childPath(folder, '.rewindignore'), rewindignore),
    };
  });
  const uncovered = ignoredIn(scanner.root)
    .filter(({ path, isFolder }) => !planned.has(path) && !rulesIn(parentPath(path)).ignores(path, isFolder))
    .map(({ path, isFolder }) => (isFolder ? `${path}/` : path));
  return uncovered.length === 0 ? [] : [{ kind: 'no-longer-ignored', paths: uncovered }];
}
