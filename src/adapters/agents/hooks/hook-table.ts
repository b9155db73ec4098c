// The installer for agents that list their hooks in JSON settings, as a table from an event to groups of commands.

import type { Host } from '../../../base/host.ts';
import { JsonDocument } from '../../../base/json-document.ts';
import type { FileEdit, FileOrigin, Installation, Installer, InstallScope, Reply } from '../installer.ts';
import { objectOf, objectsOf, textOf } from '../payload.ts';
import { sessionStartTrial } from './event-builders.ts';
import { findOurs, oursIn, removeHooks } from './hook-entries.ts';
import type { HookLayout, HookSlot, HookTable } from './hook-layout.ts';
import { isOurCommand } from './hook-line.ts';
import { differencesIn, eventOfSlot, withHook } from './hook-slots.ts';
import { obstaclesOf, readSettings } from './obstacles.ts';

function planInstall(layout: HookLayout, host: Host, scope: InstallScope): FileEdit[] {
  const slots = layout.slots(host, scope);
  return [...new Set(slots.map(({ file }) => file))].map((file) => {
    const before = JsonDocument.read(file);
    let after = before;
    for (const slot of slots) if (slot.file === file) after = withHook(layout, host, scope, after, slot);
    return { file, before: before.text, after: after.text };
  });
}

/** A file that nobody has changed since `init` gets its exact bytes back. Null when it should be deleted. */
function withoutHooks(document: JsonDocument, table: HookTable, origin: FileOrigin | undefined): string | null {
  const backup = origin?.backup ? JsonDocument.read(origin.backup) : null;
  if (backup && origin?.isAsInstalled && findOurs(backup, table.path).length === 0) return backup.text;
  const { text } = removeHooks(document, table.path, backup);
  return origin?.wasCreated && /^\s*\{\s*\}\s*$/.test(text) ? null : text;
}

function inspect(layout: HookLayout, host: Host, scopes: readonly InstallScope[]): Installation {
  const tables = scopes.flatMap((scope) =>
    layout.tables(host, scope).map(({ file, path }) => ({ scope, file, path, document: JsonDocument.read(file) })),
  );
  const first = tables.find(({ document, path }) => findOurs(document, path).length > 0);
  if (!first) return { state: 'absent' };

  const slots = layout.slots(host, first.scope);
  const missing = slots.filter(({ file, path }) => oursIn(JsonDocument.read(file), path).length === 0);
  if (missing.some((slot) => eventOfSlot(slot) !== layout.permissionEvent))
    return { state: 'incomplete', scope: first.scope };

  const fieldsThatDiffer = (slot: HookSlot) =>
    differencesIn(layout, host, first.scope, JsonDocument.read(slot.file), slot).map(([path]) => String(path.at(-1)));
  const differs = [...new Set([...slots.flatMap(fieldsThatDiffer), ...(missing.length > 0 ? ['events'] : [])])];
  const [hook = []] = findOurs(first.document, first.path);
  const command = String(objectOf(first.document.get(hook)).command);
  return {
    state: 'installed',
    file: first.file,
    scope: first.scope,
    differs,
    trialIn: (project) => sessionStartTrial(command, project),
  };
}

function matchesAny(matcher: string | undefined, tools: readonly string[]): boolean {
  if (!matcher || matcher === '*') return true;
  try {
    const pattern = new RegExp(matcher.replace(/\s*,\s*/g, '|'));
    return tools.some((tool) => pattern.test(tool));
  } catch {
    return false;
  }
}

function hasOwnHooksAfterEdits({ afterEdits }: HookLayout, { file, path }: HookTable): boolean {
  const document = readSettings(file);
  if (!document) return false;
  return afterEdits.events
    .flatMap((event) => objectsOf(document.get([...path, event])))
    .filter((group) => matchesAny(textOf(group.matcher), afterEdits.tools))
    .some((group) => objectsOf(group.hooks).some((hook) => !isOurCommand(hook.command)));
}

/** All the agents that have a table of hooks read this format. It holds no decision, so it never blocks anything. */
function replyTo(hookEventName: string, { forModel, forUser }: Reply): string {
  const hookSpecificOutput = forModel ? { hookEventName, additionalContext: forModel } : undefined;
  return JSON.stringify({ systemMessage: forUser || undefined, hookSpecificOutput });
}

export function hookTableInstaller(layout: HookLayout): Installer {
  return {
    homeFolder: layout.homeFolder,
    homeVariable: layout.homeVariable,
    nextStep: layout.nextStep,
    nextStepAfterUpgrade: layout.nextStepAfterUpgrade,
    whenSilent: layout.whenSilent,
    obstacles: (host, scopes) => obstaclesOf(layout, host, scopes),
    reply: (trigger, notes) => replyTo(layout.noteEvents[trigger], notes),
    hasOwnHooksAfterEdits(host, project) {
      const others = layout.otherTables?.(host, project) ?? [];
      const tables = [...layout.tables(host, null), ...layout.tables(host, project), ...others];
      return tables.some((table) => hasOwnHooksAfterEdits(layout, table));
    },
    planInstall: (host, scope) => planInstall(layout, host, scope),
    planUninstall: (host, scope, originOf) =>
      layout.tables(host, scope).flatMap((table) => {
        const document = JsonDocument.read(table.file);
        if (findOurs(document, table.path).length === 0) return [];
        return { file: table.file, before: document.text, after: withoutHooks(document, table, originOf(table.file)) };
      }),
    isInstalled: (host, scope, onBroken) =>
      layout.tables(host, scope).some(({ file, path }) => {
        try {
          return findOurs(JsonDocument.read(file), path).length > 0;
        } catch (error) {
          onBroken(error);
          return false;
        }
      }),
    inspect: (host, scopes) => inspect(layout, host, scopes),
  };
}
