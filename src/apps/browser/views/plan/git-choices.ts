// What a plan does in git is part of each choice in the menu, and the other way is a further choice.

import { count } from '../../../../base/text.ts';
import { isReversal, type Plan, partsOf } from '../../../../operations/index.ts';
import type { Browser } from '../../browser.ts';
import { findView } from '../../state.ts';
import type { Choice, PlanView } from './state.ts';

const withGit = (label: string, what: string): string =>
  `${label.replace(/ only$/, '').replace(' and ', ', ')} and ${what}`;

const commitsIn = (plan: Plan): number =>
  partsOf(plan).reduce((total, { git }) => total + (git?.isWanted ? git.commits : 0), 0);

/** The highlighted choice says what goes back with the code. */
export function labelOf({ shown, awaited, chosen }: PlanView, { label, git }: Choice, index: number): string {
  const commits = shown && !awaited && index === chosen && !git ? commitsIn(shown.plan) : 0;
  return commits > 0 ? withGit(label, count(commits, 'commit')) : label;
}

/** An undo takes git back if its operation did, so there the user has no choice. */
export function offerGitChoices(browser: Browser, plan: Plan): void {
  const view = findView(browser.state, 'plan');
  const plans = partsOf(plan).flatMap(({ git }) => (git && git.moves.length + git.remotes.length > 0 ? git : []));
  if (!view || plans.length === 0 || isReversal(plan.kind) || view.choices.some(({ git }) => git)) return;
  const isWanted = plans.some((git) => git.isWanted);
  const isAlone = view.choices.length === 1;
  const usual = view.choices.map((choice) => (isAlone ? { ...choice, label: 'The files' } : choice));
  const others = usual.flatMap((choice): Choice[] => {
    const { request, label, failure } = choice;
    const isPlain =
      typeof request !== 'function' &&
      request.kind === 'restore' &&
      !request.scope &&
      request.halves !== 'conversation';
    if (failure || !(isAlone || isPlain)) return [];
    return [
      {
        request,
        git: isWanted ? 'none' : 'steps',
        label: isWanted ? `${label}, leaving git as it is` : withGit(label, "git's branches and commits"),
      },
    ];
  });
  browser.updateView('plan', { choices: [...usual, ...others] });
}
