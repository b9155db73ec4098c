// The other projects that a step is about to change, as far as its input tells. They need a checkpoint before it too.

import { basename, dirname, relative, resolve } from 'node:path';
import picomatch from 'picomatch';
import type { HookEvent } from '../../adapters/agents/events.ts';
import { calledIn } from '../../adapters/agents/events.ts';
import {
  insideLinkedWorktree,
  isLinkedWorktree,
  linkedWorktreesOf,
} from '../../adapters/workspace/linked-worktrees.ts';
import { resolveLinks } from '../../base/files.ts';
import type { Host } from '../../base/host.ts';
import { isWithin, toProjectPath } from '../../base/project-paths.ts';
import { onlyChecks } from '../../model/checks.ts';
import { filesWrittenBy } from '../../model/written-files.ts';
import { findProject } from '../../store/locations.ts';

/** Whether a folder is part of a project. A nested repository is, and a linked worktree is not. */
export function holds(root: string, folder: string): boolean {
  const path = toProjectPath(root, folder);
  return path !== null && !insideLinkedWorktree(root)(path);
}

const WORDS_LOOKED_AT = 200;

/** The folder of `cd DIR`, `pushd DIR`, `git -C DIR` and the like. */
const FOLDER_ENTERED = /(?:^|[\s;&|(])(?:cd|pushd|-C)\s+(?:"([^"]+)"|'([^']+)'|([^\s;&|)"']+))/g;
const HOME_AT_START = /^(~|\$HOME|\$\{HOME\})(?=\/|$)/;

export const pathInCommand = ({ home }: Host, here: string, path: string): string =>
  resolveLinks(
    resolve(
      here,
      path.replace(HOME_AT_START, () => home),
    ),
  );

export function foldersEntered(command: string): string[] {
  return Array.from(command.matchAll(FOLDER_ENTERED), ([, double, single, bare]) => double ?? single ?? bare ?? '');
}

/** Whether a command has a word that is a folder, or a path in it. */
function mentions(command: string, folder: string): boolean {
  const literal = folder.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');
  return new RegExp(`(?:^|[\\s"'=<>])(?:\\./)?${literal}(?:$|[/\\s"';&|)])`).test(command);
}

const wordsOf = (command: string): string[] =>
  command.split(/[\s"'<>|;&()=]+/).filter((word) => word !== '' && !word.startsWith('-'));

const REMOVAL = /\b(worktree\s+remove|rm(?=\s+-))\b([^;&|\n]*)/g;

/**
 * A worktree's last state must be recorded before it goes, also when a pattern or a variable stands for it. Only the
 * removal's own words count: a step claims all that changes in a worktree that it reaches.
 */
function mayRemove(host: Host, command: string, here: string, worktree: string): boolean {
  return Array.from(command.matchAll(REMOVAL)).some(([, program, rest = '']) => {
    const words = wordsOf(rest).map((word) => word.replace(HOME_AT_START, () => host.home));
    const isUnknown = /\bxargs\b/.test(command) || words.some((word) => /[$`]/.test(word));
    if ((program !== 'rm' && isUnknown) || words.includes(basename(worktree))) return true;
    const entered = foldersEntered(command);
    const folders = [here, ...entered.map((folder) => pathInCommand(host, here, folder))];
    // `for each in trees/*; do rm -rf "$each"; done` has its pattern elsewhere.
    const elsewhere = isUnknown ? wordsOf(command).filter((word) => !entered.includes(word)) : [];
    const patterns = folders.flatMap((folder) => [...words, ...elsewhere].map((word) => resolve(folder, word)));
    return picomatch.isMatch(worktree, [...patterns, ...patterns.map((each) => `${each}/**`)], { dot: true });
  });
}

function names({ home }: Host, here: string, command: string, folder: string): boolean {
  const fromHome = ['~', '$HOME', `$\{HOME}`].map((name) => `${name}/${relative(home, folder)}`);
  return [folder, relative(here, folder), ...fromHome].some((spelling) => mentions(command, spelling));
}

function worktreesReached(host: Host, root: string, here: string, command: string): string[] {
  const isReached = (path: string) => names(host, here, command, path) || mayRemove(host, command, here, path);
  const paths = linkedWorktreesOf(root).map(({ path }) => path);
  return paths.filter((path) => isReached(path) && isLinkedWorktree(path));
}

/** Agents keep their plans and memories in such folders, which some people have made repositories. */
const isSettingsFolder = ({ home }: Host, folder: string): boolean =>
  dirname(folder) === resolveLinks(home) && basename(folder).startsWith('.');

/** `root` is the project that the agent is in, if any, and `known` are those that its conversation has worked in. */
export function projectsReached(
  host: Host,
  known: readonly string[],
  root: string | null,
  event: HookEvent,
  start: string,
): string[] {
  const { cwd } = event;
  const tool = calledIn(event);
  const here = resolve(root ?? start, cwd);
  const otherProjectOf = (path: string): string[] => {
    const folder = pathInCommand(host, here, path);
    if (root && holds(root, folder)) return [];
    const found = known.find((other) => holds(other, folder)) ?? findProject(host, folder);
    return found && found !== root && !isSettingsFolder(host, found) ? [found] : [];
  };
  const reached = (tool?.files ?? []).flatMap((file) => otherProjectOf(dirname(file)));
  const command = tool?.command;
  if (!command) return [...new Set(reached)];

  const mayWrite = !onlyChecks(command);
  // The agent's shell may stay where a leading `cd` has taken it.
  const entered = foldersEntered(command).filter((_, index) => mayWrite || (index === 0 && /^\s*cd\s/.test(command)));
  const writtenTo = [...entered, ...filesWrittenBy(command).map((file) => (file.endsWith('/') ? file : dirname(file)))];
  reached.push(...writtenTo.slice(0, WORDS_LOOKED_AT).flatMap(otherProjectOf));
  if (root) reached.push(...worktreesReached(host, root, here, command));
  // Any other path counts only in a project that is known, since it may be that of a program or of a file that is read.
  if (mayWrite) reached.push(...known.filter((other) => names(host, here, command, other)).flatMap(otherProjectOf));
  const isAbove = !root || !isWithin(resolveLinks(here), root);
  if (isAbove && mayWrite) {
    const below = wordsOf(command).filter((word) => isWithin(resolve(here, word), here));
    reached.push(...below.slice(0, WORDS_LOOKED_AT).flatMap(otherProjectOf));
  }
  return [...new Set(reached)];
}
