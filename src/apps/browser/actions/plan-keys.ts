// The keys inside a plan: choosing, leaving files alone, and confirming.

import { describeError, Refusal } from '../../../base/errors.ts';
import { isNeedless, PlanChanged } from '../../../operations/rewind/plan.ts';
import { summariseOutcome } from '../../../operations/rewind/plan-words.ts';
import type { Browser } from '../browser.ts';
import { layoutOf } from '../layout.ts';
import { planItems } from '../plan-items.ts';
import { movesBy } from './movement.ts';
import { showDiff } from './reading.ts';
import { choose, planView } from './rewinding.ts';

async function confirm(browser: Browser): Promise<void> {
  const view = planView(browser);
  // Only a plan that has been on the screen can be confirmed.
  const drawn = browser.drawn.getState().views.findLast((other) => other.kind === 'plan');
  if (!view?.shown || view.awaited || drawn?.shown !== view.shown) return;
  const { plan } = view.shown;
  if (plan.obstacle) return;
  if (isNeedless(plan)) return browser.updateView('plan', { alert: 'There is nothing to do.' });
  const stopping =
    plan.agent?.action === 'restart'
      ? `Stopping ${plan.agent.process.agent}, writing, and starting it again…`
      : 'Writing…';
  browser.updateView('plan', { working: stopping, alert: null });
  try {
    const onProgress = ({ done, total }: { done: number; total: number }) =>
      done > 0 && browser.updateView('plan', { working: `Writing file ${done} of ${total}…` });
    const outcome = await browser.outside.execute(plan, onProgress);
    const [command, does] =
      plan.request.kind === 'undo' ? (['redo', 'redoes'] as const) : (['undo', 'undoes'] as const);
    browser.refresh();
    browser.set({ views: [], following: true, focus: 'list', mark: null });
    browser.say(
      outcome.conflicts.length > 0 ? 'error' : 'success',
      [
        summariseOutcome(outcome, plan),
        ...outcome.notes,
        `${browser.outside.keymap.label(command, 'timeline')} ${does} it.`,
      ].join(' '),
    );
  } catch (error) {
    browser.refresh();
    const changed = error instanceof PlanChanged;
    const alert = changed
      ? 'Things have changed since that plan, so nothing was written. This is the new plan.'
      : `It failed: ${describeError(error)}`;
    browser.updateView('plan', { working: null, alert, cursor: null });
    if (changed || error instanceof Refusal) choose(browser, view.chosen);
  }
}

function move(browser: Browser, lines: number): void {
  const view = planView(browser);
  if (!view) return;
  const clamp = (index: number, length: number) => Math.max(0, Math.min(length - 1, index));
  if (view.cursor !== null || view.choices.length === 1) {
    browser.updateView('plan', { cursor: clamp((view.cursor ?? -1) + lines, planItems(view).length) });
  } else if (clamp(view.chosen + lines, view.choices.length) !== view.chosen)
    choose(browser, clamp(view.chosen + lines, view.choices.length));
}

function toggleFile(browser: Browser): void {
  const view = planView(browser);
  if (!view) return;
  if (view.cursor === null) return switchFocus(browser);
  const item = planItems(view)[view.cursor];
  if (!item?.canToggle) return;
  const except = view.except.includes(item.path)
    ? view.except.filter((path) => path !== item.path)
    : [...view.except, item.path];
  browser.updateView('plan', { except });
  choose(browser, view.chosen);
}

function switchFocus(browser: Browser): void {
  const view = planView(browser);
  if (view) browser.updateView('plan', { cursor: view.cursor === null && planItems(view).length > 0 ? 0 : null });
}

function showPlanDiff(browser: Browser): void {
  const view = planView(browser);
  if (!view?.shown || view.awaited) return;
  const { files } = view.shown.plan;
  browser.set({ epoch: browser.state.epoch + 1 });
  const source = { key: `plan:${browser.state.epoch}`, changes: files };
  showDiff(
    browser,
    { title: 'What would change', source, before: null },
    view.cursor === null ? undefined : planItems(view)[view.cursor]?.path,
  );
}

export const PLAN_ACTIONS = {
  ...movesBy(move, ({ state }) => layoutOf(state).body.height >> 1),
  top: (browser: Browser) => move(browser, -Infinity),
  bottom: (browser: Browser) => move(browser, Infinity),
  toggle: toggleFile,
  focus: switchFocus,
  diff: showPlanDiff,
  confirm,
};
