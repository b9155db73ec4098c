// The flags for a turn that has reached beyond its own work: into private files, out of the project, into git's history, or
// into a file that another conversation is working on.

import { resolve } from 'node:path';
import { adapterFor } from '../../adapters/agents/registry.ts';
import { databaseOf } from '../../adapters/workspace/sqlite.ts';
import { Refusal } from '../../base/errors.ts';
import { isWithin } from '../../base/project-paths.ts';
import { redirectsIn, withoutHereDocuments } from '../../model/checks.ts';
import { pushOf } from '../../model/git-commands.ts';
import { isInSpan } from '../../model/spans.ts';
import type { Step, Turn } from '../../model/work.ts';
import { localOf, takenAt, toolOf } from '../../store/checkpoint-facts.ts';
import type { Checkpoint } from '../../store/entries.ts';
import { type GitState, headCommit, readGitState, remoteTips } from '../../store/git-state.ts';
import { type ConversationId, shortNameOf } from '../../store/ids.ts';
import { placesIn } from '../../store/places.ts';
import type { Snapshot } from '../../store/snapshot.ts';
import type { Store } from '../../store/store.ts';
import { openScratch } from '../capture/kept-commits.ts';
import { isByproduct } from '../diff/generated.ts';
import type { Flag, TurnFiles } from './flag.ts';

/** The steps that ran and are still part of the turn. */
const stepsOf = (turn: Turn): Step[] =>
  turn.steps.filter(({ closing, rewound }) => closing && rewound === turn.rewound);

const LEFT_BY_PROGRAMS = /\.(pid|lock|tmp|sock|o|a|class|swp)$|(^|\/)(\.DS_Store|nohup\.out|logs?\/.*|te?mp\/.*)$/;

/** A new private file harms nothing that was there, and neither does what programs leave behind. */
export function privateFlags(files: TurnFiles): Flag[] {
  const flags = new Map<string, Flag>();
  for (const [path, spans] of files.spans) {
    // A private file is part of a snapshot's `extra`.
    const [span] = spans.filter(({ from, to }) => from.extra !== to.extra);
    if (!span || isByproduct(path) || LEFT_BY_PROGRAMS.test(path)) continue;
    const { before, after } = files.change(path);
    if (before?.ignored !== 'private' || before.id === after?.id) continue;
    if (files.store.snapshots.view(span.from).private.outputFolderOf(path) !== null) continue;
    const whole = databaseOf(path);
    const isDeleted = !after && whole === path;
    if (!flags.has(whole))
      flags.set(whole, { kind: 'private-changed', step: files.stepOf(span), path: whole, isDeleted });
  }
  return [...flags.values()];
}

const SCRATCH = ['/dev', '/proc', '/tmp', '/var/tmp', '/private/tmp', '/var/folders', '/private/var/folders'];

/** Scratch files, the agent's own plans and notes, and the repository's other worktrees are no surprise. */
function isExpected({ host, project, folder }: Store, path: string, { anchor }: Checkpoint): boolean {
  const scratch = [...SCRATCH, host.env.TMPDIR ?? []].flat().filter((each) => !isWithin(project, each));
  const agents = anchor ? [adapterFor(anchor.agent).installer.homeFolder(host)] : [];
  const worktrees = placesIn(folder).map((place) => place.project);
  return (
    [...scratch, ...worktrees].some((each) => isWithin(path, each)) || agents.some((home) => isAgentsNote(path, home))
  );
}

/** Its settings are not among those. */
const isAgentsNote = (path: string, home: string): boolean =>
  isWithin(path, home) && /\/(plans|projects|memory|tmp|todos|session-state)\//.test(path.slice(home.length));

/** Of a command, only a redirection to a full path is seen. */
export function outsideFlags({ store, turn }: TurnFiles): Flag[] {
  const flags = new Map<string, Flag>();
  for (const { start, closing } of stepsOf(turn)) {
    const tool = toolOf(start);
    const line = tool?.kind === 'shell' && !takenAt(closing, 'post-tool')?.exit ? (tool.command ?? tool.detail) : '';
    const redirected = redirectsIn(withoutTexts(line))
      .map((target) => target.replace(/^(~|\$HOME|\$\{HOME\})(?=\/)/, () => store.host.home))
      .filter((target) => /^\/[\w.-]+\/[^$*?`]+$/.test(target));
    for (const path of [...(tool?.outside ?? []), ...redirected.map((target) => resolve(target))]) {
      if (!flags.has(path) && !isExpected(store, path, start))
        flags.set(path, { kind: 'outside', step: start.id, path });
    }
  }
  return [...flags.values()];
}

/** Without documents and quoted texts, unless they follow a `>`. What those hold may be for another machine. */
const withoutTexts = (line: string): string =>
  withoutHereDocuments(line).replace(/(> *)?('[^']*'|"(\\.|[^"\\])*")/g, (all, arrow) => (arrow ? all : ''));

const MAY_DROP_COMMITS =
  /\b(reset|rebase|update-ref|filter-(branch|repo)|(branch|checkout|switch)\b.* -(\w*[DBCMf]|-force))\b/;

function gitStateAt(store: Store, checkpoint: Checkpoint | undefined): GitState | null {
  const tree = checkpoint && store.snapshots.view(checkpoint).git;
  return tree ? readGitState(store, tree) : null;
}

const tipsOf = (state: GitState): string[] => [
  ...[...state.refs.branches, ...state.tags].map(([, id]) => id),
  ...[headCommit(state) ?? []].flat(),
];

/** Whether a step has left behind more of the commits that the turn found than it has made in their place. */
function dropsCommits(
  store: Store,
  { closing }: Step,
  [first, before, after]: readonly [GitState, GitState, GitState],
) {
  const known = [...tipsOf(after), ...remoteTips(after)];
  const gone = tipsOf(before).filter((tip) => !known.includes(tip));
  if (gone.length === 0) return false;
  const scratch = openScratch({ host: store.host, store }, gone[0]);
  try {
    const found = new Set(scratch.commitsIn({ tips: tipsOf(first), known }));
    const dropped = scratch.commitsIn({ tips: gone, known })?.filter((id) => found.has(id)) ?? [];
    return dropped.length > (localOf(closing)?.commits?.length ?? 0);
  } catch (error) {
    if (error instanceof Refusal) return false;
    throw error;
  } finally {
    scratch.remove();
  }
}

export function historyFlags({ store, turn }: TurnFiles): Flag[] {
  return stepsOf(turn).flatMap((step): Flag[] => {
    const tool = toolOf(step.start);
    if (!tool?.git) return [];
    const line = tool.command ?? tool.detail;
    const flag = (how: 'forced' | 'stash' | 'commits'): Flag[] => [
      { kind: 'history-rewritten', step: step.start.id, path: null, how },
    ];
    const isForced = pushOf(line) && /\bpush\b[^;&|\n]* (-\w*f\w*|--force\S*|\+\S+)(\s|$)/.test(line);
    const isTrial = /\bpush\b[^;&|\n]* (--dry-run|-\w*n\w*)(\s|$)/.test(line);
    if (isForced && !isTrial && !takenAt(step.closing, 'post-tool')?.exit) return flag('forced');
    const dropsStash = /\bstash +(drop|clear)\b/.test(line) && !/\bstash +apply\b/.test(line);
    if (!dropsStash && !MAY_DROP_COMMITS.test(line)) return [];

    const [first, before, after] = [turn.start, step.start, step.closing].map((each) => gitStateAt(store, each));
    if (!first || !before || !after) return [];
    const has = ({ refs }: GitState, stash: string) => refs.stashes.some(({ id }) => id === stash);
    if (dropsStash && first.refs.stashes.some(({ id }) => has(before, id) && !has(after, id))) return flag('stash');
    // Earlier steps have made some of the copies of a rebase that this one finishes.
    if (before.operation === 'rebase' && !line.includes('--skip')) return [];
    return dropsCommits(store, step, [first, before, after]) ? flag('commits') : [];
  });
}

/** The other turns in this folder, and whether the conversation of each was still going on at a checkpoint. */
export interface Neighbours {
  readonly turns: readonly Turn[];
  positionOf(checkpoint: Checkpoint): number;
  isLiveAt(conversation: ConversationId, checkpoint: Checkpoint): boolean;
}

/** Work counts as uncommitted for as long as HEAD has not moved. */
export function collisionFlags(files: TurnFiles, { turns, positionOf, isLiveAt }: Neighbours): Flag[] {
  const { store, turn } = files;
  const others = turns.flatMap(({ start: { conversation }, rewound, steps }) =>
    conversation && conversation !== turn.start.conversation && !rewound
      ? steps
          .filter(({ spans, isTakenBack }) => spans.length > 0 && !isTakenBack)
          .map((step) => ({ conversation, step }))
      : [],
  );
  if (others.length === 0) return [];
  return [...files.spans].flatMap(([path, spans]): Flag[] => {
    for (const span of isByproduct(path) ? [] : spans) {
      const at = turn.steps.find(({ start }) => start.id === span.author.step)?.start ?? turn.start;
      const other = others.findLast(
        ({ conversation, step }) =>
          positionOf(step.end) <= positionOf(at) &&
          step.end.git?.commit === at.git?.commit &&
          step.start.git?.commit === at.git?.commit &&
          isLiveAt(conversation, at) &&
          step.spans.some(
            (theirs) => isInSpan(store, theirs, path) && isStillChanged(files, path, theirs.from, span.from),
          ),
      );
      if (other) return [{ kind: 'collision', step: files.stepOf(span), path, other: shortNameOf(other.conversation) }];
    }
    return [];
  });
}

const isStillChanged = (files: TurnFiles, path: string, then: Snapshot, now: Snapshot): boolean =>
  files.fileAt(then, path)?.id !== files.fileAt(now, path)?.id;
