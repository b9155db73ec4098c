// The branches as a tree: each under the one that it was started from.

import { completionOf, fullBranchOf } from '../store/checkpoint-facts.ts';
import type { Checkpoint } from '../store/entries.ts';
import type { CheckpointId } from '../store/ids.ts';
import type { Store } from '../store/store.ts';
import { currentBranch } from '../store/summary.ts';
import { isPrompt } from './boundaries.ts';

export interface BranchNode {
  readonly name: string;
  readonly tip: Checkpoint;
  readonly isCurrent: boolean;
  /** The lines of the tree that lead to it. */
  readonly stem: string;
  /** The prompts given on it, and the last of them. */
  readonly turns: number;
  readonly latest: string;
}

/** The lines to draw before a branch's name, and those to draw before the branches under it. */
function connectors(isRoot: boolean, isLast: boolean): [stem: string, onward: string] {
  if (isRoot) return ['', ''];
  return isLast ? ['╰─', '  '] : ['├─', '│ '];
}

export function branchTree(store: Store): BranchNode[] {
  const summary = store.summary();
  const places = new Map<CheckpointId | null | undefined, string>();
  const tips = new Set(summary.branches.map(({ tip }) => tip));
  const found = new Map<string, { tip?: Checkpoint; from: string | undefined; prompts: string[]; last?: string }>();
  for (const { entry } of store.journal.oldestFirst()) {
    const name = fullBranchOf(entry);
    const branch = found.get(name) ?? { from: places.get(completionOf(entry)?.target), prompts: [] };
    if (isPrompt(entry)) branch.prompts.push(entry.description);
    if (entry.trigger !== 'safety') branch.last = entry.description;
    if (tips.has(entry.id)) branch.tip = entry;
    found.set(name, branch);
    places.set(entry.id, name);
  }
  const names = summary.branches.map(({ name }) => name);
  const parentOf = (name: string) =>
    names.slice(0, names.indexOf(name)).find((other) => other === found.get(name)?.from);
  const below = (parent: string | undefined, rail: string): BranchNode[] =>
    names
      .filter((name) => parentOf(name) === parent)
      .flatMap((name, index, siblings) => {
        const { tip, prompts = [], last } = found.get(name) ?? {};
        const [stem, onward] = connectors(parent === undefined, index === siblings.length - 1);
        const node = tip && {
          name,
          tip,
          isCurrent: name === currentBranch(summary),
          stem: rail + stem,
          turns: prompts.length,
          latest: prompts.at(-1) ?? last ?? tip.description,
        };
        return [...(node ? [node] : []), ...below(name, rail + onward)];
      });
  return below(undefined, '');
}
