import { originOf } from '../../../../operations/index.ts';
import type { Browser } from '../../browser.ts';
import { type BindingTable, hint } from '../../keys/binding.ts';
import { closingBindings, GLOBAL_BINDINGS } from '../../keys/common-bindings.ts';
import { searchBindings } from '../../keys/search-bindings.ts';
import { FILE_BINDINGS } from '../../reader/file-bindings.ts';
import { changeLayout } from '../../reader/file-layout.ts';
import { cursorTargetIn } from '../../reader/line-actions.ts';
import { openInPager } from '../../reader/pager.ts';
import { nearestPlace } from '../../reader/reading.ts';
import { findInDocument, jumpTo, toHunk } from '../../reader/scrolling.ts';
import { openConversation, whyNoConversation } from '../conversation/open.ts';
import { openPlan } from '../plan/choosing.ts';
import { planFileRestore, whyNoFileRestore } from '../plan/requests.ts';
import { type DiffView, isSideBySide } from './state.ts';

function toggleSideBySide(browser: Browser, view: DiffView): void {
  changeLayout(browser, view, { sideBySide: !isSideBySide(browser.state) });
}

function toggleSpace(browser: Browser, view: DiffView): void {
  changeLayout(browser, view, { ignoresSpace: !browser.state.diffSettings.ignoresSpace });
}

function togglePrivate(browser: Browser, view: DiffView): void {
  const path = view.reading.top > 0 ? nearestPlace(view.reading).file?.path : undefined;
  browser.updateView('diff', { showsPrivate: !view.showsPrivate });
  if (path !== undefined) jumpTo(browser, { to: 'file', path });
}

function replaceWithConversation(browser: Browser): void {
  browser.close();
  openConversation(browser);
}

const isRejectable = ({ row }: DiffView): boolean => !!row?.end && !row.rewound && !originOf(row.end);

function whyNoRejection({ state }: Browser, view: DiffView): string | undefined {
  if (!isRejectable(view)) return 'Only a hunk of one row can be rejected, and only if that row has not been rewound.';
  if (state.diffSettings.ignoresSpace) return 'A hunk includes its white space, so show that first.';
  return nearestPlace(view.reading).hunk === undefined ? 'The cursor is on no hunk.' : undefined;
}

function planRejection(browser: Browser, view: DiffView): void {
  const [target, end] = [cursorTargetIn(view), view.row?.end];
  if (end)
    openPlan(browser, `Reject this hunk of ${target.place.file?.path}`, () => browser.ask('rejection', target, end));
}

const hidesFile = ({ reading }: DiffView): boolean => reading.page?.places.some(({ file }) => file?.isPrivate) === true;

export const DIFF_BINDINGS: BindingTable<DiffView> = {
  ...searchBindings(findInDocument, { noun: 'hunk', go: toHunk, footerPlace: 2 }),
  reject: {
    keys: ['x'],
    description: 'reject this hunk',
    run: planRejection,
    needsPlace: true,
    whyDisabled: whyNoRejection,
    footer: hint(3, 'reject', (_, view) => isRejectable(view)),
  },
  rewind: {
    keys: ['r'],
    description: 'restore this file only',
    run: planFileRestore,
    needsPlace: true,
    whyDisabled: (_, view) => whyNoFileRestore(view),
    footer: hint(4, 'restore file', (_, view) => view.before !== null),
  },
  conversation: {
    keys: ['c'],
    description: 'open the conversation',
    run: replaceWithConversation,
    whyDisabled: (browser, view) => (view.row ? whyNoConversation(browser) : 'This is not one row of the timeline.'),
  },
  sideBySide: {
    keys: ['v'],
    description: 'side by side, or unified',
    run: toggleSideBySide,
    footer: hint(10, 'split'),
  },
  ignoreSpace: { keys: ['W'], description: 'ignore white space, or show it', run: toggleSpace },
  showPrivate: {
    keys: ['S'],
    description: 'show private files, or hide them',
    run: togglePrivate,
    footer: hint(1.5, 'show private', (_, view) => !view.showsPrivate && hidesFile(view)),
  },
  pager: {
    keys: ['o'],
    description: 'open in your pager',
    run: (browser, view) => openInPager(browser, view.source, view.showsPrivate),
    mustStandAlone: true,
  },
  ...FILE_BINDINGS,
  toggle: { ...FILE_BINDINGS.pageDown, keys: ['space'] },
  ...closingBindings(hint(1, 'back')),
  ...GLOBAL_BINDINGS,
};
