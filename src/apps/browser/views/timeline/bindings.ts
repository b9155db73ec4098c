import { EARLIER, originOf, type Row } from '../../../../operations/index.ts';
import type { Browser } from '../../browser.ts';
import { type BindingTable, hint } from '../../keys/binding.ts';
import { GLOBAL_BINDINGS, movementBindings } from '../../keys/common-bindings.ts';
import { PAUSE_BEFORE_QUITTING } from '../../keys/typing-guard.ts';
import { layoutOf } from '../../layout.ts';
import { scrollDocument, toLandmark } from '../../reader/scrolling.ts';
import { openBranches } from '../branches/actions.ts';
import { openConversation, whyNoConversation } from '../conversation/open.ts';
import { openFilteredFile } from '../file/actions.ts';
import { openOverview } from '../overview/actions.ts';
import {
  canReverse,
  planNewBranch,
  planPick,
  planPuttingBack,
  planReversal,
  planRevert,
  planRewind,
  undoneAtSelection,
  whyNoRewind,
} from '../plan/requests.ts';
import { openReview } from '../review/actions.ts';
import { endBisection, pickCommandToBisect } from './bisecting.ts';
import { askToSave, copyFromRow, togglePin, whyNoCopy, whyNoPin } from './checkpoints.ts';
import {
  compareRowWithNow,
  markOrCompareRow,
  openSelectedRow,
  pageSelectedRow,
  whyNothingToOpen,
} from './comparing.ts';
import { pickFilter } from './filtering.ts';
import { browsingHint, isEmpty, isMarking, matchHint, paneHint, rewindHint } from './hints.ts';
import { toNextFailure } from './revealing.ts';
import { startSearch, toMatch, whyNoMatch } from './searching.ts';
import {
  foldTurn,
  goToNewest,
  goToOldest,
  moveInTimeline,
  selectTurn,
  switchPane,
  toggleEnlarged,
  toggleFold,
  unfoldTurn,
} from './selecting.ts';
import { LIST_IN_FOCUS, rowToActOn, selectedEntry, selectedRow, type TimelineView } from './state.ts';

const PREVIEW_STEP = 3;

const onSelectedRow = (act: (browser: Browser, row: Row) => void | Promise<void>) => (browser: Browser) => {
  const row = rowToActOn(browser.state);
  return row && act(browser, row);
};

function whyNoCode({ state }: Browser): string | undefined {
  if (originOf(selectedRow(state)?.checkpoint) !== EARLIER) return undefined;
  return 'That conversation is from before any recording, so it has no code and no checkpoint.';
}

/** Whether a row can be reverted or picked. Work from another store arrives as saved checkpoints. */
function isWork({ checkpoint, kind, spans }: Row): boolean {
  if (!checkpoint || spans.length === 0) return false;
  return originOf(checkpoint) ? kind === 'saved' : kind === 'turn' || kind === 'step';
}

const whyNotWork = (verb: string) => (browser: Browser) => {
  const row = rowToActOn(browser.state);
  if (row && selectedEntry(browser.state)?.type === 'row' && isWork(row)) return undefined;
  return `Select one turn or step that changed files, to ${verb} it.`;
};

/** Each press clears one thing, starting with the most short-lived. */
function clearOne(browser: Browser): void {
  const { focus, mark, search, filter, bisection } = browser.state;
  if (bisection?.running) endBisection(browser);
  else if (focus === 'preview') browser.set(LIST_IN_FOCUS);
  else if (mark) browser.set({ mark: null });
  else if (search) browser.set({ search: '' });
  else if (bisection) endBisection(browser);
  else if (filter) browser.set({ filter: null });
}

const MOVEMENT = movementBindings(moveInTimeline, (state) => layoutOf(state)[state.focus]?.height ?? 1);

export const TIMELINE_BINDINGS: BindingTable<TimelineView> = {
  confirm: {
    keys: ['enter'],
    description: 'open the full diff',
    run: openSelectedRow,
    whyDisabled: whyNothingToOpen,
    footer: browsingHint(3, 'diff'),
  },
  review: {
    keys: ['v'],
    description: 'review all that has changed',
    run: (browser) => openReview(browser),
    footer: browsingHint(3.5, 'review'),
  },
  conversation: {
    keys: ['c'],
    description: 'open the conversation',
    run: openConversation,
    whyDisabled: whyNoConversation,
    footer: browsingHint(7, 'conversation'),
  },
  mark: {
    keys: ['m'],
    description: 'mark a row, then compare another with it',
    run: markOrCompareRow,
    whyDisabled: whyNoCode,
    footer: hint(10, 'compare with the marked row', isMarking),
  },
  compareNow: {
    keys: ['='],
    description: 'compare with the files as they are now',
    run: compareRowWithNow,
    whyDisabled: whyNoCode,
  },
  rewind: {
    keys: ['r'],
    description: 'rewind to before this row',
    run: onSelectedRow(planRewind),
    whyDisabled: ({ state }) => whyNoRewind(selectedRow(state)),
    footer: rewindHint(2),
  },
  revert: {
    keys: ['R'],
    description: 'revert this row, and keep later work',
    run: onSelectedRow(planRevert),
    whyDisabled: whyNotWork('revert'),
  },
  undo: {
    keys: ['u'],
    description: 'undo the last rewind, revert, merge or switch',
    run: (browser) => planReversal(browser, 'undo'),
    whyDisabled: (browser) => (canReverse(browser, 'undo') ? undefined : 'There is no rewind to undo.'),
    footer: browsingHint(4, 'undo', ({ timeline }) => timeline.reversible.undo !== undefined),
  },
  redo: {
    keys: ['U'],
    description: 'redo it',
    run: (browser) => planReversal(browser, 'redo'),
    whyDisabled: (browser) => (canReverse(browser, 'redo') ? undefined : 'There is nothing to redo.'),
  },
  search: { keys: ['/'], description: 'search prompts, replies, commands and code', run: startSearch },
  next: { keys: ['n'], description: 'next match', run: toMatch(1), whyDisabled: whyNoMatch, footer: matchHint(1) },
  previous: {
    keys: ['N'],
    description: 'previous match',
    run: toMatch(-1),
    whyDisabled: whyNoMatch,
    footer: matchHint(1),
  },
  filter: {
    keys: ['f'],
    description: 'filter by session, file or pin',
    run: pickFilter,
  },
  nextFailure: { keys: ['!'], description: 'next flag, or command that failed', run: toNextFailure },
  putBack: {
    keys: ['x'],
    description: 'put back your lines that this row undid',
    run: planPuttingBack,
    isBound: (state) => undoneAtSelection(state).length > 0,
    footer: hint(1.8, 'put your lines back', (state) => undoneAtSelection(state).length > 0),
  },
  fileAsItWas: {
    keys: ['F'],
    description: "show the filter's file as it was after this row",
    run: openFilteredFile,
    isBound: ({ filter }) => filter?.by === 'file',
    footer: hint(1.9, 'file as it was', ({ filter }) => filter?.by === 'file'),
  },
  overview: {
    keys: ['w'],
    description: 'show every agent and conversation',
    run: (browser) => openOverview(browser),
    footer: hint(15, 'all agents', (state) => !isMarking(state)),
  },
  // The key is not a letter, because the prompt that it opens runs what is typed. Stray typing could otherwise run a
  // command.
  bisect: {
    keys: ['ctrl-t'],
    description: 'find the step after which a command fails',
    run: pickCommandToBisect,
    whyDisabled: ({ state }) => (state.timeline.head ? undefined : 'There are no checkpoints yet.'),
  },
  pager: { keys: ['o'], description: 'open the diff in your pager', run: pageSelectedRow, mustStandAlone: true },
  branches: {
    keys: ['b'],
    description: 'show the branches',
    run: openBranches,
    footer: browsingHint(6, 'branches', ({ timeline }) => timeline.ownBranch !== undefined),
  },
  newBranch: {
    keys: ['B'],
    description: 'start a branch from before this row',
    run: (browser) => planNewBranch(browser, rowToActOn(browser.state)),
    whyDisabled: whyNoCode,
  },
  pick: {
    keys: ['P'],
    description: 'apply this row of another branch here',
    run: onSelectedRow(planPick),
    whyDisabled: whyNotWork('pick'),
  },
  save: {
    keys: ['s'],
    description: 'save a checkpoint now',
    run: askToSave,
    footer: hint(12, 'save a checkpoint', isEmpty),
  },
  pin: {
    keys: ['p'],
    description: 'pin the state after this row, or unpin it',
    run: togglePin,
    whyDisabled: (browser) => whyNoCode(browser) ?? whyNoPin(browser),
  },
  copy: {
    keys: ['y'],
    description: "copy the row's id; again, for its prompt, reply or path",
    run: copyFromRow,
    mustStandAlone: true,
    whyDisabled: (browser) => whyNoCode(browser) ?? whyNoCopy(browser),
  },
  ...MOVEMENT,
  top: { ...MOVEMENT.top, description: 'go to the newest turn, and follow', run: goToNewest },
  bottom: { ...MOVEMENT.bottom, description: 'go to the oldest row', run: goToOldest },
  nextTurn: { keys: ['}'], description: 'next turn down', run: (browser) => void selectTurn(browser, 1) },
  previousTurn: { keys: ['{'], description: 'next turn up', run: (browser) => void selectTurn(browser, -1) },
  toggle: { keys: ['space'], description: 'fold or unfold a turn', run: toggleFold },
  left: { keys: ['h', 'left'], description: 'fold', run: foldTurn },
  right: { keys: ['l', 'right'], description: 'unfold', run: unfoldTurn },
  enlarge: {
    keys: ['z'],
    description: 'enlarge the preview',
    run: toggleEnlarged,
    footer: hint(1.5, 'list', ({ isEnlarged }) => isEnlarged),
  },
  previewDown: {
    keys: ['J'],
    description: 'scroll the preview down',
    run: (browser) => scrollDocument(browser, PREVIEW_STEP),
  },
  previewUp: {
    keys: ['K'],
    description: 'scroll the preview up',
    run: (browser) => scrollDocument(browser, -PREVIEW_STEP),
  },
  nextFile: { keys: [']'], description: 'next file in the preview', run: toLandmark('file', 1) },
  previousFile: { keys: ['['], description: 'previous file in the preview', run: toLandmark('file', -1) },
  focus: {
    keys: ['tab', 'shift-tab'],
    description: 'switch between list and preview',
    run: switchPane,
    footer: paneHint(5),
  },
  back: {
    keys: ['escape'],
    description: 'clear the mark, search, bisection or filter',
    run: clearOne,
    footer: hint(13, 'unmark', isMarking),
  },
  quit: {
    keys: ['q'],
    description: 'quit',
    run: ({ outside }) => outside.quit(),
    mustStandAlone: true,
    pause: PAUSE_BEFORE_QUITTING,
    footer: hint(14, 'quit', (state) => !isMarking(state)),
  },
  ...GLOBAL_BINDINGS,
};
