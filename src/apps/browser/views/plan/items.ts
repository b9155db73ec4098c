import { basename, dirname, join } from 'node:path';
import { comparePaths } from '../../../../base/project-paths.ts';
import {
  asOnePlan,
  isReversal,
  type LineCounts,
  type Plan,
  type PlannedFile,
  partsOf,
} from '../../../../operations/index.ts';
import { describeFile, describeLeft, looseFolders, verbOf } from '../../../wording/files.ts';
import { remember } from '../../collections.ts';
import type { CountedPlan } from '../../queries/queries.ts';
import type { PlanView } from './state.ts';

export interface PlanItem {
  readonly verb: string;
  readonly path: string;
  readonly counts?: LineCounts;
  readonly note: string;
  /** The database that it goes with. */
  readonly database?: string;
  readonly canToggle: boolean;
  readonly isGit?: boolean;
  /** It is left unless the user includes it. */
  readonly isPrivate?: boolean;
}

/** An undo takes git back if its operation did, so there the line cannot be switched off. */
function gitItems(plan: Plan): PlanItem[] {
  const { kind } = plan;
  const all = partsOf(plan).flatMap(({ git }) => (git && git.moves.length + git.remotes.length > 0 ? git : []));
  const git = all.find(({ isWanted }) => isWanted) ?? all[0];
  if (!git) return [];
  const note = git.isWanted ? 'refs, stashes and index' : 'toggle it to take git back too';
  return [{ verb: git.isWanted ? 'restore' : 'leave', path: '.git', note, canToggle: !isReversal(kind), isGit: true }];
}

/** A file that the user has switched off can still be toggled, so it keeps its place among the others. */
function listItems({ plan: parts, counts }: CountedPlan): PlanItem[] {
  const plan = asOnePlan(parts);
  const databaseOf = ({ path, database }: PlannedFile) => database && join(dirname(path), basename(database));
  const files = plan.files.map((file, index) => ({
    verb: verbOf(file, plan),
    path: file.path,
    counts: counts[index],
    note: describeFile(file),
    canToggle: true,
    database: databaseOf(file),
  }));
  const folders = looseFolders(plan).map((folder) => ({ ...folder, note: '', canToggle: false }));
  const kept = plan.kept.map(({ path, reason }) => ({
    verb: 'leave',
    path,
    note: describeLeft(reason),
    canToggle: reason.kind === 'excepted' || reason.kind === 'private',
    isPrivate: reason.kind === 'private',
  }));
  return [
    ...gitItems(parts),
    ...[...files, ...folders, ...kept].sort(
      (a, b) => Number(b.canToggle) - Number(a.canToggle) || comparePaths(a.path, b.path),
    ),
  ];
}

const itemsOfPlan = new WeakMap<CountedPlan, PlanItem[]>();

/** The rows of the plan that is shown. */
export function planItems({ shown }: PlanView): readonly PlanItem[] {
  return shown ? remember(itemsOfPlan, shown, () => listItems(shown)) : [];
}
