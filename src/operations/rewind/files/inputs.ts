import type { SnapshotView } from '../../../store/snapshot.ts';
import type { PrivateRules } from './private-rules.ts';
import type { Selection } from './selection.ts';
import type { Strategy } from './strategy.ts';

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
