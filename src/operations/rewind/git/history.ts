// Who has changed each part of the repository since a checkpoint.

import { repositoryAt } from '../../../base/git-folders.ts';
import { pushOf } from '../../../model/git-commands.ts';
import { Timeline } from '../../../model/timeline.ts';
import { intentOf, localOf, stepEndedAt, takenAt } from '../../../store/checkpoint-facts.ts';
import type { Checkpoint, GitChange, Intent, MadeCommit } from '../../../store/entries.ts';
import { type GitState, readGitState, remotesOf, remoteTips } from '../../../store/git-state.ts';
import { differingNames, INDEX, isBranch, REMOTE, valuesOf } from '../../../store/git-values.ts';
import { findProject } from '../../../store/locations.ts';
import type { ObjectId } from '../../../store/object-id.ts';
import { DamagedObject } from '../../../store/objects.ts';
import type { Store } from '../../../store/store.ts';
import { otherPlacesOf } from '../../../store/visits.ts';
import { gitChangesSinceHead } from '../../capture/git-changes.ts';
import { foldersEntered, pathInCommand } from '../../capture/projects-reached.ts';
import type { Present } from '../present.ts';

/** Null when it may have been anyone. */
export type GitAuthor = GitChange | 'operation' | null;

export interface GitStep {
  readonly by: GitChange;
  readonly made: readonly MadeCommit[];
  /** The remotes' tips that it has learnt of, if it cannot have pushed. */
  readonly fetched: readonly string[];
}

/** An entry that somebody staged since the checkpoint, and that a step then took out of the index, as a commit does. */
export interface Unstaged {
  readonly entry: GitState['staged'][number];
  readonly by: GitChange;
}

export interface GitHistory {
  readonly authors: ReadonlyMap<string, readonly GitAuthor[]>;
  /** Who first staged an entry of the index as it is. Undefined if it was staged at the checkpoint already. */
  stagerOf(entry: GitState['staged'][number]): GitAuthor | undefined;
  /** The last for each path, of the entries that no step or operation staged. */
  readonly unstaged: readonly Unstaged[];
  /** The last state before the repository was deleted, if it was. What the deletion removed is attributed to nobody. */
  readonly beforeDeletion: GitState | undefined;
  readonly steps: readonly GitStep[];
  /** Whether a step has pushed a ref, going by its command. That is all that tells of a ref which no remote branch tracks. */
  wasPushed(name: string): boolean;
}

interface GitPoint {
  readonly gitChangedBy?: GitChange;
  readonly commits?: readonly MadeCommit[];
  readonly begins?: Intent;
  readonly tree: ObjectId | undefined;
}

function gitPointOf(store: Store, checkpoint: Checkpoint): GitPoint {
  const { gitChangedBy, commits } = localOf(checkpoint) ?? {};
  const begins = intentOf(checkpoint);
  try {
    return { tree: store.snapshots.view(checkpoint).git, gitChangedBy, commits, begins };
  } catch (error) {
    if (error instanceof DamagedObject) return { tree: undefined };
    throw error;
  }
}

/** Whether the command has first gone to a folder of another repository. */
function pushesElsewhere({ host, project }: Store, command: string): boolean {
  const at = command.lastIndexOf(' push');
  // Of several pushes, any may be this repository's.
  if (at !== command.indexOf(' push')) return false;
  const folder = foldersEntered(command.slice(0, at)).at(-1);
  const other = folder && findProject(host, pathInCommand(host, project, folder));
  return !!other && repositoryAt(other)?.commonFolder !== repositoryAt(project)?.commonFolder;
}

/** The commits of a conversation's steps in the repository's other worktrees, which a merge may have brought here. */
function stepsElsewhere(store: Store, { id, conversation }: Checkpoint): GitStep[] {
  const places = conversation ? otherPlacesOf(store, conversation) : [];
  const steps: GitStep[] = [];
  for (const place of places.filter(({ folder }) => folder === store.folder)) {
    for (const { id: own, gitChangedBy, commits } of Timeline.of(place).newestFirst()) {
      if (own < id) break;
      // That place has its own id for the turn.
      if (gitChangedBy && commits) steps.push({ by: { ...gitChangedBy, turn: undefined }, made: commits, fetched: [] });
    }
  }
  return steps;
}

function testOfPushes(store: Store, checkpoints: readonly Checkpoint[]): (name: string) => boolean {
  const pushes = checkpoints.flatMap((start) => {
    const tool = takenAt(start, 'pre-tool')?.tool;
    if (!tool?.git?.includes('pushes')) return [];
    const command = tool.command ?? tool.detail;
    const push = pushesElsewhere(store, command) ? undefined : pushOf(command);
    const end =
      push &&
      takenAt(
        checkpoints.find((each) => stepEndedAt(each) === start.id),
        'post-tool',
      );
    if (!push || end?.exit) return [];
    const namesRef = push.words.filter((word) => /^(?!HEAD$|\d>)[^-]/.test(word)).length > 1;
    return { ...push, branch: namesRef ? undefined : (end ?? start).git?.branch };
  });
  return (name) => {
    const short = name.replace(/^refs\/(heads|tags)\//, '');
    return pushes.some(
      ({ words, hasTags, branch }) => words.includes(short) || (isBranch(name) ? branch === short : hasTags),
    );
  };
}

export function gitHistorySince(store: Store, target: Checkpoint, { snapshot, claims }: Present): GitHistory {
  const now = { tree: store.snapshots.view(snapshot).git, ...gitChangesSinceHead(store, snapshot, claims) };
  const later = Timeline.of(store).since(target.id).reverse();
  const moments: GitPoint[] = [...later.map((checkpoint) => gitPointOf(store, checkpoint)), now];
  const authors = new Map<string, GitAuthor[]>();
  const stagers = new Map<string, GitAuthor | undefined>();
  const noteStaged = (state: GitState | null, author?: GitAuthor) => {
    for (const key of state?.staged.map(String) ?? []) if (!stagers.has(key)) stagers.set(key, author);
  };
  const unstaged = new Map<string, Unstaged>();
  const noteUnstaged = (before: GitState | null, after: GitState | null, by: GitAuthor) => {
    const staying = new Set(after?.staged.map(String));
    for (const entry of before?.staged ?? []) {
      if (by === 'operation' || staying.has(String(entry))) continue;
      if (by === null) unstaged.delete(entry[0]);
      else if (stagers.get(String(entry)) === null) unstaged.set(entry[0], { entry, by });
    }
  };
  const steps = stepsElsewhere(store, target);
  let beforeDeletion: GitState | undefined;
  let previous = gitPointOf(store, target);
  let state = previous.tree ? readGitState(store, previous.tree) : null;
  noteStaged(state);
  for (const moment of moments) {
    if (!moment.tree) continue;
    if (moment.tree !== previous.tree) {
      const next = readGitState(store, moment.tree);
      const step = moment.gitChangedBy?.from === previous.tree ? moment.gitChangedBy : undefined;
      const stepOf = (name: string) => (step && !step.except?.includes(name) ? step : null);
      const authorOf = (name: string): GitAuthor => (previous.begins?.git ? 'operation' : stepOf(name));
      if (step) {
        const known = state ? remoteTips(state) : [];
        const fetched = next && !step.pushes ? remoteTips(next).filter((id) => !known.includes(id)) : [];
        steps.push({ by: step, made: moment.commits ?? [], fetched });
      }
      // A repository fresh from `git init` has a HEAD and an index, but those are not attributed to anyone.
      const isBlank = !state && next?.refs.branches.length === 0;
      if (!next) beforeDeletion = state ?? beforeDeletion;
      else if (!isBlank) {
        const removed = state ? remotesOf(state).filter((name) => !remotesOf(next).includes(name)) : [];
        for (const name of [
          ...differingNames(valuesOf(state), valuesOf(next)),
          ...removed.map((remote) => REMOTE + remote),
        ])
          authors.set(name, [...(authors.get(name) ?? []), authorOf(name)]);
      }
      noteUnstaged(state, next, authorOf(INDEX));
      noteStaged(next, authorOf(INDEX));
      state = next;
    }
    previous = moment;
  }
  const wasPushed = testOfPushes(store, [target, ...later]);
  const stagerOf: GitHistory['stagerOf'] = (entry) => stagers.get(String(entry));
  return { authors, stagerOf, unstaged: [...unstaged.values()], beforeDeletion, steps, wasPushed };
}
