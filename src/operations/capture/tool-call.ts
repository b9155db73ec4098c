// What a tool call names, and how large a change it makes.

import { basename, dirname, join, resolve } from 'node:path';
import { calledIn, type HookEvent, type ToolEvent } from '../../adapters/agents/events.ts';
import { adapterFor } from '../../adapters/agents/registry.ts';
import { insideLinkedWorktree } from '../../adapters/workspace/linked-worktrees.ts';
import { resolveLinks } from '../../base/files.ts';
import { isSafePath, toProjectPath } from '../../base/project-paths.ts';
import { headline, shorten } from '../../base/text.ts';
import { onlyChecks } from '../../model/checks.ts';
import { ANY_EFFECT, gitEffectsOf } from '../../model/git-commands.ts';
import type { GitEffect, ToolCall } from '../../store/entries.ts';
import type { Snapshot } from '../../store/snapshot.ts';
import type { Store } from '../../store/store.ts';
import { canMoveHead } from './head-moves.ts';
import { changeSize, type EditFacts } from './policy.ts';

const LONGEST_COMMAND = 4000;

/** A tool may write through a link or replace it, so a link names both itself and its target. */
function projectPaths(root: string, cwd: string, file: string): string[] {
  const absolute = resolve(root, cwd, file);
  const candidates = [join(resolveLinks(dirname(absolute)), basename(absolute)), resolveLinks(absolute)];
  const isInWorktree = insideLinkedWorktree(root);
  const paths = candidates.flatMap((candidate) => toProjectPath(root, candidate) ?? []);
  return paths.filter((path) => isSafePath(path) && !isInWorktree(path));
}

function describeCall(
  root: string,
  { cwd, anchor }: HookEvent,
  { name, kind, files, command, question }: ToolEvent,
): ToolCall {
  const label = headline(name, 80);
  if (kind === 'question') return { name: label, kind, detail: headline(question ?? '', 200) };
  if (kind === 'shell') {
    const [detail, whole] = [headline(command ?? '', 200), shorten(command?.trim() ?? '', LONGEST_COMMAND)];
    return { name: label, kind, detail, command: whole === detail ? undefined : whole };
  }
  const paths = [...new Set(files.flatMap((file) => projectPaths(root, cwd, file)))];
  const outside = files
    .map((file) => resolveLinks(resolve(root, cwd, file)))
    .filter((file) => !paths.includes(toProjectPath(root, file) ?? '/'))
    .filter((file) => !adapterFor(anchor.agent).conversations.isOwnFile?.(anchor, file));
  const detail = headline((paths.length > 0 ? paths : files).join(', '), 200);
  return { name: label, kind, paths, outside: outside.length > 0 ? outside : undefined, detail };
}

/** A tool of an MCP server has no command, so its name has to tell. */
function isOnlyCheck({ name, command }: ToolEvent): boolean {
  if (command === undefined) return /_(get|list|read|search|find|fetch|resolve|diff|blame)([_-]|$)/.test(name);
  return command.length <= LONGEST_COMMAND && onlyChecks(command);
}

function effectsOnGit(tool: ToolEvent): readonly GitEffect[] | undefined {
  if (tool.kind !== 'shell' || isOnlyCheck(tool)) return undefined;
  if (tool.command !== undefined) return gitEffectsOf(tool.command);
  return /git/i.test(tool.name) ? ANY_EFFECT : undefined;
}

/** An event's tool, as the journal stores it. */
export function journalledTool(root: string, event: HookEvent): ToolCall | undefined {
  const tool = calledIn(event);
  const isParallel = event.trigger === 'pre-tool' && event.isParallel;
  if (!tool) return undefined;
  return {
    ...describeCall(root, event, tool),
    movesHead: canMoveHead(tool) || undefined,
    git: effectsOnGit(tool),
    onlyChecks: (tool.kind === 'shell' && isOnlyCheck(tool)) || undefined,
    background: tool.isBackground || undefined,
    parallel: isParallel || undefined,
  };
}

/** What an edit is about to do to the files of a snapshot. */
export function editFacts(
  store: Store,
  snapshot: Snapshot,
  { kind, edits }: ToolEvent,
  paths: readonly string[],
): EditFacts {
  const view = store.snapshots.view(snapshot);
  const existing = paths.map((path) => view.file(path));
  const content = () => (existing[0] && store.objects.tryRead(existing[0].id)?.toString()) ?? '';
  return {
    paths,
    size: edits.reduce((total, { before, after }) => total + changeSize(before ?? content(), after), 0),
    createsFile: kind === 'write' && existing.includes(null),
  };
}
