// The keys that a diff and a review share.

import { isFolded } from '../documents/spec.ts';
import { type BindingTable, hint } from '../keys/binding.ts';
import { openFileAtCursor } from '../views/file/actions.ts';
import { foldFile, pickFile, scrollSideways, stepContext, toggleTree, toggleWrap } from './file-layout.ts';
import type { FilesView } from './file-tree.ts';
import { copyFromFiles, editLine, goToWriter, showFileHistory, whyNoFile } from './line-actions.ts';
import { nearestPlace } from './reading.ts';
import { SCROLLING_BINDINGS, toLandmark } from './scrolling.ts';

const ON_A_FILE = { needsPlace: true, whyDisabled: whyNoFile };

const hasSeveral = (_: unknown, { outline }: FilesView): boolean => (outline?.length ?? 0) > 1;

function isOnFolded(_: unknown, { reading, toggled }: FilesView): boolean {
  const path = nearestPlace(reading).file?.path;
  return path !== undefined && isFolded(path, toggled);
}

export const FILE_BINDINGS = {
  why: {
    keys: ['b'],
    description: 'go to the turn that wrote this line',
    run: goToWriter,
    ...ON_A_FILE,
    mustStandAlone: true,
    footer: hint(6, 'why'),
  },
  edit: {
    keys: ['e'],
    description: 'open this line in your editor',
    run: async (browser, view) => void (await editLine(browser, view)),
    ...ON_A_FILE,
    mustStandAlone: true,
    footer: hint(5, 'edit'),
  },
  history: {
    keys: ['H'],
    description: "show this file's history",
    run: showFileHistory,
    ...ON_A_FILE,
    mustStandAlone: true,
  },
  fileAsItWas: {
    keys: ['F'],
    description: 'show this whole file as it was, and its other versions',
    run: openFileAtCursor,
    ...ON_A_FILE,
    footer: hint(7, 'versions'),
  },
  copy: {
    keys: ['y'],
    description: 'copy the hunk, the path or more',
    run: copyFromFiles,
    needsPlace: true,
    mustStandAlone: true,
  },
  previousFile: {
    keys: ['['],
    description: 'previous file',
    run: toLandmark('file', -1),
    footer: hint(9, 'file', hasSeveral),
  },
  nextFile: { keys: [']'], description: 'next file', run: toLandmark('file', 1), footer: hint(9, 'file', hasSeveral) },
  tree: { keys: ['t'], description: 'show or hide the tree of files', run: toggleTree },
  filter: { keys: ['f'], description: 'pick a file', run: pickFile },
  foldFile: {
    keys: ['z'],
    description: 'fold or unfold this file',
    run: foldFile,
    needsPlace: true,
    footer: hint(1.6, 'unfold', isOnFolded),
  },
  moreContext: { keys: ['+'], description: 'more context', run: stepContext(1) },
  lessContext: { keys: ['-'], description: 'less context', run: stepContext(-1) },
  wrap: { keys: ['w'], description: 'wrap long lines', run: toggleWrap },
  left: { keys: ['h', 'left'], description: 'scroll left', run: scrollSideways(-1) },
  right: { keys: ['l', 'right'], description: 'scroll right', run: scrollSideways(1) },
  ...SCROLLING_BINDINGS,
} satisfies BindingTable<FilesView>;
