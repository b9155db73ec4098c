import { basename, dirname, join } from 'node:path';
import { comparePaths } from '../../../../base/project-paths.ts';
import { asOnePlan, type LineCounts, type PlannedFile } from '../../../../operations/index.ts';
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
  /** It is left unless the user includes it. */
  readonly isPrivate?: boolean;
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
  return [...files, ...folders, ...kept].sort(
    (a, b) => Number(b.canToggle) - Number(a.canToggle) || comparePaths(a.path, b.path),
  );
}

const itemsOfPlan = new WeakMap<CountedPlan, PlanItem[]>();

/** The rows of the plan that is shown. */
export function planItems({ shown }: PlanView): readonly PlanItem[] {
  return shown ? remember(itemsOfPlan, shown, () => listItems(shown)) : [];
}
