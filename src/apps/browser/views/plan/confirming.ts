import { describeError, Refusal, toFailure } from '../../../../base/errors.ts';
import { listPaths } from '../../../../base/text.ts';
import {
  asOneOutcome,
  asOnePlan,
  type Outcome,
  type Plan,
  PlanChanged,
  withScope,
} from '../../../../operations/index.ts';
import { fallsShort, outcomeAlarms, outcomeNotes, summariseOutcome } from '../../../wording/summary.ts';
import type { Browser } from '../../browser.ts';
import { LIST_IN_FOCUS } from '../timeline/state.ts';
import { choose } from './choosing.ts';
import type { PlanView } from './state.ts';

function firstProgress({ agent }: Plan): string {
  return agent?.action === 'restart' ? `Stopping ${agent.process.agent}, writing, and starting it again…` : 'Writing…';
}

function reportSuccess(browser: Browser, parts: Plan, outcomes: Outcome, more: readonly string[]): void {
  const [plan, outcome] = [asOnePlan(parts), asOneOutcome(parts, outcomes)];
  const { keymap } = browser.outside;
  const wayBack =
    plan.kind === 'undo'
      ? `${keymap.label('redo', 'timeline')} redoes it.`
      : `${keymap.label('undo', 'timeline')} undoes it.`;
  browser.refresh();
  browser.set({ views: [], query: '', ...LIST_IN_FOCUS, mark: null });
  const sentences = [...outcomeAlarms(outcome, plan), summariseOutcome(outcome, plan), ...outcomeNotes(outcome)];
  browser.set({
    message: {
      tone: fallsShort(outcome, plan) ? 'error' : 'success',
      text: [...sentences, ...more, wayBack].join(' '),
      covers: outcome.conversation?.resumed === false ? 'resume' : undefined,
    },
  });
}

function reportFailure(browser: Browser, view: PlanView, error: unknown): void {
  const hasChanged = error instanceof PlanChanged;
  const alert = hasChanged
    ? 'Things have changed since that plan, so nothing was written. This is the new plan.'
    : `It failed: ${browser.outside.keymap.describe(toFailure(error))}`;
  browser.refresh();
  browser.updateView('plan', { progress: null, alert, cursor: null });
  if (hasChanged) browser.updateView('plan', { changedBefore: error.plan.asked.options.changedBefore });
  if (hasChanged || error instanceof Refusal) choose(browser, view.chosen);
}

/** Neither answer is a safe default, so none is selected until the user moves. */
function askWhoseChanges(browser: Browser, { asked: { request, options }, question }: Plan): void {
  const git = options.git === 'all' ? 'steps' : options.git;
  const choices = [
    { label: "Only this agent's changes, with conflict markers", request: withScope(request, 'agent'), git },
    { label: "Everyone's changes, your own too", request: withScope(request, 'everything'), git },
  ];
  const alert = `Both changed the same lines in ${listPaths(question)}. Move to a choice.`;
  browser.updateView('plan', { choices, chosen: 0, preselected: 0, isUndecided: true, alert, cursor: null });
  choose(browser, 0);
}

/** Executes the plan on the screen. An Enter that comes before that plan has been drawn does nothing. */
export async function confirmPlan(browser: Browser, view: PlanView): Promise<void> {
  if (!view.shown || view.isUndecided || view.awaited || view.drawn !== view.shown) return;
  const { plan } = view.shown;
  if (plan.obstacle?.kind === 'same-lines') return askWhoseChanges(browser, asOnePlan(plan));
  if (plan.obstacle) return;
  if (plan.isNeedless) return browser.updateView('plan', { alert: 'There is nothing to do.' });
  browser.updateView('plan', { progress: firstProgress(plan), alert: null });
  try {
    const outcome = await browser.outside.execute(plan, ({ done, total }) => {
      if (done > 0) browser.updateView('plan', { progress: `Writing file ${done} of ${total}…` });
    });
    const more = view.afterwards ? [await view.afterwards().catch(describeError)] : [];
    reportSuccess(browser, plan, outcome, more);
  } catch (error) {
    reportFailure(browser, view, error);
  }
}
