// A state of the repository as a table of values by name, so that a branch, a stash and the index are all compared alike:
//
//   HEAD                  refs/heads/main
//   refs/heads/main       5d1c…
//   stash 9f2e…           On main: half done
//   index                 [["a.txt","100644 77ab…"]]
//   merge                 {"heads":["81c0…"], …}

import type { GitState } from './git-state.ts';

export const HEAD = 'HEAD';
export const INDEX = 'index';
export const MERGE = 'merge';
export const STASH = 'stash ';
/**
 * The prefix under which the removal of a remote is attributed. Remotes are not in the table of values, because a plan
 * only ever adds them.
 */
export const REMOTE = 'remote ';

export type Values = ReadonlyMap<string, string>;

export function valuesOf(state: GitState | null): Values {
  if (!state) return new Map();
  const { refs, tags, staged, merge } = state;
  const stashes = refs.stashes.map(({ id, message }) => [STASH + id, message] as const);
  const values = new Map([[HEAD, refs.head], ...refs.branches, ...tags, ...stashes, [INDEX, JSON.stringify(staged)]]);
  return merge ? values.set(MERGE, JSON.stringify(merge)) : values;
}

export const differingNames = (a: Values, b: Values): string[] =>
  [...new Set([...a.keys(), ...b.keys()])].filter((name) => a.get(name) !== b.get(name));

export const isBranch = (name: string): boolean => name.startsWith('refs/heads/');
