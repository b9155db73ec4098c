import { type BindingTable, hint } from '../../keys/binding.ts';
import { closingBindings, GLOBAL_BINDINGS } from '../../keys/common-bindings.ts';
import { searchBindings } from '../../keys/search-bindings.ts';
import { findInDocument, SCROLLING_BINDINGS, toHunk } from '../../reader/scrolling.ts';
import { planUsingVersion, stepVersion } from './actions.ts';
import type { FileView } from './state.ts';

export const FILE_VERSION_BINDINGS: BindingTable<FileView> = {
  previousTurn: {
    keys: ['{'],
    description: 'the version before',
    run: (browser, view) => stepVersion(browser, -1, view),
    footer: hint(2, 'version'),
  },
  nextTurn: {
    keys: ['}'],
    description: 'the version after',
    run: (browser, view) => stepVersion(browser, 1, view),
    footer: hint(2, 'version'),
  },
  confirm: {
    keys: ['enter'],
    description: 'use this version',
    run: planUsingVersion,
    footer: hint(3, 'use this version'),
  },
  showPrivate: {
    keys: ['S'],
    description: 'show a private file, or hide it',
    run: (browser, { showsPrivate }) => browser.updateView('file', { showsPrivate: !showsPrivate }),
  },
  ...searchBindings(findInDocument, { noun: 'change', go: toHunk, footerPlace: 4 }),
  ...SCROLLING_BINDINGS,
  ...closingBindings(hint(1, 'back')),
  ...GLOBAL_BINDINGS,
};
