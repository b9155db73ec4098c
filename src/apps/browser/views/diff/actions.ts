import type { Browser } from '../../browser.ts';
import { fileAtTop } from '../../reader/reading.ts';
import { jumpTo } from '../../reader/scrolling.ts';
import { openConversation } from '../conversation/open.ts';
import { openPicker } from '../prompt/open.ts';
import { type DiffSettings, type DiffView, isSideBySide, USUAL_CONTEXT, WHOLE_FILE } from './state.ts';

const CONTEXTS = [0, 1, USUAL_CONTEXT, 6, 12, 25, WHOLE_FILE];
const CELLS_A_STEP = 16;

/** Lines move when the layout changes, so the user is put back at the line that they were on. */
function changeLayout(browser: Browser, { reading }: DiffView, change: Partial<DiffSettings>): void {
  const position = reading.top > 0 ? fileAtTop(reading) : undefined;
  browser.set({ diffSettings: { ...browser.state.diffSettings, ...change } });
  if (position) jumpTo(browser, { path: position.path, line: position.line });
}

export const stepContext = (step: 1 | -1) => (browser: Browser, view: DiffView) => {
  const { context } = browser.state.diffSettings;
  changeLayout(browser, view, { context: CONTEXTS[CONTEXTS.indexOf(context) + step] ?? context });
};

export function toggleWrap(browser: Browser, view: DiffView): void {
  changeLayout(browser, view, { wrap: !browser.state.diffSettings.wrap, left: 0 });
}

export function toggleSideBySide(browser: Browser, view: DiffView): void {
  changeLayout(browser, view, { sideBySide: !isSideBySide(browser.state) });
}

export function togglePrivate(browser: Browser, view: DiffView): void {
  const path = view.reading.top > 0 ? fileAtTop(view.reading)?.path : undefined;
  browser.updateView('diff', { showsPrivate: !view.showsPrivate });
  if (path !== undefined) jumpTo(browser, { path });
}

export const scrollSideways = (step: 1 | -1) => (browser: Browser) => {
  const settings = browser.state.diffSettings;
  if (settings.wrap) return;
  browser.set({ diffSettings: { ...settings, left: Math.max(0, settings.left + step * CELLS_A_STEP) } });
};

export async function pickFile(browser: Browser, { source }: DiffView): Promise<void> {
  const paths = await browser.ask('paths', source);
  const items = paths.map((path) => ({ label: path, pick: () => jumpTo(browser, { path }) }));
  openPicker(browser, 'Go to file: ', items);
}

export function replaceWithConversation(browser: Browser): void {
  browser.close();
  openConversation(browser);
}
