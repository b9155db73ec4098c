import { formatAge } from '../../base/durations.ts';
import { shorten } from '../../base/text.ts';
import {
  type Checkpoint,
  completionOf,
  type Flag,
  foreignOf,
  fullBranchOf,
  type LogEntry,
  type Names,
  originOf,
  type Project,
  pinsOf,
  promptOf,
  shortId,
  type TurnCommit,
  tagsOf,
  takenAt,
  toolOf,
  type WorkAuthor,
} from '../../operations/index.ts';
import type { Invocation } from './command.ts';
import type { Output } from './output.ts';

/** The public JSON form of a checkpoint. */
export function checkpointJson(project: Project, checkpoint: Checkpoint, names = project.names()) {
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
    prompt: promptOf(checkpoint) ?? null,
    tool: toolOf(checkpoint)?.name ?? null,
    risky: takenAt(checkpoint, 'prompt')?.risky === true,
    branch: fullBranchOf(checkpoint),
    origin: originOf(checkpoint) ?? null,
    worktree: foreignOf(checkpoint)?.root ?? project.root,
    pins: pinsOf(names, id),
    tags: tagsOf(checkpoint) ?? [],
    skipped: project.skipped(checkpoint),
  };
}

export const commitsJson = (commits: readonly TurnCommit[]) =>
  commits.map(({ id, subject, step }) => ({ id, subject, step }));

export const flagsJson = (flags: readonly Flag[]) => flags.map(({ kind, step, path }) => ({ kind, step, path }));

/** Whose changes a checkpoint recorded, where they are no part of its own turn or step. */
export const CHANGES_BEFORE: Readonly<Record<WorkAuthor, string>> = {
  user: 'your edits',
  git: "a move of git's HEAD",
  uncertain: 'changes of uncertain origin',
  agent: "the agent's changes",
  'earlier-turn': 'earlier work of an agent',
  rewind: 'a rewind',
};

/** What `log` adds to a row. */
export interface RowExtras {
  /** It goes before the description. */
  readonly session?: string;
  readonly facts?: readonly string[];
  readonly isShort?: boolean;
}

export function checkpointLine(
  out: Output,
  names: Names,
  { checkpoint, rewound, changedBy = [] }: LogEntry,
  now: number,
  { session, facts = [], isShort }: RowExtras = {},
): string {
  const { id, time, trigger, description, major } = checkpoint;
  const isElsewhere = fullBranchOf(checkpoint) !== names.currentBranch;
  const marks = [
    ...pinsOf(names, id).map((name) => `[pin: ${name}]`),
    ...(tagsOf(checkpoint) ?? []).map((tag) => `#${tag}`),
    ...changedBy.flatMap((by) =>
      by === 'agent' || completionOf(checkpoint) ? [] : [`(${CHANGES_BEFORE[by]} before it)`],
    ),
    ...(takenAt(checkpoint, 'prompt')?.risky ? ['(risky)'] : []),
    ...(isElsewhere ? [`(${fullBranchOf(checkpoint)})`] : []),
    ...(rewound && !isElsewhere ? ['(rewound)'] : []),
  ].join(' ');
  const told = facts.join(', ');
  const taken = [marks, told, session].reduce((total, part) => total + (part ? part.length + 2 : 0), isShort ? 9 : 30);
  return [
    out.style('yellow', shortId(id)),
    ...(isShort
      ? []
      : [out.style('dim', formatAge(now - Date.parse(time)).padStart(4)), out.style('cyan', trigger.padEnd(13))]),
    ...(session ? [out.style('green', session)] : []),
    out.style(rewound || !major ? 'dim' : null, shorten(description, Math.max(20, out.columns - taken))),
    ...(told ? [out.style('dim', told)] : []),
    ...(marks ? [out.style('magenta', marks)] : []),
  ].join(isShort ? ' ' : '  ');
}

export function printCheckpoints(
  { host, out, options }: Pick<Invocation<object>, 'host' | 'out' | 'options'>,
  project: Project,
  listed: readonly LogEntry[],
  ifNone: string,
): void {
  const names = project.names();
  const now = host.now();
  if (options.json)
    out.json(listed.map(({ checkpoint, changedBy }) => ({ ...checkpointJson(project, checkpoint, names), changedBy })));
  else if (listed.length === 0) out.tell(ifNone);
  else out.page(listed.map((placed) => `${checkpointLine(out, names, placed, now)}\n`).join(''));
}
