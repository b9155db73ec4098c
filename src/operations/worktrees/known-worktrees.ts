// A project's worktrees by name: those that were made here, and every other one that git has linked to its repository.

import fs from 'node:fs';
import { basename } from 'node:path';
import { Refusal } from '../../base/errors.ts';
import { listFolder, resolveLinks } from '../../base/files.ts';
import { isWithin } from '../../base/project-paths.ts';
import { take } from '../../base/sequences.ts';
import { shellWord } from '../../base/text.ts';
import { Timeline } from '../../model/timeline.ts';
import { type KnownWorktree, knownWorktrees } from '../../model/worktrees.ts';
import { presentPath } from '../../store/find-place.ts';
import type { CheckpointId, ConversationId } from '../../store/ids.ts';
import { whyNotProject } from '../../store/locations.ts';
import type { Store } from '../../store/store.ts';
import type { Context } from '../core/context.ts';
import { checkPlainName } from '../rewind/branches.ts';

function findWorktree(store: Store, name: string): KnownWorktree {
  const found = knownWorktrees(store).find((worktree) => worktree.name === name);
  if (!found)
    throw new Refusal('not-found', `There is no worktree "${name}".`, 'Run `rewind-tui worktree list` to see them.');
  return found;
}

export function existingWorktree(store: Store, name: string): KnownWorktree {
  const found = findWorktree(store, name);
  if (fs.existsSync(found.path)) return found;
  throw new Refusal('not-found', `The folder ${found.path} is gone.`, `Run \`rewind-tui worktree remove ${name}\`.`);
}

/** Refuses a worktree that another tool made, since that tool may be using it in ways that cannot be seen from here. */
export function removableWorktree(store: Store, name: string): KnownWorktree & { readonly from: CheckpointId } {
  const { path, from } = findWorktree(store, name);
  if (from) return { name, path, from };
  throw new Refusal(
    'unsupported',
    `The worktree "${name}" was not made by rewind-tui.`,
    `Run \`git worktree remove ${shellWord(path)}\`.`,
  );
}

function whyNotFree(store: Store, path: string): string | null {
  if (isWithin(path, store.project)) return 'inside the project';
  const isTaken = fs.existsSync(path) && (!fs.statSync(path).isDirectory() || listFolder(path).length > 0);
  return isTaken ? 'not empty' : null;
}

/** Checks the name and the place of a new worktree. */
export function worktreePath({ host, store }: Context, name: string, chosen?: string): string {
  checkPlainName(name, 'worktree');
  if (knownWorktrees(store).some((known) => known.name === name))
    throw new Refusal('already-exists', `There is a worktree "${name}" already.`, 'Choose another name.');
  const path = resolveLinks(chosen ?? `${store.project}-${name}`);
  const reason = whyNotProject(host, path) ?? whyNotFree(store, path);
  if (reason) throw new Refusal('invalid', `${path} is ${reason}.`, 'Choose another folder with --path.');
  return path;
}

export function nameOfWorktree(store: Store, project: string): string {
  return knownWorktrees(store).find(({ path }) => path === project)?.name ?? basename(project);
}

const TIPS_READ = 200;

/** The worktrees in which some other conversation has had a prompt since this one's last. */
export function promptedLater(store: Store, conversation: ConversationId | undefined): KnownWorktree[] {
  const worktrees = knownWorktrees(store).filter(({ path }) => fs.existsSync(path));
  const later = new Set<string>();
  for (const entry of worktrees.length > 0 ? take(Timeline.of(store).tips(), TIPS_READ) : []) {
    if (entry.opens && entry.conversation === conversation) break;
    if (entry.opens) later.add(presentPath(store.host, entry.opens.project));
  }
  return worktrees.filter(({ path }) => later.has(path));
}
