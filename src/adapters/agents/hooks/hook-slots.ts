// Our hook for one event: putting it in, and bringing it up to date when an earlier `init` has written it.

import type { Host } from '../../../base/host.ts';
import type { JsonDocument, JsonPath } from '../../../base/json-document.ts';
import type { InstallScope } from '../installer.ts';
import { addHook, matcherOf, oursIn } from './hook-entries.ts';
import type { HookLayout, HookSlot } from './hook-layout.ts';
import { hookCommand, isSameCall, leadingHere, printingHookCommand, wrongFolderOf } from './hook-line.ts';

export const eventOfSlot = ({ path }: HookSlot): string => path.at(-1) ?? '';
const mayPrint = (layout: HookLayout, slot: HookSlot): boolean =>
  Object.values(layout.noteEvents).includes(eventOfSlot(slot));

/**
 * Our hooks in a slot that should print but still have the silent line. A line that the user has edited is left alone.
 */
export function silentHooks(layout: HookLayout, document: JsonDocument, slot: HookSlot): JsonPath[] {
  if (!mayPrint(layout, slot)) return [];
  const commands = oursIn(document, slot.path).map((hook) => [...hook, 'command']);
  return commands.filter((path) => isSameCall(String(document.get(path)), hookCommand(layout.agent)));
}

const timeoutOf = (layout: HookLayout, slot: HookSlot): number =>
  layout.longestTimeouts?.[eventOfSlot(slot)] ?? layout.timeout;

/** The timeouts of our hooks in a slot that are longer than the agent allows. */
export function overlongTimeouts(layout: HookLayout, document: JsonDocument, slot: HookSlot): JsonPath[] {
  const longest = layout.longestTimeouts?.[eventOfSlot(slot)] ?? Infinity;
  return oursIn(document, slot.path)
    .map((hook) => [...hook, 'timeout'])
    .filter((path) => Number(document.get(path)) > longest);
}

/** The matchers in a slot that an earlier release installed. A group that the user has added hooks to is left alone. */
function outdatedMatchers({ releasedMatcher }: HookLayout, document: JsonDocument, slot: HookSlot): JsonPath[] {
  if (!slot.matcher || !releasedMatcher) return [];
  const isAloneInGroup = (hook: JsonPath) => Object.keys(document.get(hook.slice(0, -1)) ?? []).length === 1;
  return oursIn(document, slot.path)
    .filter(isAloneInGroup)
    .map(matcherOf)
    .filter((path) => document.get(path) === releasedMatcher);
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
  const set = (path: JsonPath, value: unknown) => {
    // `set` takes no list indexes in its type, because it cannot create a list. Every list on these paths exists.
    result = result.set(path as string[], value);
  };
  for (const path of silentHooks(layout, result, slot)) set(path, command);
  for (const path of outdatedMatchers(layout, result, slot)) set(path, slot.matcher);
  for (const path of overlongTimeouts(layout, result, slot)) set(path, timeout);
  for (const path of oursIn(result, slot.path).map((hook) => [...hook, 'command'])) {
    const present = String(result.get(path));
    if (wrongFolderOf(present, host)) set(path, leadingHere(present, host, scope));
  }
  return result;
}
