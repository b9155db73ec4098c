// Finds what keeps installed hooks from recording as they should. It only reads settings files, and starts no program.

import type { Host } from '../../../base/host.ts';
import { JsonDocument } from '../../../base/json-document.ts';
import type { InstallScope, Obstacle } from '../installer.ts';
import { findOurs } from './hook-entries.ts';
import type { HookLayout, HookTable, InstalledHook } from './hook-layout.ts';
import { wrongFolderOf } from './hook-line.ts';

/** Null for a file that cannot be read. The agent takes nothing from such a file either. */
export function readSettings(file: string): JsonDocument | null {
  try {
    return JsonDocument.read(file);
  } catch {
    return null;
  }
}

/** A setting that turns our hooks off. Of the files that have it, the last one counts. */
export function turnedOffBy(
  files: readonly string[],
  path: readonly string[],
  isOff: (value: unknown) => boolean,
): Obstacle[] {
  const last = files
    .map((file) => ({ file, value: readSettings(file)?.get(path) }))
    .findLast(({ value }) => value !== undefined);
  return last && isOff(last.value) ? [{ kind: 'turned-off', file: last.file, setting: path.join('.') }] : [];
}

export const isTrue = (value: unknown): boolean => value === true;

function hooksIn({ file, path }: HookTable, scope: InstallScope): InstalledHook[] {
  const document = readSettings(file);
  if (!document) return [];
  return findOurs(document, path).map((hook) => {
    const [event, group = 0, , index = 0] = hook.slice(path.length);
    const command = String(document.get([...hook, 'command']));
    return { file, scope, event: String(event), position: [group, index], command };
  });
}

/** Where a scope has several tables, the first that has an event hides it in the others. */
function hooksAt(layout: HookLayout, host: Host, scope: InstallScope): InstalledHook[] {
  const own = layout.tables(host, scope).flatMap((table) => hooksIn(table, scope));
  const isHidden = ({ event, file }: InstalledHook) => own.find((hook) => hook.event === event)?.file !== file;
  const others = scope === null ? [] : (layout.otherTables?.(host, scope) ?? []);
  return [...own.filter((hook) => !isHidden(hook)), ...others.flatMap((table) => hooksIn(table, scope))];
}

function duplicated(layout: HookLayout, hooks: readonly InstalledHook[]): Obstacle[] {
  for (const [index, hook] of hooks.entries()) {
    // Some agents run a line only once when both the user's settings and a project's have it, so that is no duplicate.
    const isMerged = ({ file, command }: InstalledHook) =>
      layout.mergesEqualHooks && file !== hook.file && command === hook.command;
    const twin = hooks.slice(index + 1).find((other) => other.event === hook.event && !isMerged(other));
    if (twin) return [{ kind: 'duplicated', event: hook.event, files: [...new Set([hook.file, twin.file])] }];
  }
  return [];
}

function misdirected(host: Host, hooks: readonly InstalledHook[]): Obstacle[] {
  for (const { command, file, scope } of hooks) {
    const folder = wrongFolderOf(command, host);
    if (folder) return [{ kind: 'misdirected', file, scope, folder }];
  }
  return [];
}

export function obstaclesOf(layout: HookLayout, host: Host, scopes: readonly InstallScope[]): Obstacle[] {
  const hooks = scopes.flatMap((scope) => hooksAt(layout, host, scope));
  if (hooks.length === 0) return [];
  const project = scopes.find((scope) => scope !== null) ?? null;
  return [...layout.turnedOff(host, project, hooks), ...misdirected(host, hooks), ...duplicated(layout, hooks)];
}
