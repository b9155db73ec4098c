// Puts some of the uncommitted work in git's index, without touching a file.

import { withScratch } from '../../adapters/git/user-repository.ts';
import { Refusal } from '../../base/errors.ts';
import { withActions } from '../../base/hint.ts';
import { opensStep, opensTurn } from '../../model/boundaries.ts';
import { subjectOf } from '../../model/checkpoint-details.ts';
import { FileVersions, type Version, type Writer } from '../../model/file-versions.ts';
import { Timeline } from '../../model/timeline.ts';
import type { Change } from '../../store/changes.ts';
import { changesBetween } from '../../store/changes.ts';
import type { Checkpoint } from '../../store/entries.ts';
import { type ConversationId, shortId } from '../../store/ids.ts';
import { gitMode, type Item } from '../../store/trees.ts';
import { checkpointOfNow } from '../capture/save.ts';
import type { Context } from '../core/context.ts';
import { PrivatePaths } from '../gate/private-paths.ts';
import { shareOf } from '../inspect/split-by-author.ts';
import { presentFiles } from '../recorder/present-files.ts';
import { applyChanges } from '../rewind/files/three-way.ts';
import { GitIndex } from './git-index.ts';

export interface StageRequest {
  /** Turns or steps. Without any, all the work of the conversation. */
  readonly works: readonly Checkpoint[];
  readonly conversation: ConversationId | undefined;
  readonly dryRun?: boolean;
}

export interface Unstaged {
  readonly path: string;
  readonly cause: 'mixed' | 'private' | 'unmerged' | 'too-large';
  /** Where the places begin whose lines cannot be parted. */
  readonly lines?: readonly number[];
}

export interface Staged {
  /** From how the index had each file to how it has it now. */
  readonly changes: readonly Change[];
  readonly left: readonly Unstaged[];
}

const differs = ({ before, after }: Change): boolean =>
  before?.id !== after?.id || (!!before && !!after && gitMode(before.mode) !== gitMode(after.mode));

/** What is to become of one file of the index. Undefined if there is nothing to stage. */
type Choice = (
  path: string,
  inIndex: Item | null,
  index: GitIndex,
) => { item: Item | null; mixed?: readonly number[] } | undefined;

function stage(project: Context, at: Checkpoint, choose: Choice, dryRun = false): Promise<Staged> {
  const { store } = project;
  const now = store.snapshots.view(at);
  const privatePaths = new PrivatePaths(project, at);
  return withScratch(store, (scratch) => {
    const index = new GitIndex(project, scratch);
    const [changes, left]: [Change[], Unstaged[]] = [[], []];
    for (const [path, inIndex] of index.files) {
      // That is a submodule, a nested repository, or a file that is not captured.
      if (!now.file(path) && (now.whyAbsent(path) || (!inIndex && now.folder(path) !== null))) continue;
      if (typeof inIndex === 'string') continue;
      const chosen = choose(path, inIndex, index);
      const change = { path, before: inIndex, after: chosen ? chosen.item : inIndex };
      if (chosen?.mixed) left.push({ path, cause: 'mixed', lines: chosen.mixed });
      if (!differs(change)) continue;
      if (index.unmerged.has(path)) left.push({ path, cause: 'unmerged' });
      else if (now.file(path)?.ignored === 'large') left.push({ path, cause: 'too-large' });
      else if (change.after && privatePaths.isPrivate(path)) left.push({ path, cause: 'private' });
      else changes.push(change);
    }
    if (!dryRun) index.write(changes);
    return { changes, left };
  });
}

function testOfWriters(
  { store }: Context,
  { works, conversation }: StageRequest,
): (writer: Writer | undefined) => boolean {
  const ids = works.map((named) => {
    const subject = subjectOf(store, named);
    if (opensTurn(subject) || opensStep(subject)) return subject.id;
    throw new Refusal(
      'invalid',
      `${shortId(named.id)} is neither a turn nor a step of an agent.`,
      withActions`${'log'} to see those.`,
    );
  });
  if (ids.length === 0 && conversation === undefined)
    throw new Refusal('not-found', 'No conversation has been recorded here.');
  return (writer) => {
    if (writer?.by !== 'agent') return false;
    if (ids.length === 0) return writer.conversation === conversation;
    return ids.some((id) => id === writer.step || id === writer.turnId);
  };
}

/** The name that a file had, if a wanted author has renamed it. */
function formerPath(newest: Version | null, isWanted: (writer: Writer) => boolean): string | undefined {
  for (let version = newest; version; version = version.sources[0] ?? null) {
    const earlier = version.sources[0]?.path;
    if (earlier !== undefined && earlier !== version.path) return isWanted(version.writer) ? earlier : undefined;
  }
  return undefined;
}

/** An earlier `stage` has changed only the index. A checkpoint of that would make `HEAD` mean something else. */
async function checkpointWithPresentFiles(project: Context): Promise<Checkpoint> {
  const { store } = project;
  const head = Timeline.of(store).find(store.summary().head?.id);
  const isSame = head && changesBetween(store, head, presentFiles(project, 'reading').snapshot).length === 0;
  return isSame ? head : checkpointOfNow(project);
}

export async function stageWork(project: Context, request: StageRequest): Promise<Staged> {
  const { host, store } = project;
  const isWanted = testOfWriters(project, request);
  const at = await checkpointWithPresentFiles(project);
  const versions = new FileVersions(host, store);
  const choose: Choice = (path, inIndex, { files }) => {
    const after = store.snapshots.view(at).file(path);
    const version = after && versions.at(path, at.id);
    const former = inIndex ? undefined : files.get(formerPath(version, isWanted) ?? '');
    const before = typeof former === 'object' ? former : inIndex;
    const { item, mixed } = shareOf(project, { path, before, after }, { versions, version, isWanted });
    return { item, mixed: mixed.length > 0 ? mixed : undefined };
  };
  return stage(project, at, choose, request.dryRun);
}

/** Each change is merged into what the index has. */
export function stageChanges(project: Context, at: Checkpoint, changes: readonly Change[]): Promise<Staged> {
  const byPath = new Map(changes.map((change) => [change.path, change]));
  const withGitMode = (item: Item | null) => item && { id: item.id, mode: gitMode(item.mode) };
  return stage(project, at, (path, inIndex) => {
    const change = byPath.get(path);
    if (!change) return undefined;
    const own = { path, before: withGitMode(change.before), after: withGitMode(change.after) };
    const { item, conflict } = applyChanges(project, inIndex, [own], { label: null, isByLine: true });
    return conflict ? { item: inIndex, mixed: [] } : { item };
  });
}
