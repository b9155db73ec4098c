// The part of the difference between two states that agents made.

import { Refusal } from '../../base/errors.ts';
import { comparePaths } from '../../base/project-paths.ts';
import { FileVersions, type Writer } from '../../model/file-versions.ts';
import { wasGitUsed } from '../../model/recorded-changes.ts';
import { type RouteSpan, routeBetween, routeToPresent } from '../../model/route.ts';
import { runsOf } from '../../model/spans.ts';
import { type Change, itemOf, reversed, stateAt } from '../../store/changes.ts';
import { isLocal } from '../../store/checkpoint-facts.ts';
import type { Checkpoint } from '../../store/entries.ts';
import type { ConversationId } from '../../store/ids.ts';
import { type Item, sameItem } from '../../store/trees.ts';
import type { Context } from '../core/context.ts';
import { patcherOf } from '../rewind/files/patcher.ts';
import { unrecordedNow } from '../rewind/present.ts';
import { presentVersion } from './blame.ts';
import { shareOf } from './split-by-author.ts';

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
  const { host, store } = project;
  if (!isLocal(from) || (to !== 'now' && !isLocal(to)))
    throw new Refusal(
      'unsupported',
      'No authors are known for a checkpoint from elsewhere.',
      'Leave out --only-agent.',
    );
  const now = to === 'now' ? unrecordedNow(project) : { snapshot: to, authors: [] };
  const route = to === 'now' ? routeToPresent(store, from.id, now) : routeBetween(store, from.id, to.id);
  const isWanted = (author: (Pick<Writer, 'conversation'> & { readonly by: string }) | undefined) =>
    author?.by === 'agent' && (conversation === undefined || author.conversation === conversation);
  const byPath = new Map<string, Change[]>();
  const withGit: string[] = [];
  for (const [path, { made, lost }] of route.files) {
    const runs = (spans: readonly RouteSpan[]) =>
      runsOf(
        store,
        path,
        spans.filter(({ author }) => isWanted(author)),
      );
    const wayBack = [...reversed(runs(made)), ...runs(lost)];
    const isBrought = (span: RouteSpan) => !span.operation && wasGitUsed(store, span.from, span.to);
    if (made.some(isBrought)) withGit.push(path);
    else if (wayBack.length > 0) byPath.set(path, wayBack);
  }
  const patch = { byPath, from, towards: from, label: 'before the agent', isByLine: true };
  const patcher = patcherOf(project, patch, now.snapshot);
  const versions = new FileVersions(host, store);
  const withoutAgents = (whole: Change): Item | null | undefined => {
    const { path } = whole;
    if (!withGit.includes(path)) {
      const { item, conflict } = patcher.apply(path);
      return conflict ? undefined : item;
    }
    if (sameItem(whole.before, whole.after)) return whole.after;
    const version = to === 'now' ? presentVersion(project, path) : versions.at(path, to.id);
    const others = shareOf(project, whole, { versions, version, isWanted: (writer) => !isWanted(writer) });
    return others.mixed.length > 0 ? undefined : others.item;
  };

  const mixed: string[] = [];
  const changes = [...new Set([...patcher.paths, ...withGit])].sort(comparePaths).map((path): Change => {
    const after = store.snapshots.view(now.snapshot).file(path);
    const whole = { path, before: itemOf(stateAt(store, from, path)), after };
    const before = withoutAgents(whole);
    if (before !== undefined) return { path, before, after };
    mixed.push(path);
    return whole;
  });
  return { changes: changes.filter(({ before, after }) => !sameItem(before, after)), mixed };
}
