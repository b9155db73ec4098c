// Our entries in an agent's settings: finding, adding and removing them, and leaving all else as it is.

import type { JsonDocument, JsonPath } from '../../../base/json-document.ts';
import type { JsonObject } from '../payload.ts';
import { objectOf } from '../payload.ts';
import { isOurCommand } from './hook-line.ts';

const listAt = (document: JsonDocument, path: JsonPath): unknown[] => {
  const value = document.get(path);
  return Array.isArray(value) ? value : [];
};

/** The paths of our hooks in one event's list of groups. */
export function oursIn(document: JsonDocument, event: JsonPath): JsonPath[] {
  return listAt(document, event).flatMap((_, group) =>
    listAt(document, [...event, group, 'hooks']).flatMap((hook, index) =>
      isOurCommand(objectOf(hook).command) ? [[...event, group, 'hooks', index]] : [],
    ),
  );
}

/** The path of the matcher in a hook's group. */
export const matcherOf = (hook: JsonPath): JsonPath => [...hook.slice(0, -2), 'matcher'];

/** The paths of our hooks in a whole table. */
export function findOurs(document: JsonDocument, table: JsonPath): JsonPath[] {
  return Object.keys(objectOf(document.get(table))).flatMap((event) => oursIn(document, [...table, event]));
}

/** Ours goes in a group of its own at the end of the list, unless the event has one of ours already. */
export function addHook(
  document: JsonDocument,
  event: readonly string[],
  matcher: string | undefined,
  hook: JsonObject,
): JsonDocument {
  if (oursIn(document, event).length > 0) return document;
  return document.push(event, { matcher, hooks: [hook] });
}

/** Removes our hooks, and each list or object that is then empty unless `original` had it too. */
export function removeHooks(document: JsonDocument, table: JsonPath, original: JsonDocument | null): JsonDocument {
  let result = document;
  for (const hook of findOurs(document, table).reverse()) {
    const [group, event] = [hook.slice(0, -2), hook.slice(0, -3)];
    result = result.remove(listAt(result, hook.slice(0, -1)).length === 1 ? group : hook);
    for (const path of [event, table]) {
      const value = result.get(path);
      const isEmpty = value !== undefined && value !== null && Object.keys(value).length === 0;
      if (path.length > 0 && isEmpty && original?.get(path) === undefined) result = result.remove(path);
    }
  }
  return result;
}
