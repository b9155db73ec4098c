import { type BindingTable, hint } from '../../keys/binding.ts';
import { closingBindings, GLOBAL_BINDINGS } from '../../keys/common-bindings.ts';
import { searchBindings } from '../../keys/search-bindings.ts';
import { FILE_BINDINGS } from '../../reader/file-bindings.ts';
import { openInPager } from '../../reader/pager.ts';
import { findInDocument, toHunk } from '../../reader/scrolling.ts';
import { whyNoConversation } from '../conversation/open.ts';
import { planFileRestore, whyNoFileRestore } from '../plan/requests.ts';
import {
  isRejectable,
  planRejection,
  replaceWithConversation,
  togglePrivate,
  toggleSideBySide,
  toggleSpace,
  whyNoRejection,
} from './actions.ts';
import type { DiffView } from './state.ts';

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
