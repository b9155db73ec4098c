import { type BindingTable, hint } from '../../keys/binding.ts';
import { closingBindings, GLOBAL_BINDINGS } from '../../keys/common-bindings.ts';
import { searchBindings } from '../../keys/search-bindings.ts';
import { FILE_BINDINGS } from '../../reader/file-bindings.ts';
import { findInDocument, toHunk } from '../../reader/scrolling.ts';
import {
  askForComment,
  chooseBase,
  decideOnFile,
  decideOnHunk,
  editAndReload,
  loadReview,
  stageKept,
} from './actions.ts';
import { applyReview } from './applying.ts';
import { isOutdated, type ReviewView } from './state.ts';

export const REVIEW_BINDINGS: BindingTable<ReviewView> = {
  keep: {
    keys: ['a'],
    description: 'keep this hunk',
    run: decideOnHunk('kept'),
    needsPlace: true,
    footer: hint(2, 'keep'),
  },
  reject: {
    keys: ['x'],
    description: 'reject this hunk',
    run: decideOnHunk('rejected'),
    needsPlace: true,
    footer: hint(3, 'reject'),
  },
  keepFile: { keys: ['A'], description: 'keep this whole file', run: decideOnFile('kept'), needsPlace: true },
  rejectFile: { keys: ['X'], description: 'reject this whole file', run: decideOnFile('rejected'), needsPlace: true },
  comment: {
    keys: ['i'],
    description: 'comment on this hunk',
    run: askForComment,
    needsPlace: true,
    footer: hint(4, 'comment'),
  },
  confirm: {
    keys: ['enter'],
    description: 'apply the review',
    run: applyReview,
    needsPlace: true,
    footer: hint(4.5, 'apply'),
  },
  review: {
    keys: ['v'],
    description: 'read the files again',
    run: loadReview,
    footer: hint(1.4, 'reload', isOutdated),
  },
  base: { keys: ['B'], description: 'compare with something else', run: chooseBase },
  stage: { keys: ['s'], description: 'stage the kept hunks in git', run: stageKept },
  ...searchBindings(findInDocument, { noun: 'hunk', go: toHunk, footerPlace: 7 }),
  ...FILE_BINDINGS,
  edit: { ...FILE_BINDINGS.edit, run: editAndReload },
  ...closingBindings(hint(8, 'back')),
  ...GLOBAL_BINDINGS,
};
