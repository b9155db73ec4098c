import { type ConversationRow, isLive } from '../../../../operations/index.ts';
import type { Browser } from '../../browser.ts';
import { type Binding, type BindingTable, type FooterHint, hint } from '../../keys/binding.ts';
import { GLOBAL_BINDINGS, movementBindings } from '../../keys/common-bindings.ts';
import { PAUSE_BEFORE_QUITTING } from '../../keys/typing-guard.ts';
import { bodyArea } from '../../layout.ts';
import type { State } from '../../state.ts';
import {
  clearOrLeave,
  goToSelectedAgent,
  markOrCompare,
  moveInOverview,
  openSelected,
  planMergeOf,
  reviewSelected,
  startSearchEverywhere,
} from './actions.ts';
import { type OverviewView, selectedConversation } from './state.ts';

function onConversation(
  act: (browser: Browser, row: ConversationRow, view: OverviewView) => void | Promise<void>,
): Pick<Binding<OverviewView>, 'run' | 'whyDisabled'> {
  return {
    run(browser, view) {
      const row = selectedConversation(browser.state, view);
      return row && act(browser, row, view);
    },
    whyDisabled: ({ state }, view) => (selectedConversation(state, view) ? undefined : 'Select a conversation first.'),
  };
}

const listsConversations = (_: State, { search }: OverviewView): boolean => search === null;

function agentHint(state: State, view: OverviewView): FooterHint | undefined {
  const row = selectedConversation(state, view);
  return row && { place: 2, label: isLive(row) || row.activity === 'moved' ? 'go to agent' : 'resume' };
}

export const OVERVIEW_BINDINGS: BindingTable<OverviewView> = {
  confirm: { keys: ['enter'], description: 'open its timeline', run: openSelected, footer: hint(1, 'open') },
  goToAgent: {
    keys: ['a'],
    description: "go to the agent's pane, or resume it",
    ...onConversation(goToSelectedAgent),
    mustStandAlone: true,
    pause: PAUSE_BEFORE_QUITTING,
    footer: agentHint,
  },
  mark: {
    keys: ['m'],
    description: 'mark an attempt, then compare another with it',
    ...onConversation(markOrCompare),
    footer: (_, { mark, search }) =>
      search ? undefined : { place: 3, label: mark ? `compare with ${mark.place}` : 'compare' },
  },
  merge: {
    keys: ['M'],
    description: 'merge it into this worktree',
    ...onConversation(planMergeOf),
    mustStandAlone: true,
    footer: hint(4, 'merge', listsConversations),
  },
  review: {
    keys: ['v'],
    description: 'review its worktree',
    ...onConversation(reviewSelected),
    mustStandAlone: true,
    footer: hint(5, 'review', listsConversations),
  },
  search: { keys: ['/'], description: 'search every project', run: startSearchEverywhere, footer: hint(6, 'search') },
  ...movementBindings(moveInOverview, (state) => bodyArea(state).height >> 1),
  overview: { keys: ['w'], description: 'back to the timeline', run: (browser) => browser.close() },
  back: {
    keys: ['escape'],
    description: 'clear the search or the mark, or go back',
    run: clearOrLeave,
    footer: hint(7, 'back', (_, { isFirst, search }) => !isFirst || search !== null),
  },
  quit: {
    keys: ['q'],
    description: 'back, or quit',
    run: (browser, { isFirst }) => (isFirst ? browser.outside.quit() : browser.close()),
    mustStandAlone: true,
    pause: PAUSE_BEFORE_QUITTING,
    footer: hint(8, 'quit', (_, { isFirst }) => isFirst),
  },
  ...GLOBAL_BINDINGS,
};
