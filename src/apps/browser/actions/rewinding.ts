// Opening a plan, and working it out for each choice.

import { toFailure } from '../../../base/errors.ts';
import { headline } from '../../../base/text.ts';
import { EARLIER } from '../../../operations/inspect/earlier.ts';
import type { Row } from '../../../operations/inspect/rows.ts';
import type { Request } from '../../../operations/rewind/plan.ts';
import { reversalTitle } from '../../../operations/rewind/plan-words.ts';
import { reversalRequest } from '../../../operations/rewind/requests.ts';
import type { Checkpoint } from '../../../store/entries.ts';
import type { Browser } from '../browser.ts';
import type { CountedPlan } from '../queries/queries.ts';
import { type Choice, type PlanView, selectedRow, topView } from '../state.ts';
import { fileInView } from './reading.ts';

const [BOTH, CODE, CONVERSATION, ONLY_AGENT] = [0, 1, 2, 3];

export const planView = ({ state }: Browser): PlanView | undefined =>
  state.views.findLast((view) => view.kind === 'plan');

/** Plans a request. Whatever comes back after another has been asked for is dropped. */
async function planFor(
  browser: Browser,
  request: Request,
  onPlan: (counted: CountedPlan) => Partial<PlanView>,
  onFailure: (error: unknown) => void,
): Promise<void> {
  const awaited = Symbol();
  browser.updateView('plan', { awaited });
  try {
    const shown = await browser.ask('plan', request);
    if (planView(browser)?.awaited === awaited) browser.updateView('plan', { shown, awaited: null, ...onPlan(shown) });
  } catch (error) {
    if (planView(browser)?.awaited === awaited) onFailure(error);
  }
}

function ruleOut(browser: Browser, indexes: readonly number[], error: unknown): void {
  const choices = planView(browser)?.choices.map((choice, index) =>
    indexes.includes(index) ? { ...choice, failure: toFailure(error) } : choice,
  );
  browser.updateView('plan', { choices, shown: null, awaited: null });
}

export function choose(browser: Browser, chosen: number): void {
  const view = planView(browser);
  const choice = view?.choices[chosen];
  if (!view || !choice) return;
  browser.updateView('plan', { chosen, ...(choice.failure && { shown: null, awaited: null }) });
  if (!choice.failure)
    void planFor(
      browser,
      { ...choice.request, except: view.except },
      () => ({}),
      (error) => ruleOut(browser, [chosen], error),
    );
}

function openPlan(browser: Browser, title: string, choices: readonly Choice[]): void {
  browser.open({
    kind: 'plan',
    title,
    choices,
    chosen: 0,
    except: [],
    shown: null,
    awaited: null,
    cursor: null,
    working: null,
    alert: null,
  });
}

function titleFor({ kind, title, checkpoint }: Row): string {
  if (kind === 'tip') return 'Return to where this attempt ended';
  if (kind === 'saved' || kind === 'session') return `Rewind to "${headline(title)}"`;
  return `Rewind to before ${kind === 'step' ? checkpoint?.description : `"${headline(title)}"`}`;
}

function openRewindMenu(browser: Browser, row: Row | undefined): void {
  const target = row?.checkpoint;
  if (!row || !target)
    return browser.say(
      'muted',
      row ? 'This row has no checkpoint to go back to.' : 'Select a row to go back to before it.',
    );
  const base: Request = { kind: 'restore', target: target.id };
  if (target.origin === EARLIER)
    return openSingle(browser, `Resume from before "${headline(row.title)}". No file changes.`, {
      ...base,
      halves: 'conversation',
      unrecorded: target,
    });
  const failure = target.anchor ? undefined : { message: 'This checkpoint has no conversation.' };
  openPlan(browser, titleFor(row), [
    { label: 'Code and conversation', request: { ...base, halves: 'both', scope: 'everything' }, failure },
    { label: 'Code only', request: { ...base, halves: 'code' } },
    { label: 'Conversation only', request: { ...base, halves: 'conversation' }, failure },
    {
      label: "Conversation and only this agent's changes",
      request: { ...base, halves: 'both', scope: 'agent' },
      failure,
    },
  ]);
  // The planner knows the safe default. If it cannot plan that, code alone may still be possible.
  const preselect = ({ plan }: CountedPlan) => ({
    chosen: plan.conversation ? (plan.onlyAgent ? ONLY_AGENT : BOTH) : CODE,
  });
  void planFor(browser, base, preselect, (error) => {
    const isConversations = toFailure(error).hint?.includes('--code');
    ruleOut(browser, isConversations ? [BOTH, CONVERSATION, ONLY_AGENT] : [BOTH], error);
    choose(browser, CODE);
  });
}

export function openSingle(browser: Browser, title: string, request: Request): void {
  openPlan(browser, title, [{ label: title, request }]);
  choose(browser, 0);
}

const reverse = (kind: 'undo' | 'redo') => (browser: Browser) => {
  const { store } = browser.follower;
  if (!store?.summary()[kind].length)
    return browser.say('muted', kind === 'undo' ? 'There is no rewind to undo.' : 'There is nothing to redo.');
  openSingle(browser, reversalTitle(store.summary(), kind), reversalRequest(store, kind));
};

function restoreFile(browser: Browser): void {
  const view = topView(browser.state);
  const before: Checkpoint | null = view?.kind === 'diff' ? view.before : null;
  const file = fileInView(browser.state);
  if (!before || !file) return browser.say('muted', 'There is no file to restore from here.');
  const when =
    view?.kind === 'diff' && view.row?.kind === 'tip' ? 'as that attempt left it' : 'as it was before these changes';
  openSingle(browser, `Restore ${file.path} ${when}`, {
    kind: 'restore',
    target: before.id,
    halves: 'code',
    paths: file.paths,
  });
}

export const REWIND_OPENERS = {
  rewind: (browser: Browser) => openRewindMenu(browser, selectedRow(browser.state)),
  undo: reverse('undo'),
  redo: reverse('redo'),
};

export const REWIND_FROM_VIEW = {
  diff: restoreFile,
  conversation(browser: Browser): void {
    const view = topView(browser.state);
    openRewindMenu(browser, view?.kind === 'conversation' ? view.row : undefined);
  },
};
