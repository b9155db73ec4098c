// How the files of a diff or a review are laid out, and which one is shown.

import type { Browser } from '../browser.ts';
import { withToggled } from '../collections.ts';
import { countsLine } from '../text/counts.ts';
import { plainText } from '../text/line.ts';
import { type DiffSettings, USUAL_CONTEXT, WHOLE_FILE } from '../views/diff/state.ts';
import { openPicker } from '../views/prompt/open.ts';
import { COLUMNS_FOR_TREE, type FilesView } from './file-tree.ts';
import { nearestPlace } from './reading.ts';
import { jumpTo } from './scrolling.ts';

const CONTEXTS = [0, 1, USUAL_CONTEXT, 6, 12, 25, WHOLE_FILE];
const CELLS_A_STEP = 16;

/** Lines move when the layout changes, so the user is put back at the line that they were on. */
function keepingPlace(browser: Browser, { reading }: FilesView, change: () => void): void {
  const { file, line } = nearestPlace(reading);
  change();
  if (file && reading.cursor > 0 && !reading.jump) jumpTo(browser, { to: 'file', path: file.path, line });
}

export function changeLayout(browser: Browser, view: FilesView, change: Partial<DiffSettings>): void {
  keepingPlace(browser, view, () => browser.set({ diffSettings: { ...browser.state.diffSettings, ...change } }));
}

export const stepContext = (step: 1 | -1) => (browser: Browser, view: FilesView) => {
  const { context } = browser.state.diffSettings;
  changeLayout(browser, view, { context: CONTEXTS[CONTEXTS.indexOf(context) + step] ?? context });
};

export function toggleWrap(browser: Browser, view: FilesView): void {
  changeLayout(browser, view, { wrap: !browser.state.diffSettings.wrap, left: 0 });
}

export const scrollSideways = (step: 1 | -1) => (browser: Browser) => {
  const settings = browser.state.diffSettings;
  if (settings.wrap) return;
  browser.set({ diffSettings: { ...settings, left: Math.max(0, settings.left + step * CELLS_A_STEP) } });
};

export function foldFile(browser: Browser, { kind, reading, toggled }: FilesView): void {
  const path = nearestPlace(reading).file?.path;
  if (path === undefined) return;
  browser.updateView(kind, { toggled: withToggled(toggled, path) });
  jumpTo(browser, { to: 'file', path });
}

export function pickFile(browser: Browser, { outline }: FilesView): void {
  const items = (outline ?? []).map(({ path, status, counts }) => ({
    label: path,
    note: `${counts ? plainText(countsLine(counts)) : ''}  ${status}`,
    pick: () => jumpTo(browser, { to: 'file', path }),
  }));
  openPicker(browser, 'Go to file: ', items);
}

export function toggleTree(browser: Browser, view: FilesView): void {
  if (browser.state.size.columns < COLUMNS_FOR_TREE) return pickFile(browser, view);
  keepingPlace(browser, view, () => browser.set({ showsTree: !browser.state.showsTree }));
}
