// The part of the difference between two states that agents made.

import { Refusal } from '../../base/errors.ts';
import { comparePaths } from '../../base/project-paths.ts';
import { type RouteSpan, routeBetween, routeToPresent } from '../../model/route.ts';
import { runsOf } from '../../model/spans.ts';
import { type Change, itemOf, reversed, stateAt } from '../../store/changes.ts';
import { isLocal } from '../../store/checkpoint-facts.ts';
import type { Checkpoint } from '../../store/entries.ts';
import type { ConversationId } from '../../store/ids.ts';
import { sameItem } from '../../store/trees.ts';
import type { Context } from '../core/context.ts';
import { patcherOf } from '../rewind/files/patcher.ts';
import { unrecordedNow } from '../rewind/present.ts';

export interface AgentsShare {
  /** Each `before` is the later file with the agents' changes taken back. */
  readonly changes: Change[];
  /** Someone else changed the same lines in these, so their whole change is given. */
  readonly mixed: string[];
}

export function agentsShare(
  project: Context,
  from: Checkpoint,
  to: Checkpoint | 'now',
  conversation: ConversationId | undefined,
): AgentsShare {
  const { store } = project;
  if (!isLocal(from) || (to !== 'now' && !isLocal(to)))
    throw new Refusal(
      'unsupported',
      'No authors are known for a checkpoint from elsewhere.',
      'Leave out --only-agent.',
    );
  const now = to === 'now' ? unrecordedNow(project) : { snapshot: to, authors: [] };
  const route = to === 'now' ? routeToPresent(store, from.id, now) : routeBetween(store, from.id, to.id);
  const isAgents = ({ author }: RouteSpan) =>
    author.by === 'agent' && (conversation === undefined || author.conversation === conversation);
  const byPath = new Map<string, Change[]>();
  for (const [path, { made, lost }] of route.files) {
    const runs = (spans: readonly RouteSpan[]) => runsOf(store, path, spans.filter(isAgents));
    const wayBack = [...reversed(runs(made)), ...runs(lost)];
    if (wayBack.length > 0) byPath.set(path, wayBack);
  }
  const patcher = patcherOf(
    project,
    { byPath, from, towards: from, label: 'before the agent', isByLine: true },
    now.snapshot,
  );
  const mixed: string[] = [];
  const changes = [...new Set(patcher.paths)].sort(comparePaths).map((path): Change => {
    const { item, conflict } = patcher.apply(path);
    if (conflict) mixed.push(path);
    const before = conflict ? itemOf(stateAt(store, from, path)) : item;
    return { path, before, after: store.snapshots.view(now.snapshot).file(path) };
  });
  return { changes: changes.filter(({ before, after }) => !sameItem(before, after)), mixed };
}
