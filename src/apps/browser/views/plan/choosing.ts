// Opens the plan view, and gets the plan for whichever choice is highlighted.

import { toFailure } from '../../../../base/errors.ts';
import { type ConversationId, type OperationRequest, shortNameOf } from '../../../../operations/index.ts';
import type { Browser } from '../../browser.ts';
import type { CountedPlan } from '../../queries/queries.ts';
import { findView } from '../../state.ts';
import { openPicker } from '../prompt/open.ts';
import { offerGitChoices } from './git-choices.ts';
import type { Choice, PlanView, Requested } from './state.ts';

export function openChoices(browser: Browser, title: string, choices: readonly Choice[]): void {
  browser.open({
    kind: 'plan',
    title,
    choices,
    chosen: 0,
    preselected: 0,
    isUndecided: false,
    except: [],
    include: [],
    shown: null,
    awaited: null,
    drawn: null,
    cursor: null,
    progress: null,
    alert: null,
  });
}

/** Opens the plan for a request that offers no choices. */
export function openPlan(browser: Browser, title: string, request: Requested): void {
  openChoices(browser, title, [{ label: title, request }]);
  choose(browser, 0);
}

interface PlanHandlers {
  onPlan?(counted: CountedPlan): void;
  onFailure(error: unknown): void;
}

/** The view makes way for the question, and comes back with the answer. */
function askWhichAgent(browser: Browser, view: PlanView, again: () => void): void {
  const { agents, rows } = browser.state.timeline;
  const items = agents.map(({ name, conversation }) => ({
    label:
      rows.find(({ kind, checkpoint }) => kind === 'turn' && checkpoint?.conversation === conversation)?.title ??
      'No prompt yet',
    note: `${name} ${shortNameOf(conversation)}`,
    pick(): void {
      browser.open({ ...view, conversation });
      again();
    },
  }));
  browser.close();
  openPicker(browser, 'For which agent? ', items);
}

function withConversation(request: OperationRequest, conversation: ConversationId | undefined): OperationRequest {
  return conversation && (request.kind === 'undo' || request.kind === 'redo') ? { ...request, conversation } : request;
}

/** Plans a request and shows the plan. If another is asked for in the meantime, this one is dropped. */
export async function fetchPlan(
  browser: Browser,
  choice: Pick<Choice, 'request' | 'git'>,
  handlers: PlanHandlers,
): Promise<void> {
  const { request, git } = choice;
  const awaited = Symbol();
  const isStillWanted = () => findView(browser.state, 'plan')?.awaited === awaited;
  browser.updateView('plan', { awaited });
  // A burst of keys passes over several choices. Waiting until it ends spares planning all but the last.
  await Promise.resolve();
  const view = findView(browser.state, 'plan');
  if (!view || !isStillWanted()) return;
  const { except, include, changedBefore, conversation } = view;
  try {
    const wanted = withConversation(typeof request === 'function' ? await request() : request, conversation);
    const shown = await browser.ask('plan', wanted, { except, include, changedBefore, git, conversation });
    if (!isStillWanted()) return;
    browser.updateView('plan', { shown, awaited: null });
    handlers.onPlan?.(shown);
    offerGitChoices(browser, shown.plan);
  } catch (error) {
    if (!isStillWanted()) return;
    const isAmongAgents = ['ambiguous', 'nothing-to-undo'].includes(toFailure(error).code);
    if (isAmongAgents && !conversation && browser.state.timeline.agents.length > 1)
      askWhichAgent(browser, view, () => void fetchPlan(browser, choice, handlers));
    else handlers.onFailure(error);
  }
}

/** Marks choices as not possible, with the error as the reason. */
export function ruleOut(browser: Browser, indexes: readonly number[], error: unknown): void {
  const choices = findView(browser.state, 'plan')?.choices.map((choice, index) =>
    indexes.includes(index) ? { ...choice, failure: browser.outside.keymap.describe(toFailure(error)) } : choice,
  );
  browser.updateView('plan', { choices, shown: null, awaited: null });
}

export function choose(browser: Browser, chosen: number): void {
  const view = findView(browser.state, 'plan');
  const choice = view?.choices[chosen];
  if (!view || !choice) return;
  if (choice.failure) return browser.updateView('plan', { chosen, shown: null, awaited: null });
  browser.updateView('plan', { chosen });
  const onFailure = (error: unknown) => ruleOut(browser, [chosen], error);
  void fetchPlan(browser, choice, { onFailure });
}

/** Moves the menu's highlight without asking for a plan. */
export function preselect(browser: Browser, index: number): void {
  browser.updateView('plan', { chosen: index, preselected: index });
}
