// The other projects that a step is about to change, as far as its input tells. They need a checkpoint before it too.

import { dirname, relative, resolve } from 'node:path';
import type { HookEvent } from '../../adapters/agents/events.ts';
import {
  insideLinkedWorktree,
  isLinkedWorktree,
  linkedWorktreesOf,
} from '../../adapters/workspace/linked-worktrees.ts';
import { resolveLinks } from '../../base/files.ts';
import type { Host } from '../../base/host.ts';
import { toProjectPath } from '../../base/project-paths.ts';
import { findProject } from '../../store/locations.ts';

/** Whether a folder is part of a project. A nested repository is, and a linked worktree is not. */
export function holds(root: string, folder: string): boolean {
  const path = toProjectPath(root, folder);
  return path !== null && !insideLinkedWorktree(root)(path);
}

const LEADING_CD = /^\s*cd\s+(?:"([^"$`]+)"|'([^']+)'|([^\s;&|"'$`]+))\s*(?:&&|;|\n|$)/;

/** Whether a command has a word that is a folder, or a path in it. */
function mentions(command: string, folder: string): boolean {
  const literal = folder.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');
  return new RegExp(`(?:^|[\\s"'=<>])(?:\\./)?${literal}(?:$|[/\\s"';&|)])`).test(command);
}

/** `known` are the projects that the session has worked in. */
export function projectsReached(
  host: Host,
  known: readonly string[],
  root: string,
  { tool, cwd }: HookEvent,
): string[] {
  const here = resolve(root, cwd);
  const otherProjectOf = (path: string): string[] => {
    const folder = resolveLinks(resolve(here, path));
    if (holds(root, folder)) return [];
    const found = known.find((other) => holds(other, folder)) ?? findProject(host, folder);
    return found && found !== root ? [found] : [];
  };
  const edited = (tool?.files ?? []).flatMap((file) => otherProjectOf(dirname(file)));
  const reached = edited.filter((other) => known.includes(other) || isLinkedWorktree(other));
  const command = tool?.command;
  if (command) {
    const target = LEADING_CD.exec(command)?.slice(1).find(Boolean);
    if (target) reached.push(...otherProjectOf(target));
    for (const { path } of linkedWorktreesOf(root)) {
      if ((mentions(command, path) || mentions(command, relative(here, path))) && isLinkedWorktree(path))
        reached.push(path);
    }
  }
  return [...new Set(reached)];
}
