// A checkpoint as a second working folder, in the same store.

import fs from 'node:fs';
import { basename, join } from 'node:path';
import { GitClient } from '../../adapters/git/git-client.ts';
import { UserGit } from '../../adapters/git/user-git.ts';
import { brokenAncestor, pathIn, statPath } from '../../adapters/workspace/read-file.ts';
import type { Progress } from '../../adapters/workspace/reading-pace.ts';
import { Refusal } from '../../base/errors.ts';
import { repositoryAt } from '../../base/git-folders.ts';
import { decodePath } from '../../base/path-bytes.ts';
import { latestArchive } from '../../store/archives.ts';
import { promptOf } from '../../store/checkpoint-facts.ts';
import type { Checkpoint } from '../../store/entries.ts';
import { knownAgents } from '../../store/live-agents.ts';
import { readResumeNote, saveResumeNote } from '../../store/resume-note.ts';
import { storeGit } from '../../store/store-git.ts';
import { latestSession } from '../agents/present-conversation.ts';
import { saveCheckpoint } from '../capture/save.ts';
import type { Context } from '../core/context.ts';
import { appendEntries, transact } from '../core/transaction.ts';
import { addVirtual, recordVirtual, virtualUpTo } from '../core/virtual-checkpoints.ts';
import { presentFiles } from '../recorder/present-files.ts';
import { execute } from '../rewind/execute.ts';
import type { Outcome } from '../rewind/plan.ts';
import { planOperation } from '../rewind/planner.ts';
import { openBeside, seenFrom } from './siblings.ts';

/** The commit that was checked out at a checkpoint, or failing that the present one. */
async function commitToStartAt(client: GitClient, { git }: Checkpoint): Promise<string | undefined> {
  const recorded = git?.commit ? await client.commitOf(git.commit) : undefined;
  return recorded ?? client.commitOf('HEAD');
}

/** In a repository that has commits, the folder becomes one of git's worktrees too. */
async function makeFolder({ host, store }: Context, path: string, from: Checkpoint): Promise<void> {
  const client = new GitClient(host, store.project);
  const commit = repositoryAt(store.project) && (await commitToStartAt(client, from));
  // It may have been moved rather than deleted, so git's record of it is not ours to drop.
  if (commit && (await client.worktrees()).some((worktree) => worktree.path === path))
    throw new Refusal(
      'already-exists',
      `git still lists a worktree at ${path}.`,
      'If that was deleted, run `git worktree prune`. Or choose another folder with --path.',
    );
  fs.mkdirSync(path, { recursive: true });
  if (!commit) return;
  await client.addWorktree(path, commit);
  new UserGit(host, path).run(['read-tree', commit]);
}

/** Copies the ignored files and folders that `.worktreeinclude` names, in the patterns of `.gitignore`. */
function copyIncluded(project: Context, path: string): void {
  const { host, store } = project;
  const list = join(store.project, '.worktreeinclude');
  if (!fs.existsSync(list)) return;
  const args = [
    `--work-tree=${store.project}`,
    '-C',
    store.project,
    'ls-files',
    '-z',
    '--others',
    '--ignored',
    `--exclude-from=${list}`,
  ];
  const now = presentFiles(project, 'reading').snapshot;
  const view = store.snapshots.view(now);
  const isBlocked = (name: string) => {
    const broken = brokenAncestor(path, name);
    return broken !== undefined && statPath(pathIn(path, broken)) !== null;
  };
  for (const name of decodePath(storeGit(host, store, args)).split('\0')) {
    // A name that ends in a slash is another repository.
    if (name === '' || name.endsWith('/') || store.trees.fileAt(now.tree, name) || !view.ignores(name)) continue;
    if (statPath(pathIn(path, name)) || isBlocked(name)) continue;
    fs.cpSync(join(store.project, name), join(path, name), { verbatimSymlinks: true });
  }
}

/** Makes a worktree of the checkpoint `chosen`, or without one of the files as they are now. */
export async function addWorktree(
  project: Context,
  name: string,
  path: string,
  chosen: Checkpoint | undefined,
  onProgress?: (progress: Progress) => void,
): Promise<Outcome> {
  const { store } = project;
  const from = chosen ?? (await saveCheckpoint(project, { message: `Before making the worktree ${name}` }));
  await makeFolder(project, path, from);
  const child = openBeside(project, path);
  await transact(project, (transaction) => {
    recordVirtual(transaction, virtualUpTo(store, from.id));
    transaction.appendFlushed([{ type: 'worktree', name, path, from: from.id }]);
  });
  // A save has no place in a conversation whose agent has quit.
  const { anchor, conversation } = chosen || from.anchor ? from : (latestSession(project.host, store) ?? from);
  const archive = anchor && latestArchive(store, anchor.session);
  if (archive) await appendEntries(child, [archive]);
  const canFork = anchor && [...project.transcripts.sourcesFor(anchor)].some(({ reader }) => reader.momentAt(anchor));
  const fork = canFork ? { anchor, conversation, prompt: promptOf(from) } : {};
  const { id } = addVirtual(child.store, {
    ...seenFrom(store, from, basename(store.project)),
    ...fork,
    git: undefined,
  });
  const outcome = await execute(child, planOperation(child, { kind: 'fill', target: id, worktree: name }), onProgress);
  copyIncluded(project, path);
  const note = readResumeNote(child.store);
  const agent = knownAgents(store).findLast((known) => known.agent === anchor?.agent);
  if (note)
    saveResumeNote(child.store, {
      ...note,
      argv: agent?.argv ?? [],
      hasLostFlags: agent?.hasLostFlags,
      waiting: false,
    });
  return outcome;
}
