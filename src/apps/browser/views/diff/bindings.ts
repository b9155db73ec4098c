import { type BindingTable, hint } from '../../keys/binding.ts';
import { closingBindings, GLOBAL_BINDINGS } from '../../keys/common-bindings.ts';
import { openInPager } from '../../reader/pager.ts';
import { SCROLLING_BINDINGS, toLandmark } from '../../reader/scrolling.ts';
import { whyNoConversation } from '../conversation/open.ts';
import { planFileRestore, whyNoFileRestore } from '../plan/requests.ts';
import {
  pickFile,
  replaceWithConversation,
  scrollSideways,
  stepContext,
  togglePrivate,
  toggleSideBySide,
  toggleWrap,
} from './actions.ts';
import type { DiffView } from './state.ts';

const hidesFile = ({ reading }: DiffView): boolean => reading.page?.files.some((file) => file?.isPrivate) === true;

export const DIFF_BINDINGS: BindingTable<DiffView> = {
  toggle: { ...SCROLLING_BINDINGS.pageDown, keys: ['space'] },
  left: { keys: ['h', 'left'], description: 'scroll left', run: scrollSideways(-1) },
  right: { keys: ['l', 'right'], description: 'scroll right', run: scrollSideways(1) },
  previousFile: { keys: ['['], description: 'previous file', run: toLandmark('file', -1), footer: hint(2, 'file') },
  nextFile: { keys: [']'], description: 'next file', run: toLandmark('file', 1), footer: hint(2, 'file') },
  conversation: {
    keys: ['c'],
    description: 'open the conversation',
    run: replaceWithConversation,
    whyDisabled: (browser, view) => (view.row ? whyNoConversation(browser) : 'This is not one row of the timeline.'),
  },
  rewind: {
    keys: ['r'],
    description: 'restore this file only',
    run: planFileRestore,
    whyDisabled: (_, view) => whyNoFileRestore(view),
    footer: hint(4, 'restore file', (_, view) => view.before !== null),
  },
  next: { keys: ['n'], description: 'next hunk', run: toLandmark('hunk', 1), footer: hint(3, 'hunk') },
  previous: { keys: ['N'], description: 'previous hunk', run: toLandmark('hunk', -1), footer: hint(3, 'hunk') },
  filter: { keys: ['f'], description: 'pick a file', run: pickFile },
  moreContext: { keys: ['+'], description: 'more context', run: stepContext(1), footer: hint(5, 'context') },
  lessContext: { keys: ['-'], description: 'less context', run: stepContext(-1), footer: hint(5, 'context') },
  wrap: { keys: ['w'], description: 'wrap long lines', run: toggleWrap, footer: hint(6, 'wrap') },
  sideBySide: { keys: ['v'], description: 'side by side, or unified', run: toggleSideBySide, footer: hint(7, 'split') },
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
    footer: hint(8, 'pager'),
  },
  ...SCROLLING_BINDINGS,
  ...closingBindings(hint(1, 'back')),
  ...GLOBAL_BINDINGS,
};
