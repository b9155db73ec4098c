// The installer for agents that list their hooks in JSON settings, as a table from an event to groups of commands.

import { join } from 'node:path';
import type { Host } from '../../../base/host.ts';
import { JsonDocument } from '../../../base/json-document.ts';
import type { FileEdit, FileOrigin, Installation, Installer, InstallScope } from '../installer.ts';
import { objectOf } from '../payload.ts';
import { sessionStartPayload } from './event-builders.ts';
import { addHook, findOurs, oursIn, removeHooks } from './hook-entries.ts';
import { hookCommand } from './hook-line.ts';

/** A file, and the path in it to the table of events. */
export interface HookTable {
  readonly file: string;
  readonly path: readonly string[];
}

/** A file, and the path in it to one event's list of groups. */
export interface HookSlot extends HookTable {
  readonly matcher?: string;
}

export interface HookLayout extends Pick<Installer, 'homeFolder' | 'homeVariable' | 'nextStep'> {
  readonly agent: string;
  /** Every table that may hold hooks at a scope. */
  tables(host: Host, scope: InstallScope): HookTable[];
  /** Where our hooks belong, so that they run and switch off none of the user's. */
  slots(host: Host, scope: InstallScope): HookSlot[];
  /** In the agent's own unit. */
  readonly timeout: number;
  /** The top-level setting that turns all hooks off when it is true. */
  readonly disablingSetting?: string;
}

function planInstall(layout: HookLayout, slots: readonly HookSlot[]): FileEdit[] {
  const hook = { type: 'command', command: hookCommand(layout.agent), timeout: layout.timeout };
  return [...new Set(slots.map(({ file }) => file))].map((file) => {
    const before = JsonDocument.read(file);
    let after = before;
    for (const slot of slots) if (slot.file === file) after = addHook(after, slot.path, slot.matcher, hook);
    return { file, before: before.text, after: after.text };
  });
}

/** A file that nobody has changed since `init` gets its very bytes back. Null when it should be deleted. */
function withoutHooks(document: JsonDocument, table: HookTable, origin: FileOrigin | undefined): string | null {
  const backup = origin?.backup ? JsonDocument.read(origin.backup) : null;
  if (backup && origin?.isAsInstalled && findOurs(backup, table.path).length === 0) return backup.text;
  const { text } = removeHooks(document, table.path, backup);
  return origin?.wasCreated && /^\s*\{\s*\}\s*$/.test(text) ? null : text;
}

function hasOtherMatcher({ file, path, matcher }: HookSlot): boolean {
  const document = JsonDocument.read(file);
  return oursIn(document, path).every((hook) => {
    const group = hook.slice(0, -2);
    return (document.get([...group, 'matcher']) || '') !== (matcher ?? '');
  });
}

function inspect(layout: HookLayout, host: Host, scopes: readonly InstallScope[]): Installation {
  const tables = scopes.flatMap((scope) =>
    layout.tables(host, scope).map(({ file, path }) => ({ scope, file, path, document: JsonDocument.read(file) })),
  );
  const first = tables.find(({ document, path }) => findOurs(document, path).length > 0);
  if (!first) return { state: 'absent' };

  const setting = layout.disablingSetting;
  const disabling = setting && tables.find(({ document }) => document.get([setting]) === true);
  if (disabling) return { state: 'disabled', file: disabling.file, setting };

  const slots = layout.slots(host, first.scope);
  if (planInstall(layout, slots).some(({ before, after }) => before !== after))
    return { state: 'incomplete', scope: first.scope };

  const filtered = slots.find(hasOtherMatcher);
  if (filtered) return { state: 'filtered', file: filtered.file, event: filtered.path.at(-1) ?? '' };

  const [hook = []] = findOurs(first.document, first.path);
  const command = String(objectOf(first.document.get(hook)).command);
  return {
    state: 'installed',
    file: first.file,
    trialIn: (project) => ({ command, input: JSON.stringify(sessionStartPayload('doctor', project)) }),
  };
}

export function hookTableInstaller(layout: HookLayout): Installer {
  return {
    homeFolder: layout.homeFolder,
    homeVariable: layout.homeVariable,
    nextStep: layout.nextStep,
    planInstall: (host, scope) => planInstall(layout, layout.slots(host, scope)),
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

interface SingleFile {
  homeFolder(host: Host): string;
  /** The name of the agent's folder in a project. */
  readonly folder: string;
  readonly file: string;
  /** Each event, with its matcher if it needs one. */
  events(host: Host): Readonly<Record<string, string | undefined>>;
}

/** The layout of an agent that keeps its table under `hooks` in one file, in its own folder or the project's. */
export function singleFileLayout(layout: SingleFile): Pick<HookLayout, 'homeFolder' | 'tables' | 'slots'> {
  const { homeFolder, folder, file, events } = layout;
  const fileAt = (host: Host, scope: InstallScope) => join(scope ? join(scope, folder) : homeFolder(host), file);
  return {
    homeFolder,
    tables: (host, scope) => [{ file: fileAt(host, scope), path: ['hooks'] }],
    slots: (host, scope) =>
      Object.entries(events(host)).map(([event, matcher]) => ({
        file: fileAt(host, scope),
        path: ['hooks', event],
        matcher,
      })),
  };
}

/** Events that need no matcher, from their names separated by spaces. */
export const unmatched = (events: string): Record<string, undefined> =>
  Object.fromEntries(events.split(' ').map((event) => [event, undefined]));
