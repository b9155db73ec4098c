import fs from 'node:fs';
import { GitClient } from '../../adapters/git/git-client.ts';
import { UserGit } from '../../adapters/git/user-git.ts';
import { nameOf, pathIn, readFolder } from '../../adapters/workspace/read-file.ts';
import { FileWriter } from '../../adapters/workspace/write-files.ts';
import { Refusal } from '../../base/errors.ts';
import { listFolder } from '../../base/files.ts';
import { repositoryAt } from '../../base/git-folders.ts';
import { childPath } from '../../base/project-paths.ts';
import { listPaths } from '../../base/text.ts';
import { differences } from '../../store/changes.ts';
import type { Checkpoint } from '../../store/entries.ts';
import { liveAgents } from '../../store/live-agents.ts';
import type { SnapshotView } from '../../store/snapshot.ts';
import { USUAL_FOLDER_MODE } from '../../store/trees.ts';
import { checkpointOfNow } from '../capture/save.ts';
import type { Context } from '../core/context.ts';
import { appendEntries, transact } from '../core/transaction.ts';
import { recordVirtual, virtualUpTo } from '../core/virtual-checkpoints.ts';
import { stopRecorder } from '../recorder/control.ts';
import { presentFiles } from '../recorder/present-files.ts';
import { existingWorktree, removableWorktree } from './known-worktrees.ts';
import { openBeside, presentOfWorktree } from './siblings.ts';

/** Whatever is in a folder that would be missed. A private file is not, if the project has the same. */
function uncaptured(root: string, view: SnapshotView, project: SnapshotView, folder = ''): string[] {
  const entries = readFolder(pathIn(root, folder));
  if (!Array.isArray(entries)) return [folder];
  return entries.flatMap((entry) => {
    const path = childPath(folder, nameOf(entry));
    if (entry.isDirectory())
      return view.anyFolder(path) === null ? [`${path}/`] : uncaptured(root, view, project, path);
    const item = view.file(path);
    const isHeld = item && (!item.ignored || item.isNamed || item.id === project.file(path)?.id);
    return path === '.git' || isHeld ? [] : [path];
  });
}

async function checkRemovable({ host, store }: Context, own: SnapshotView, project: SnapshotView): Promise<void> {
  const left = uncaptured(store.project, own, project);
  if (left.length > 0)
    throw new Refusal(
      'would-lose-work',
      `These are ignored or not captured, and not in the project, so nothing was deleted: ${listPaths(left)}.`,
      'Move or delete them yourself, then try again.',
    );
  if (liveAgents(store).length > 0)
    throw new Refusal('in-use', 'An agent is running in that worktree.', 'Quit it, then try again.');
  const git = new UserGit(host, store.project);
  if (!repositoryAt(store.project)) return;
  const onlyStaged = git.ask('status', '--porcelain')?.match(/^[MARCT][MDT] .*/gm);
  if (onlyStaged)
    throw new Refusal(
      'would-lose-work',
      `These are staged in git in a version that no checkpoint holds: ${listPaths(onlyStaged.map((line) => line.slice(3)))}.`,
      'Commit or unstage them, then try again.',
    );
  if (!(await new GitClient(host, store.project).isOnAnyRef('HEAD'))) {
    throw new Refusal(
      'would-lose-work',
      'That worktree has git commits that are on no branch.',
      'Run `git branch NAME` in it, then try again.',
    );
  }
}

/** It is recorded there, with the private files, and here as a checkpoint from elsewhere. */
async function lastStateOf(project: Context, name: string): Promise<Checkpoint> {
  await checkpointOfNow(openBeside(project, existingWorktree(project.store, name).path));
  const last = await presentOfWorktree(project, name, 'merge');
  await transact(project, (transaction) => recordVirtual(transaction, virtualUpTo(project.store, last.id)));
  return last;
}

/** Returns the checkpoint of its last state, if its files were deleted. Its own timeline stays. */
export async function removeWorktree(
  project: Context,
  name: string,
  deletesFiles: boolean,
): Promise<Checkpoint | null> {
  const { host, store } = project;
  const worktree = removableWorktree(store, name);
  const last = deletesFiles ? await lastStateOf(project, name) : null;
  if (last) {
    const child = openBeside(project, worktree.path);
    const own = store.snapshots.view(child.store.summary().head ?? last);
    await checkRemovable(child, own, store.snapshots.view(presentFiles(project, 'reading').snapshot));
    await stopRecorder(host, worktree.path);
    const { files, folders } = differences(store, own, store.snapshots.view(store.snapshots.empty()));
    const writer = new FileWriter(
      child.store,
      files,
      folders.map((path) => ({ path, before: USUAL_FOLDER_MODE, after: null })),
    );
    writer.secure();
    child.store.objects.flush();
    await writer.write();
    const left = listFolder(worktree.path).filter((entry) => entry !== '.git');
    if (left.length > 0)
      throw new Refusal(
        'plan-changed',
        `These changed meanwhile, and stay: ${listPaths(left)}.`,
        'Run the command again.',
      );
    if (repositoryAt(worktree.path)) await new GitClient(host, store.project).removeWorktree(worktree.path);
    else fs.rmdirSync(worktree.path);
  }
  await appendEntries(project, [{ type: 'worktree', ...worktree, path: null }]);
  return last;
}
