// What the rows of a plan's files do not say.

import { ignoredIn } from '../../../adapters/workspace/listing.ts';
import { restorePathsCommand, type TypedAt } from '../../../base/commands.ts';
import { childPath, lastName, parentPath } from '../../../base/project-paths.ts';
import { count, listPaths } from '../../../base/text.ts';
import { Timeline } from '../../../model/timeline.ts';
import type { Change } from '../../../store/changes.ts';
import { shortId } from '../../../store/ids.ts';
import { rulesFromNotes, type SnapshotView } from '../../../store/snapshot.ts';
import type { Context } from '../../core/context.ts';
import { takeSnapshot } from '../../core/take-snapshot.ts';
import { changedLockfiles } from '../../diff/lockfiles.ts';
import { isDoubtful } from '../files/databases.ts';
import type { LastVersion } from '../files/last-version.ts';
import { stateAtTarget } from '../files/returning.ts';
import type { Advice } from '../plan.ts';
import { type Subject, warning } from './subject.ts';

const MOST_NAMED = 5;

/** Ignored files stay where they are, also when the rule that hid one is taken away. It may be a secret. */
function noLongerIgnored(project: Context, now: SnapshotView, files: readonly Change[]): string[] {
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
  return ignoredIn(scanner.root)
    .filter(({ path, isFolder }) => !planned.has(path) && !rulesIn(parentPath(path)).ignores(path, isFolder))
    .map(({ path, isFolder }) => (isFolder ? `${path}/` : path));
}

/** The ignored files that an edit tool first named after the target. */
function capturedLater({ project: { store }, plan: { goal, files } }: Subject): string[] {
  if (goal?.kind !== 'return') return [];
  const target = Timeline.of(store).get(goal.target);
  const edited = new Set(store.summary().edited.map(({ path }) => path));
  return files
    .map(({ path }) => path)
    .filter((path) => edited.has(path) && stateAtTarget(store, target, path).kind === 'first-capture');
}

function doubtfulDatabases({ project: { store }, plan, towards }: Subject): string[] {
  const databases = new Set(plan.files.flatMap(({ database }) => database ?? []));
  return [...databases].filter((path) => towards && isDoubtful(store.snapshots.view(towards), path));
}

function describeLastVersion({ paths, checkpoint, atTarget }: LastVersion, at: TypedAt): string {
  const command = `\`${restorePathsCommand(at, shortId(checkpoint), paths.slice(0, MOST_NAMED))}\``;
  const named = listPaths(paths, MOST_NAMED);
  switch (atTarget) {
    case 'not-captured':
      return `That checkpoint did not capture these, so they stay deleted: ${named}. A later one has them: ${command}`;
    case 'gone':
      return `${named} was already gone at that checkpoint. The last one that has it: ${command}`;
    case 'older':
      return `This does not bring back the last version of ${named}. A later checkpoint has that: ${command}`;
  }
}

export function* aboutFiles(subject: Subject): Iterable<Advice> {
  const { project, plan, present, unknown, lastVersions } = subject;
  const { goal, files } = plan;
  if (goal?.kind !== 'return' && files.some(({ conflict }) => conflict?.kind === 'same-lines'))
    yield warning('Where both sides changed the same lines, both versions are written, between conflict markers.');

  const late = capturedLater(subject);
  if (late.length > 0) {
    const what = late.length === 1 ? late[0] : count(late.length, 'ignored file');
    yield warning(
      `That checkpoint is older than the first capture of ${what}, so the state before the agent's first edit is used.`,
    );
  }
  if (unknown.length > 0)
    yield warning(
      `These private files were not captured at that checkpoint, and stay as they are: ${listPaths(unknown, MOST_NAMED)}.`,
    );
  const doubtful = doubtfulDatabases(subject);
  if (doubtful.length > 0)
    yield warning(
      `That copy of ${listPaths(doubtful)} is doubtful: it was being written, or its log was not captured. Afterwards run \`PRAGMA integrity_check\` on it.`,
    );
  const exposed = noLongerIgnored(project, project.store.snapshots.view(present.snapshot), files);
  if (exposed.length > 0)
    yield warning(`No longer ignored afterwards, so \`git add\` would take: ${listPaths(exposed)}.`);
  const lockfiles = changedLockfiles(files);
  if (lockfiles.length > 0)
    yield warning(`Install the dependencies again afterwards, to match ${listPaths(lockfiles)}.`);
  for (const version of lastVersions) yield warning(describeLastVersion(version, plan));
}
