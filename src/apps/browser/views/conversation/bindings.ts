import type { Browser } from '../../browser.ts';
import { type BindingTable, hint } from '../../keys/binding.ts';
import { closingBindings, GLOBAL_BINDINGS } from '../../keys/common-bindings.ts';
import { SCROLLING_BINDINGS, toLandmark } from '../../reader/scrolling.ts';
import { planRewind, whyNoRewind } from '../plan/requests.ts';
import { openSelectedRow, whyNothingToOpen } from '../timeline/comparing.ts';
import type { ConversationView } from './state.ts';

function replaceWithDiff(browser: Browser): void {
  browser.close();
  openSelectedRow(browser);
}

export const CONVERSATION_BINDINGS: BindingTable<ConversationView> = {
  toggle: {
    keys: ['space'],
    description: 'show or hide tool results',
    run: (browser, view) => browser.updateView('conversation', { showsResults: !view.showsResults }),
    footer: (_, view) => ({ place: 2, label: view.showsResults ? 'hide results' : 'show results' }),
  },
  diff: {
    keys: ['d'],
    description: 'open the full diff',
    run: replaceWithDiff,
    whyDisabled: whyNothingToOpen,
    footer: hint(4, 'diff'),
  },
  rewind: {
    keys: ['r'],
    description: 'rewind to before this row',
    run: (browser, view) => planRewind(browser, view.row),
    whyDisabled: (_, view) => whyNoRewind(view.row),
    footer: hint(3, 'rewind'),
  },
  next: { keys: ['n'], description: 'next message', run: toLandmark('hunk', 1) },
  previous: { keys: ['N'], description: 'previous message', run: toLandmark('hunk', -1) },
  ...SCROLLING_BINDINGS,
  ...closingBindings(hint(1, 'back')),
  ...GLOBAL_BINDINGS,
};
