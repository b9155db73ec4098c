// How much there is to review, for the timeline's heading.
import type { Browser } from '../../browser.ts';
import type { StateUpdate } from '../../fetcher.ts';

export function askForUnreviewed({ state, ask }: Browser): Promise<StateUpdate> | undefined {
  const { reviewStamp: stamp, scan } = state.timeline;
  if (state.views.length > 0 || scan || stamp === state.unreviewed.stamp) return undefined;
  // If it cannot be counted, opening the review says why.
  return ask('unreviewed')
    .catch(() => null)
    .then((found) => () => ({ unreviewed: { stamp, found } }));
}
