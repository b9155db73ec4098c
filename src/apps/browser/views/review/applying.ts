// Enter in a review. Rejections and comments are an operation, with a plan. Keeping alone changes no file, and needs none.
import { Refusal } from '../../../../base/errors.ts';
import { count } from '../../../../base/text.ts';
import type { ReviewRequest } from '../../../../operations/index.ts';
import type { Browser } from '../../browser.ts';
import { findView } from '../../state.ts';
import { openPlan } from '../plan/choosing.ts';
import { confirmThenReport } from '../prompt/open.ts';
import { countOf, type ReviewView } from './state.ts';

async function settle(browser: Browser): Promise<string> {
  const left = await browser.ask('settleReview');
  return left === 0 ? 'Everything has been reviewed.' : `${count(left, 'hunk')} left to review.`;
}

const describeChangedHunks = (hunks: number): string =>
  `${count(hunks, 'hunk')} changed after you had decided, and will come up again.`;

async function keepOnly(browser: Browser, kept: number): Promise<string> {
  const { verdicts, request } = await browser.ask('reviewRequest');
  // This browser has no rejections or comments, so any that are saved come from another. Settling would drop them
  // unsent.
  if (request.remarks.length > 0)
    throw new Refusal('plan-changed', 'Another browser has marked this review. Open it again.');
  const rest = await settle(browser);
  browser.closeAll();
  return [`Kept ${count(verdicts, 'hunk')}.`, verdicts < kept ? describeChangedHunks(kept - verdicts) : [], rest]
    .flat()
    .join(' ');
}

export function applyReview(browser: Browser, view: ReviewView): void {
  const decided = countOf(view, ({ verdict }) => verdict);
  if (countOf(view, ({ verdict, comment }) => verdict === 'rejected' || comment) === 0) {
    if (decided === 0) return browser.say('muted', 'Keep, reject or comment on a hunk first.');
    // Every letter of a word such as "what" is a key here, and `a` keeps a hunk. So stray typing and an Enter must not
    // be enough to apply the review.
    return confirmThenReport(browser, `Take ${count(decided, 'kept hunk')} out of later reviews?`, () =>
      keepOnly(browser, decided),
    );
  }
  const request = async (): Promise<ReviewRequest> => {
    const { request: made, verdicts } = await browser.ask('reviewRequest');
    if (made.remarks.length === 0)
      throw new Refusal('plan-changed', 'The hunks that you rejected have changed since.', 'Reload the review.');
    const alert = findView(browser.state, 'plan')?.alert;
    if (verdicts < decided && !alert) browser.updateView('plan', { alert: describeChangedHunks(decided - verdicts) });
    return made;
  };
  openPlan(browser, 'Apply the review', request);
  browser.updateView('plan', { afterwards: () => settle(browser) });
}
