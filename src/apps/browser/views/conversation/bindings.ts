import { callNameOf, type Row } from '../../../../operations/index.ts';
import type { Browser } from '../../browser.ts';
import { withToggled } from '../../collections.ts';
import { type BindingTable, hint } from '../../keys/binding.ts';
import { closingBindings, GLOBAL_BINDINGS } from '../../keys/common-bindings.ts';
import { searchBindings } from '../../keys/search-bindings.ts';
import { offerToCopy, rowOffers } from '../../reader/copying.ts';
import { nearestPlace } from '../../reader/reading.ts';
import { findInDocument, jumpTo, SCROLLING_BINDINGS, toHunk, toLandmark } from '../../reader/scrolling.ts';
import { topView } from '../../state.ts';
import { planRewind, whyNoRewind } from '../plan/requests.ts';
import { openSelectedRow, whyNothingToOpen } from '../timeline/comparing.ts';
import { selectTurn } from '../timeline/selecting.ts';
import { openConversation } from './open.ts';
import type { ConversationView } from './state.ts';

function replaceWithDiff(browser: Browser): void {
  browser.close();
  openSelectedRow(browser);
}

function toggleCall(browser: Browser, { reading, toggled }: ConversationView): void {
  const { call } = nearestPlace(reading);
  if (call === undefined) return browser.say('muted', 'Move to a call, to open it.');
  browser.updateView('conversation', { toggled: withToggled(toggled, call) });
  jumpTo(browser, { to: 'call', call });
}

function toggleAll(browser: Browser, { reading, showsResults }: ConversationView): void {
  const { call } = nearestPlace(reading);
  browser.updateView('conversation', { showsResults: !showsResults, toggled: [] });
  if (call !== undefined) jumpTo(browser, { to: 'call', call });
}

/** A call that only reads has no checkpoint, and the next step's has the same files. */
async function rewindToCursor(browser: Browser, { row, turn, reading }: ConversationView): Promise<void> {
  const { call } = nearestPlace(reading);
  if (call === undefined || turn.isEarlier) return planRewind(browser, row);
  const { steps } = browser.state.timeline.rows.find(({ key }) => key === row.key) ?? row;
  const names = steps.flatMap(({ checkpoint }) => (checkpoint ? callNameOf(checkpoint) : []));
  const step = steps[(await browser.ask('stepFromCall', turn, call, names)) ?? -1];
  if (topView(browser.state).kind !== 'conversation') return;
  if (step) planRewind(browser, step);
  else browser.say('muted', 'No step from this call on has a checkpoint. On the prompt, this key takes back the turn.');
}

/** A conversation reads downwards, so here the next turn is the later one. */
const toTurn =
  (step: 1 | -1) =>
  (browser: Browser, { row }: ConversationView) => {
    const { conversation } = row.checkpoint ?? {};
    const isInLine = (other: Row) => other.checkpoint?.conversation === conversation && other.rewound === row.rewound;
    if (!selectTurn(browser, step > 0 ? -1 : 1, isInLine))
      return browser.say('muted', `This is the ${step > 0 ? 'last' : 'first'} turn.`);
    browser.close();
    openConversation(browser);
  };

export const CONVERSATION_BINDINGS: BindingTable<ConversationView> = {
  confirm: {
    keys: ['enter'],
    description: 'open or close this call',
    run: toggleCall,
    needsPlace: true,
    footer: hint(1.5, 'open call'),
  },
  toggle: {
    keys: ['space'],
    description: 'open or close all calls',
    run: toggleAll,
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
    description: 'rewind to before this call, or elsewhere to before the turn',
    run: rewindToCursor,
    needsPlace: true,
    whyDisabled: (_, view) => whyNoRewind(view.row),
    footer: hint(3, 'rewind'),
  },
  ...searchBindings(findInDocument, { noun: 'message', go: toHunk }),
  nextFailure: {
    keys: ['!'],
    description: 'next call that failed',
    run: toLandmark('failure', 1),
    footer: hint(6, 'failure'),
  },
  previousTurn: { keys: ['{'], description: 'the turn before', run: toTurn(-1), footer: hint(5, 'turn') },
  nextTurn: { keys: ['}'], description: 'the turn after', run: toTurn(1), footer: hint(5, 'turn') },
  copy: {
    keys: ['y'],
    description: 'copy the id, the prompt or the reply',
    run: (browser, view) => offerToCopy(browser, rowOffers(browser, view.row)),
    mustStandAlone: true,
  },
  ...SCROLLING_BINDINGS,
  ...closingBindings(hint(1, 'back')),
  ...GLOBAL_BINDINGS,
};
