// Moving among a plan's choices and files.

import { asOnePlan, type Plan, type PlannedFile } from '../../../../operations/index.ts';
import type { Browser } from '../../browser.ts';
import { withToggled } from '../../collections.ts';
import { findInList } from '../../keys/search-bindings.ts';
import { clamp } from '../../layout.ts';
import { openDiff } from '../diff/open.ts';
import { choose } from './choosing.ts';
import { type PlanItem, planItems } from './items.ts';
import type { PlanView } from './state.ts';

const selectedItem = (view: PlanView): PlanItem | undefined =>
  view.cursor === null ? undefined : planItems(view)[view.cursor];

export function moveInPlan(browser: Browser, lines: number, view: PlanView): void {
  if (view.cursor !== null || view.choices.length === 1) {
    const cursor = clamp((view.cursor ?? -1) + lines, 0, planItems(view).length - 1);
    return browser.updateView('plan', { cursor });
  }
  if (view.isUndecided) return browser.updateView('plan', { isUndecided: false, alert: null });
  // The menu moves one item at a time, and would wrap round at its ends.
  const distance = clamp(view.chosen + lines, 0, view.choices.length - 1) - view.chosen;
  for (let step = 0; step < Math.abs(distance); step++) browser.outside.sendToMenu(distance > 0 ? 'down' : 'up');
}

export function findInPlan(browser: Browser, steps: -1 | 0 | 1, view: PlanView): void {
  const cursor = findInList(
    browser,
    planItems(view).map(({ path }) => path),
    view.cursor ?? 0,
    steps,
  );
  if (cursor !== undefined) browser.updateView('plan', { cursor });
}

export function switchFocus(browser: Browser, view: PlanView): void {
  const movesToFiles = view.cursor === null && planItems(view).length > 0;
  browser.updateView('plan', { cursor: movesToFiles ? 0 : null });
}

export function toggleFile(browser: Browser, view: PlanView): void {
  if (view.cursor === null) return switchFocus(browser, view);
  const item = selectedItem(view);
  if (!item?.canToggle) return;
  const path = item.database ?? item.path;
  if (item.isPrivate || view.include.includes(path))
    browser.updateView('plan', { include: withToggled(view.include, path) });
  else browser.updateView('plan', { except: withToggled(view.except, path) });
  choose(browser, view.chosen);
}

/** The diff is read from this store, which has the files of all the repository's worktrees. */
function readableFiles(plan: Plan): readonly PlannedFile[] {
  const inThisStore = (part: Plan): Plan => (part.isInAskedStore ? part : { ...part, files: [] });
  return asOnePlan({ ...inThisStore(plan), elsewhere: plan.elsewhere.map(inThisStore) }).files;
}

export function openPlanDiff(browser: Browser, view: PlanView): void {
  if (!view.shown || view.awaited) return;
  browser.invalidateFiles();
  const source = { key: `plan:${browser.state.filesVersion}`, changes: readableFiles(view.shown.plan) };
  openDiff(browser, { title: 'What would change', source, before: null }, selectedItem(view)?.path);
}
