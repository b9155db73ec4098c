// Our hook for one event: putting it in, and bringing it up to date when an earlier `init` has written it.

import type { Host } from '../../../base/host.ts';
import type { JsonDocument, JsonPath } from '../../../base/json-document.ts';
import type { InstallScope } from '../installer.ts';
import { addHook, oursIn } from './hook-entries.ts';
import { hookCommand, isSameCall, leadingHere, wrongFolderOf } from './hook-line.ts';
import type { HookLayout, HookSlot } from './hook-table.ts';

/**
 * The line for the events that may print. It keeps the agent's standard output as descriptor 9, to which only a reply
 * is ever written, so that whatever else a program prints still goes nowhere.
 */
export const printingHookCommand = (agent: string): string =>
  hookCommand(agent).replace(' >/dev/null', ' notes 9>&1 >/dev/null');

export const eventOf = ({ path }: HookSlot): string => path.at(-1) ?? '';
const mayPrint = (layout: HookLayout, slot: HookSlot): boolean =>
  Object.values(layout.noteEvents).includes(eventOf(slot));

/** Our hooks in a slot that should print, and are still the silent line. A line that the user has edited is theirs. */
export function silentHooks(layout: HookLayout, document: JsonDocument, slot: HookSlot): JsonPath[] {
  if (!mayPrint(layout, slot)) return [];
  const commands = oursIn(document, slot.path).map((hook) => [...hook, 'command']);
  return commands.filter((path) => isSameCall(String(document.get(path)), hookCommand(layout.agent)));
}

const timeoutOf = (layout: HookLayout, slot: HookSlot): number =>
  layout.longestTimeouts?.[eventOf(slot)] ?? layout.timeout;

/** The timeouts of our hooks in a slot that are longer than the agent allows. */
export function overlongTimeouts(layout: HookLayout, document: JsonDocument, slot: HookSlot): JsonPath[] {
  const longest = layout.longestTimeouts?.[eventOf(slot)] ?? Infinity;
  return oursIn(document, slot.path)
    .map((hook) => [...hook, 'timeout'])
    .filter((path) => Number(document.get(path)) > longest);
}

/** A hook that is there is changed only where it must be, because an agent may then ask the user to trust it again. */
export function withHook(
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
