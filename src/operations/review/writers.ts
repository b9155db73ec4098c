// Who made a hunk.

import { Refusal } from '../../base/errors.ts';
import { take } from '../../base/sequences.ts';
import { splitLines } from '../../base/text.ts';
import { historyOf } from '../../model/file-history.ts';
import { FileVersions, type Writer } from '../../model/file-versions.ts';
import { changesCountOf } from '../../model/pickaxe.ts';
import { wasGitUsed } from '../../model/recorded-changes.ts';
import { spansByPath } from '../../model/spans.ts';
import { Timeline } from '../../model/timeline.ts';
import { authorOf } from '../../model/work.ts';
import { promptOf } from '../../store/checkpoint-facts.ts';
import { type Checkpoint, type Completion, makesNewContent } from '../../store/entries.ts';
import type { CheckpointId } from '../../store/ids.ts';
import type { Context } from '../core/context.ts';
import { type BlameLine, blame } from '../inspect/blame.ts';
import type { Hunk, HunkedFile } from './hunks.ts';

export type HunkWriter = Pick<BlameLine, 'by' | 'turn' | 'step' | 'prompt'>;

const UNKNOWN: HunkWriter = { by: 'unrecorded', turn: null, step: null, prompt: null };
/** In checkpoints. */
const FURTHEST_BACK = 3000;

function asHunkWriter({ by, turn, step }: Writer): HunkWriter {
  const start = turn?.()?.entry;
  return { by, turn: start?.id ?? null, step: step ?? null, prompt: promptOf(start) ?? null };
}

/** For a removal that came with git. Without a text, it is that of the file. */
function firstRemoverOf(versions: FileVersions, path: string, text: string | undefined): Writer | undefined {
  if (text === undefined) return versions.lastToChange(path, (_, after) => after === null);
  const lines = splitLines(Buffer.from(text).toString('latin1')).sort((a, b) => b.length - a.length);
  return versions.removersOf(path, lines.slice(0, 1)).get(lines[0] ?? '')?.[0];
}

const returnTarget = (completion: Completion | undefined): CheckpointId | undefined =>
  completion && !makesNewContent(completion.kind) ? completion.target : undefined;

/**
 * The latest work that changed a file, or with a text the latest that took it out or put it in. If that was a return to
 * an earlier state, the search goes on from there.
 */
function lastWriterOf({ host, store }: Context, path: string, text?: string): HunkWriter {
  let otherwise = UNKNOWN;
  const history = historyOf(store, [path], true, text === undefined ? undefined : changesCountOf(store, text));
  let returnedTo: CheckpointId | undefined;
  for (const { checkpoint, work } of take(history, FURTHEST_BACK)) {
    if (returnedTo !== undefined && checkpoint.id !== returnedTo) continue;
    const latest = work.find(({ start }) => start.id !== returnedTo);
    returnedTo = latest?.kind === 'operation' ? returnTarget(latest.completion) : undefined;
    if (returnedTo && otherwise === UNKNOWN) otherwise = { ...UNKNOWN, by: 'user', step: checkpoint.id };
    if (!latest || returnedTo) continue;
    const span = spansByPath(store, latest.spans).get(path)?.at(-1);
    const isBrought = span && wasGitUsed(store, span.from, span.to);
    const first = isBrought ? firstRemoverOf(new FileVersions(host, store), path, text) : undefined;
    if (first) return asHunkWriter(first);
    const author = authorOf(latest);
    if (author === 'rewind') return { ...UNKNOWN, by: 'user', step: checkpoint.id };
    if (author === 'earlier-turn') return { ...UNKNOWN, by: 'agent', step: checkpoint.id };
    if (author !== 'agent') return { ...UNKNOWN, by: author, step: checkpoint.id };
    const turn = Timeline.of(store).find(checkpoint.turn);
    return { by: 'agent', turn: turn?.id ?? null, step: checkpoint.id, prompt: promptOf(turn) ?? null };
  }
  return otherwise;
}

function blamedLines(project: Context, path: string, at: Checkpoint): readonly BlameLine[] {
  try {
    return blame(project, { path, at }).lines;
  } catch (error) {
    if (error instanceof Refusal) return [];
    throw error;
  }
}

/** Those who wrote most lines come first. */
function writersAmong(lines: readonly BlameLine[]): HunkWriter[] {
  const shares = new Map<string, { writer: HunkWriter; lines: number }>();
  for (const { by, turn, step, prompt } of lines) {
    const share = shares.get(turn ?? by) ?? { writer: { by, turn, step, prompt }, lines: 0 };
    shares.set(turn ?? by, { ...share, lines: share.lines + 1 });
  }
  return [...shares.values()].sort((a, b) => b.lines - a.lines).map(({ writer }) => writer);
}

/** For a file as `at` has it. Each hunk has at least one writer. */
export function writersIn(project: Context, file: HunkedFile, at: Checkpoint): (hunk: Hunk) => HunkWriter[] {
  const { store } = project;
  const lines = file.after ? blamedLines(project, file.path, at) : [];
  return ({ kind, edits }) => {
    const added = edits.flatMap((edit) => lines.slice(edit.new, edit.new + edit.added));
    if (added.length > 0) return writersAmong(added);
    const [first] = edits;
    if (kind !== 'lines' || !first || !file.before) return [lastWriterOf(project, file.path)];
    const removed = splitLines(store.content(file.before).toString()).slice(first.old, first.old + first.removed);
    return [lastWriterOf(project, file.path, removed.join(''))];
  };
}
