import { isWithin } from '../../../base/project-paths.ts';
import type { SnapshotView } from '../../../store/snapshot.ts';
import type { PrivateRules } from './private-rules.ts';
import type { Strategy } from './strategy.ts';

/** What the user has said about paths. */
export interface Selection {
  /** With none, the whole project. */
  readonly paths: readonly string[];
  readonly except: readonly string[];
  readonly include: readonly string[];
}

export const isIncluded = ({ include }: Selection, path: string): boolean =>
  include.some((included) => isWithin(path, included));

export const isExcepted = ({ except }: Selection, path: string): boolean =>
  except.some((excepted) => isWithin(path, excepted));

/** What files, databases and folders are all planned from. */
export interface PlanningInputs {
  readonly root: string;
  readonly strategy: Strategy;
  readonly selection: Selection;
  readonly rules: PrivateRules;
  readonly now: SnapshotView;
  readonly target: SnapshotView;
  /** Whether a path is inside a linked worktree, which is a project of its own and is never written to. */
  isInWorktree(path: string): boolean;
}
