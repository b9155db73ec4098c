import { nounOf } from '../../../../operations/index.ts';
import { type BindingTable, type FooterHint, hint } from '../../keys/binding.ts';
import { closingBindings, GLOBAL_BINDINGS, movementBindings } from '../../keys/common-bindings.ts';
import { searchBindings } from '../../keys/search-bindings.ts';
import { bodyArea } from '../../layout.ts';
import type { State } from '../../state.ts';
import { findInPlan, moveInPlan, openPlanDiff, switchFocus, toggleFile } from './actions.ts';
import { confirmPlan } from './confirming.ts';
import { planItems } from './items.ts';
import type { PlanView } from './state.ts';

const mayHaveFiles = (view: PlanView): boolean => !view.shown || planItems(view).some(({ canToggle }) => canToggle);

function confirmHint(_: State, { shown, isUndecided }: PlanView): FooterHint | undefined {
  if (shown?.plan.obstacle?.kind === 'same-lines') return { place: 1, label: 'choose' };
  if (!shown || isUndecided || shown.plan.obstacle || shown.plan.isNeedless) return undefined;
  return { place: 1, label: shown.plan.kind === 'review' ? 'apply' : nounOf(shown.plan.kind) };
}

export const PLAN_BINDINGS: BindingTable<PlanView> = {
  toggle: {
    keys: ['space'],
    description: 'leave a file alone, or include it',
    run: toggleFile,
    footer: hint(5, 'toggle', (_, view) => mayHaveFiles(view) && view.cursor !== null),
  },
  focus: {
    keys: ['tab', 'shift-tab'],
    description: 'switch between choices and files',
    run: switchFocus,
    footer: hint(4, 'pick files', (_, view) => mayHaveFiles(view) && view.cursor === null),
  },
  confirm: { keys: ['enter'], description: 'go ahead', run: confirmPlan, footer: confirmHint },
  diff: {
    keys: ['d'],
    description: 'see what it would change',
    run: openPlanDiff,
    footer: hint(3, 'diff', (_, view) => mayHaveFiles(view)),
  },
  enlarge: {
    keys: ['z'],
    description: 'read the notes in full, or show the files again',
    run: (browser, { showsNotes }) => browser.updateView('plan', { showsNotes: !showsNotes, cursor: null }),
    footer: hint(3.5, 'files', (_, { showsNotes }) => showsNotes === true),
  },
  ...searchBindings(findInPlan),
  ...movementBindings(moveInPlan, (state) => bodyArea(state).height >> 1),
  ...closingBindings(hint(2, 'cancel')),
  ...GLOBAL_BINDINGS,
};
