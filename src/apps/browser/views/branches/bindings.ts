import type { BranchNode } from '../../../../operations/index.ts';
import type { Browser } from '../../browser.ts';
import { type BindingTable, hint } from '../../keys/binding.ts';
import { closingBindings, GLOBAL_BINDINGS, movementBindings } from '../../keys/common-bindings.ts';
import { searchBindings } from '../../keys/search-bindings.ts';
import { bodyArea } from '../../layout.ts';
import { planMerge, planNewBranch, planSwitch } from '../plan/requests.ts';
import { askToDelete, compareWithCurrent, findInBranches, markOrCompareBranch, moveInBranches } from './actions.ts';
import { type BranchesView, selectedBranch } from './state.ts';

function onSelected(act: (browser: Browser, branch: BranchNode, view: BranchesView) => void | Promise<void>) {
  return (browser: Browser, view: BranchesView) => {
    const branch = selectedBranch(view);
    return branch && act(browser, branch, view);
  };
}

function whyNotDeletable(_: Browser, view: BranchesView): string | undefined {
  const branch = selectedBranch(view);
  return branch?.isCurrent ? `${branch.name} is the current branch. Switch to another first.` : undefined;
}

export const BRANCHES_BINDINGS: BindingTable<BranchesView> = {
  confirm: {
    keys: ['enter'],
    description: 'switch to this branch',
    run: onSelected(planSwitch),
    footer: hint(1, 'switch'),
  },
  mark: {
    keys: ['m'],
    description: 'mark a branch, then compare another with it',
    run: onSelected(markOrCompareBranch),
    footer: hint(4, 'compare'),
  },
  compareNow: {
    keys: ['='],
    description: 'compare with the files as they are now',
    run: onSelected(compareWithCurrent),
  },
  newBranch: {
    keys: ['B'],
    description: 'start a branch from now',
    run: (browser) => planNewBranch(browser),
    footer: hint(2, 'new'),
  },
  merge: {
    keys: ['M'],
    description: 'merge this branch into the current one',
    run: onSelected(planMerge),
    footer: hint(3, 'merge'),
  },
  deleteBranch: {
    keys: ['x'],
    description: 'delete this branch',
    run: onSelected(askToDelete),
    whyDisabled: whyNotDeletable,
    footer: hint(6, 'delete'),
  },
  ...searchBindings(findInBranches),
  ...movementBindings(moveInBranches, (state) => bodyArea(state).height),
  ...closingBindings(hint(5, 'back')),
  ...GLOBAL_BINDINGS,
};
