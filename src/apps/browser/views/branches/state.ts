import type { BranchNode } from '../../../../operations/index.ts';

export interface BranchesView {
  readonly kind: 'branches';
  readonly nodes: readonly BranchNode[];
  readonly cursor: number;
  /** The name of the branch that is marked for a comparison. */
  readonly mark: string | null;
}

export const selectedBranch = ({ nodes, cursor }: BranchesView): BranchNode | undefined => nodes[cursor];
