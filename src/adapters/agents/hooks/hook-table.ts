// The installer for agents that list their hooks in JSON settings, as a table from an event to groups of commands.

import { join } from 'node:path';
import type { Host } from '../../../base/host.ts';
import { JsonDocument, type JsonPath } from '../../../base/json-document.ts';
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
import { addHook, findOurs, oursIn, removeHooks } from './hook-entries.ts';
import { hookCommand, isOurCommand, isSameCall, leadingHere, wrongFolderOf } from './hook-line.ts';
import { type InstalledHook, obstaclesOf, readSettings } from './obstacles.ts';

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

/**
 * The line for the events that may print. It keeps the agent's standard output as descriptor 9, to which only a reply
 * is ever written, so that whatever else a program prints still goes nowhere.
 */
export const printingHookCommand = (agent: string): string =>
  hookCommand(agent).replace(' >/dev/null', ' notes 9>&1 >/dev/null');

const eventOf = ({ path }: HookSlot): string => path.at(-1) ?? '';
const mayPrint = (layout: HookLayout, slot: HookSlot): boolean =>
  Object.values(layout.noteEvents).includes(eventOf(slot));

/** Our hooks in a slot that should print, and are still the silent line. A line that the user has edited is theirs. */
function silentHooks(layout: HookLayout, document: JsonDocument, slot: HookSlot): JsonPath[] {
  if (!mayPrint(layout, slot)) return [];
  const commands = oursIn(document, slot.path).map((hook) => [...hook, 'command']);
  return commands.filter((path) => isSameCall(String(document.get(path)), hookCommand(layout.agent)));
}

const timeoutOf = (layout: HookLayout, slot: HookSlot): number =>
  layout.longestTimeouts?.[eventOf(slot)] ?? layout.timeout;

/** The timeouts of our hooks in a slot that are longer than the agent allows. */
function overlongTimeouts(layout: HookLayout, document: JsonDocument, slot: HookSlot): JsonPath[] {
  const longest = layout.longestTimeouts?.[eventOf(slot)] ?? Infinity;
  return oursIn(document, slot.path)
    .map((hook) => [...hook, 'timeout'])
    .filter((path) => Number(document.get(path)) > longest);
}

/** A hook that is there is changed only where it must be, because an agent may then ask the user to trust it again. */
function withHook(
  layout: HookLayout,
  host: Host,
  scope: InstallScope,
  document: JsonDocument,
  slot: HookSlot,
): JsonDocument {
  const line = mayPrint(layout, slot) ? printingHookCommand(layout.agent) : hookCommand(layout.agent);
  const [command, timeout] = [leadingHere(line, host, scope), timeoutOf(layout, slot)];
  let result = addHook(document, slot.path, slot.matcher, { type: 'command', command, timeout });
  // Each of these exists, so `set` has no list to make on the way to it.
  for (const path of silentHooks(layout, result, slot)) result = result.set(path as string[], command);
  for (const hook of oursIn(result, slot.path)) {
    const matcher = [...hook.slice(0, -2), 'matcher'];
    // A group that the user has added hooks to is theirs.
    const isAlone = Object.keys(result.get(hook.slice(0, -1)) ?? []).length === 1;
    if (isAlone && slot.matcher && layout.releasedMatcher && result.get(matcher) === layout.releasedMatcher)
      result = result.set(matcher as string[], slot.matcher);
  }
  for (const path of overlongTimeouts(layout, result, slot)) result = result.set(path as string[], timeout);
  for (const path of oursIn(result, slot.path).map((hook) => [...hook, 'command'] as string[])) {
    const present = String(result.get(path));
    if (wrongFolderOf(present, host)) result = result.set(path, leadingHere(present, host, scope));
  }
  return result;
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
