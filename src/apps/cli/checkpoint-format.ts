import { formatAge } from '../../base/durations.ts';
import { shorten } from '../../base/text.ts';
import type { LogEntry } from '../../model/log.ts';
import type { Authorship } from '../../store/entries.ts';
import { type Checkpoint, placeOf, shortId } from '../../store/entries.ts';
import { DamagedObject } from '../../store/objects.ts';
import type { Skipped } from '../../store/snapshot.ts';
import type { Store } from '../../store/store.ts';
import { currentBranch, pinsOf, type Summary } from '../../store/summary.ts';
import type { Invocation } from './command.ts';
import type { Output } from './output.ts';

function skippedIn(store: Store, checkpoint: Checkpoint): Skipped[] {
  try {
    return store.snapshots.view(checkpoint).skipped();
  } catch (error) {
    if (error instanceof DamagedObject) return [{ path: '.', reason: 'damaged in the store' }];
    throw error;
  }
}

/** The public JSON form of a checkpoint. */
export function checkpointJson(store: Store, checkpoint: Checkpoint, summary = store.summary()) {
  const { id, parent, tree, time, major, description, trigger, anchor } = checkpoint;
  return {
    id,
    parent,
    tree,
    time,
    major,
    description,
    trigger,
    agent: anchor?.agent ?? null,
    session: anchor?.session ?? null,
    prompt: checkpoint.prompt ?? null,
    tool: checkpoint.tool?.name ?? null,
    risky: checkpoint.risky === true,
    branch: placeOf(checkpoint),
    origin: checkpoint.origin ?? null,
    pins: pinsOf(summary, id),
    tags: checkpoint.tags ?? [],
    skipped: skippedIn(store, checkpoint),
  };
}

/** Whose changes a checkpoint recorded, where they are no part of its own turn or step. */
export const CHANGES_BEFORE: Readonly<Record<Authorship['by'], string>> = {
  user: 'your edits',
  git: "a move of git's HEAD",
  uncertain: 'changes of uncertain origin',
  agent: 'earlier work of an agent',
  rewind: 'a rewind',
};

function checkpointLine(
  out: Output,
  summary: Summary,
  { checkpoint, rewound, changedBy = [] }: LogEntry,
  now: number,
): string {
  const { id, time, trigger, description, major } = checkpoint;
  const marks = [
    ...pinsOf(summary, id).map((name) => `[pin: ${name}]`),
    ...(checkpoint.tags ?? []).map((tag) => `#${tag}`),
    ...changedBy.flatMap((by) => (by === 'agent' || checkpoint.completes ? [] : [`(${CHANGES_BEFORE[by]} before it)`])),
    ...(checkpoint.risky ? ['(risky)'] : []),
    ...(placeOf(checkpoint) !== currentBranch(summary) ? [`(${placeOf(checkpoint)})`] : rewound ? ['(rewound)'] : []),
  ].join(' ');
  const text = shorten(description, Math.max(20, out.columns - 32 - marks.length));
  return [
    out.style('yellow', shortId(id)),
    out.style('dim', formatAge(now - Date.parse(time)).padStart(4)),
    out.style('cyan', trigger.padEnd(13)),
    out.style(rewound || !major ? 'dim' : null, text),
    ...(marks ? [out.style('magenta', marks)] : []),
  ].join('  ');
}

export function printCheckpoints(
  { host, out, options }: Pick<Invocation<object>, 'host' | 'out' | 'options'>,
  store: Store,
  listed: readonly LogEntry[],
  ifNone: string,
): void {
  const [summary, now] = [store.summary(), host.now()];
  if (options.json)
    out.json(listed.map(({ checkpoint, changedBy }) => ({ ...checkpointJson(store, checkpoint, summary), changedBy })));
  else if (listed.length === 0) out.tell(ifNone);
  else out.page(listed.map((placed) => `${checkpointLine(out, summary, placed, now)}\n`).join(''));
}
