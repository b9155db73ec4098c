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
import { findProject } from '../../store/locations.ts';

/** Whether a folder is part of a project. A nested repository is, and a linked worktree is not. */
export function holds(root: string, folder: string): boolean {
  const path = toProjectPath(root, folder);
  return path !== null && !insideLinkedWorktree(root)(path);
}

const WORDS_LOOKED_AT = 200;

const LEADING_CD = /^\s*cd\s+(?:"([^"$`]+)"|'([^']+)'|([^\s;&|"'$`]+))\s*(?:&&|;|\n|$)/;

/** Whether a command has a word that is a folder, or a path in it. */
function mentions(command: string, folder: string): boolean {
  const literal = folder.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');
  return new RegExp(`(?:^|[\\s"'=<>])(?:\\./)?${literal}(?:$|[/\\s"';&|)])`).test(command);
}

const wordsOf = (command: string): string[] =>
  command.split(/[\s"'<>|;&()=]+/).filter((word) => word !== '' && !word.startsWith('-'));

/** A worktree's last state must be recorded before it goes, also when a pattern or a variable stands for it. */
function mayRemove(command: string, here: string, worktree: string): boolean {
  if (/\bworktree\s+remove\b/.test(command) && /[$`]|\bxargs\b/.test(command)) return true;
  if (!/\bworktree\s+remove\b|\brm\s+-/.test(command)) return false;
  const patterns = wordsOf(command).map((word) => resolve(here, word));
  const isNamed = wordsOf(command).includes(basename(worktree));
  return isNamed || picomatch.isMatch(worktree, [...patterns, ...patterns.map((each) => `${each}/**`)], { dot: true });
}

function worktreesReached(root: string, here: string, command: string): string[] {
  const isReached = (path: string) =>
    mentions(command, path) || mentions(command, relative(here, path)) || mayRemove(command, here, path);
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
    const folder = resolveLinks(resolve(here, path));
    if (root && holds(root, folder)) return [];
    const found = known.find((other) => holds(other, folder)) ?? findProject(host, folder);
    return found && found !== root && !isSettingsFolder(host, found) ? [found] : [];
  };
  const reached = (tool?.files ?? []).flatMap((file) => otherProjectOf(dirname(file)));
  const command = tool?.command;
  if (!command) return [...new Set(reached)];

  const target = LEADING_CD.exec(command)?.slice(1).find(Boolean);
  if (target) reached.push(...otherProjectOf(target));
  if (root) reached.push(...worktreesReached(root, here, command));
  const isAbove = !root || !isWithin(resolveLinks(here), root);
  if (isAbove && !onlyChecks(command)) {
    const below = wordsOf(command).filter((word) => isWithin(resolve(here, word), here));
    reached.push(...below.slice(0, WORDS_LOOKED_AT).flatMap(otherProjectOf));
  }
  return [...new Set(reached)];
}
