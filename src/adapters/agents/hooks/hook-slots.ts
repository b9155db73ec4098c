// Our hook for one event: putting it in, and rewriting it where it differs from the wanted one.

import type { Host } from '../../../base/host.ts';
import type { JsonDocument, JsonPath } from '../../../base/json-document.ts';
import type { InstallScope } from '../installer.ts';
import { addHook, matcherOf, oursIn } from './hook-entries.ts';
import type { HookLayout, HookSlot } from './hook-layout.ts';
import { hookCommand, isSameCall, leadingHere, printingHookCommand, wrongFolderOf } from './hook-line.ts';

export const eventOfSlot = ({ path }: HookSlot): string => path.at(-1) ?? '';
const mayPrint = (layout: HookLayout, slot: HookSlot): boolean =>
  Object.values(layout.noteEvents).includes(eventOfSlot(slot));

function wantedOf(layout: HookLayout, host: Host, scope: InstallScope, slot: HookSlot) {
  const line = mayPrint(layout, slot) ? printingHookCommand(layout.agent) : hookCommand(layout.agent);
  const timeout = layout.longestTimeouts?.[eventOfSlot(slot)] ?? layout.timeout;
  return { type: 'command', command: leadingHere(line, host, scope), timeout };
}

/**
 * Each field of our hooks in a slot that is not as wanted, with its right value. No other is written, because an agent may
 * ask the user to trust a changed hook again. The matcher of a group that the user has added hooks to is theirs.
 */
export function differencesIn(
  layout: HookLayout,
  host: Host,
  scope: InstallScope,
  document: JsonDocument,
  slot: HookSlot,
): [path: JsonPath, value: unknown][] {
  const { command, timeout } = wantedOf(layout, host, scope, slot);
  return oursIn(document, slot.path).flatMap((hook) => {
    const present = String(document.get([...hook, 'command']));
    const isAlone = Object.keys(document.get(hook.slice(0, -1)) ?? []).length === 1;
    const differences: [JsonPath, unknown][] = [];
    const isMisdirected = present !== command && wrongFolderOf(present, host) !== null;
    if (!isSameCall(present, command) || isMisdirected) differences.push([[...hook, 'command'], command]);
    if (document.get([...hook, 'timeout']) !== timeout) differences.push([[...hook, 'timeout'], timeout]);
    if (isAlone && (document.get(matcherOf(hook)) || '') !== (slot.matcher ?? ''))
      differences.push([matcherOf(hook), slot.matcher ?? '']);
    return differences;
  });
}

export function withHook(
  layout: HookLayout,
  host: Host,
  scope: InstallScope,
  document: JsonDocument,
  slot: HookSlot,
): JsonDocument {
  let result = addHook(document, slot.path, slot.matcher, wantedOf(layout, host, scope, slot));
  // `set` takes no list indexes in its type, because it cannot create a list. Every list on these paths exists.
  for (const [path, value] of differencesIn(layout, host, scope, result, slot))
    result = result.set(path as string[], value);
  return result;
}
