// The installer for agents that list their hooks in JSON settings, as a table from an event to groups of commands.

import { join } from 'node:path';
import type { Host } from '../../../base/host.ts';
import { JsonDocument } from '../../../base/json-document.ts';
import type {
  FileEdit,
  FileOrigin,
  HookAbility,
  Installation,
  Installer,
  InstallScope,
  NoteTrigger,
  Obstacle,
  Reply,
} from '../installer.ts';
import { objectOf, objectsOf, textOf } from '../payload.ts';
import { sessionStartPayload } from './event-builders.ts';
import { findOurs, oursIn, removeHooks } from './hook-entries.ts';
import { isOurCommand } from './hook-line.ts';
import { eventOf, overlongTimeouts, silentHooks, withHook } from './hook-slots.ts';
import { type InstalledHook, obstaclesOf, readSettings } from './obstacles.ts';

export { printingHookCommand } from './hook-slots.ts';

/** A file, and the path in it to the table of events. */
export interface HookTable {
  readonly file: string;
  readonly path: readonly string[];
}

/** A file, and the path in it to one event's list of groups. */
export interface HookSlot extends HookTable {
  readonly matcher?: string;
}

export interface HookLayout
  extends Pick<Installer, 'homeFolder' | 'homeVariable' | 'nextStep' | 'nextStepAfterUpgrade' | 'whenSilent'> {
  readonly agent: string;
  /** Every table that may hold hooks at a scope. */
  tables(host: Host, scope: InstallScope): HookTable[];
  /** Where our hooks belong, so that they run and switch off none of the user's. */
  slots(host: Host, scope: InstallScope): HookSlot[];
  /** In the agent's own unit. */
  readonly timeout: number;
  /** The events for which the agent allows only less than that. */
  readonly longestTimeouts?: Readonly<Record<string, number>>;
  /** The settings that keep the agent from running some hooks of ours. */
  turnedOff(host: Host, project: string | null, hooks: readonly InstalledHook[]): Obstacle[];
  /** The agent runs a command once for an event, however many settings files list it. */
  readonly mergesEqualHooks?: boolean;
  /** The agent's names for the events at which our line may print. */
  readonly noteEvents: Readonly<Record<NoteTrigger, string>>;
  /** The event that tells of a wait for permission. */
  readonly permissionEvent?: string;
  /** A matcher that a release installed. It is not the user's own choice, so `init` brings it up to date. */
  readonly releasedMatcher?: string;
  /** The events that follow an edit, and the tools that a matcher may name for one. */
  readonly afterEdits: { readonly events: readonly string[]; readonly tools: readonly string[] };
  /** The tables that apply in a project although we never install in them. */
  otherTables?(host: Host, project: string): HookTable[];
}

function planInstall(layout: HookLayout, host: Host, scope: InstallScope): FileEdit[] {
  const slots = layout.slots(host, scope);
  return [...new Set(slots.map(({ file }) => file))].map((file) => {
    const before = JsonDocument.read(file);
    let after = before;
    for (const slot of slots) if (slot.file === file) after = withHook(layout, host, scope, after, slot);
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

function hasOtherMatcher({ releasedMatcher }: HookLayout, { file, path, matcher }: HookSlot): boolean {
  const document = JsonDocument.read(file);
  return oursIn(document, path).every((hook) => {
    const found = document.get([...hook.slice(0, -2), 'matcher']) || '';
    return found !== (matcher ?? '') && found !== releasedMatcher;
  });
}

function inspect(layout: HookLayout, host: Host, scopes: readonly InstallScope[]): Installation {
  const tables = scopes.flatMap((scope) =>
    layout.tables(host, scope).map(({ file, path }) => ({ scope, file, path, document: JsonDocument.read(file) })),
  );
  const first = tables.find(({ document, path }) => findOurs(document, path).length > 0);
  if (!first) return { state: 'absent' };

  const slots = layout.slots(host, first.scope);
  const missing = slots.filter(({ file, path }) => oursIn(JsonDocument.read(file), path).length === 0);
  if (missing.some((slot) => eventOf(slot) !== layout.permissionEvent))
    return { state: 'incomplete', scope: first.scope };

  const filtered = slots.find((slot) => !missing.includes(slot) && hasOtherMatcher(layout, slot));
  if (filtered) return { state: 'filtered', file: filtered.file, event: eventOf(filtered) };

  const lacks: HookAbility[] = [];
  if (slots.some((slot) => silentHooks(layout, JsonDocument.read(slot.file), slot).length > 0)) lacks.push('notes');
  if (missing.length > 0) lacks.push('permission');
  if (slots.some((slot) => overlongTimeouts(layout, JsonDocument.read(slot.file), slot).length > 0))
    lacks.push('timeouts');

  const [hook = []] = findOurs(first.document, first.path);
  const command = String(objectOf(first.document.get(hook)).command);
  return {
    state: 'installed',
    file: first.file,
    scope: first.scope,
    lacks,
    trialIn: (project) => ({ command, input: JSON.stringify(sessionStartPayload('doctor', project)) }),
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
