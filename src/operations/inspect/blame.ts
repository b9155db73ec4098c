// Who wrote each line of a file.

import { pathIn, readProjectFile, statPath } from '../../adapters/workspace/read-file.ts';
import { decodeText, isBinary } from '../../base/decode.ts';
import { Refusal } from '../../base/errors.ts';
import { count, splitLines } from '../../base/text.ts';
import { FileVersions, type Version, type Writer } from '../../model/file-versions.ts';
import { promptOf } from '../../store/checkpoint-facts.ts';
import type { Checkpoint } from '../../store/entries.ts';
import { type CheckpointId, shortId } from '../../store/ids.ts';
import { hashObject } from '../../store/object-id.ts';
import type { Item } from '../../store/trees.ts';
import type { Context } from '../core/context.ts';
import { diffContent, lineAfter } from '../diff/line-diff.ts';
import { presentFiles } from '../recorder/present-files.ts';
import { unrecordedNow } from '../rewind/present.ts';
import { LineFollower } from './line-writers.ts';

export interface BlameRequest {
  readonly path: string;
  /** Without it, the file as it is now. */
  readonly at?: Checkpoint;
  /** The first and the last, counted from 1. */
  readonly lines?: readonly [number, number];
  readonly ignoresSpace?: boolean;
}

export interface BlameLine {
  readonly line: number;
  readonly text: string;
  readonly by: Writer['by'];
  readonly agent: string | null;
  readonly turn: CheckpointId | null;
  readonly step: CheckpointId | null;
  readonly prompt: string | null;
  readonly time: string | null;
}

export function presentVersion(project: Context, path: string): Version | null {
  const { host, store } = project;
  const [head, versions] = [store.summary().head, new FileVersions(host, store)];
  if (!head) return null;
  // Usually the last checkpoint has it, and the other files need no look.
  const recorded = store.snapshots.view(head).file(path);
  const reading = recorded && readProjectFile(store.project, path, Infinity);
  const isRecorded = reading && typeof reading !== 'string' && hashObject('blob', reading.data) === recorded.id;
  return isRecorded ? versions.at(path, head.id) : versions.now(path, head.id, unrecordedNow(project));
}

function whyNoVersion({ store }: Context, { path, at }: BlameRequest): Refusal {
  const snapshot = at ?? store.summary().head;
  const view = snapshot && store.snapshots.view(snapshot);
  if (path === '' || (view && view.anyFolder(path) !== null))
    return new Refusal('invalid', `${path || '.'} is a folder.`, 'Name one file.');
  const reason = view?.whyAbsent(path);
  if (reason || (!at && statPath(pathIn(store.project, path))))
    return new Refusal('not-found', `${path} has not been captured${reason ? ` (${reason})` : ''}.`);
  const hint = 'Check the spelling. `rewind-tui log -- PATH` lists where it changed, and --at takes one of those.';
  return new Refusal('not-found', `There is no ${path} ${at ? `at ${shortId(at.id)}` : 'now'}.`, hint);
}

export function blame(project: Context, request: BlameRequest): { readonly item: Item; readonly lines: BlameLine[] } {
  const { host, store } = project;
  const { path, at, lines: [first, last] = [1, Infinity], ignoresSpace = false } = request;
  const newest = at ? new FileVersions(host, store).at(path, at.id) : presentVersion(project, path);
  if (!newest) throw whyNoVersion(project, request);
  const content = store.content(newest.item);
  if (isBinary(content))
    throw new Refusal('unsupported', `${path} is a binary file.`, '`rewind-tui log -- PATH` lists who changed it.');
  const texts = splitLines(decodeText(content) ?? '');
  if (request.lines && first > texts.length)
    throw new Refusal('invalid', `${path} has only ${count(texts.length, 'line')}.`);
  const wanted = [...texts.keys()].slice(first - 1, last);
  const writers = new LineFollower(project, ignoresSpace).writersOf(newest, wanted);
  const turns = new Map(Array.from(new Set(writers.values()), (writer) => [writer, writer.turn?.()?.entry]));
  const lines = wanted.map((line): BlameLine => {
    const writer = writers.get(line) ?? newest.writer;
    const { by, step = null, time = null } = writer;
    const turn = turns.get(writer);
    const text = texts[line]?.replace(/\r?\n$/, '') ?? '';
    const agent = turn?.anchor?.agent ?? null;
    return { line: line + 1, text, by, agent, turn: turn?.id ?? null, step, prompt: promptOf(turn) ?? null, time };
  });
  return { item: newest.item, lines };
}

export interface FormerName {
  readonly path: string;
  /** When it was renamed. Another file may have had that name since. */
  readonly until: string;
}

/** The names that a file had before, the latest first. */
export function formerNames(project: Context, path: string): FormerName[] {
  const names: FormerName[] = [];
  for (let version = presentVersion(project, path); version; version = version.sources[0] ?? null) {
    const earlier = version.sources[0]?.path;
    const until = version.writer.time ?? new Date(project.host.now()).toISOString();
    if (earlier !== undefined && earlier !== version.path) names.push({ path: earlier, until });
  }
  return names;
}

/** Where a line of one version of a file is now, counted from 0. Undefined if the file is gone. */
export function lineNow(project: Context, path: string, version: Item, line: number): number | undefined {
  const { host, store } = project;
  const after = store.snapshots.view(presentFiles(project, 'reading').snapshot).file(path);
  if (!after) return undefined;
  const content = diffContent(host, store, { before: version, after });
  return 'edits' in content ? lineAfter(content.edits, line) : 0;
}
