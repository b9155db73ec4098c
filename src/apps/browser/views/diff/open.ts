import type { Browser } from '../../browser.ts';
import type { Jump } from '../../documents/page.ts';
import { UNREAD } from '../../reader/reading.ts';
import { sourceUntilNow } from '../../reader/sources.ts';
import { findView } from '../../state.ts';
import type { DiffView } from './state.ts';

/** With a path, the diff opens at that file. */
export function openDiff(
  browser: Browser,
  diff: Omit<DiffView, 'kind' | 'reading' | 'outline' | 'toggled'>,
  path?: string,
): void {
  const jump: Jump = path === undefined ? { to: 'start' } : { to: 'file', path };
  browser.set({ diffSettings: { ...browser.state.diffSettings, left: 0 } });
  browser.open({ ...diff, kind: 'diff', reading: { ...UNREAD, jump }, outline: null, toggled: [] });
  // If the files cannot be read, the document says why.
  void browser
    .ask('outline', diff.source)
    .catch(() => [])
    .then(
      (outline) => findView(browser.state, 'diff')?.source === diff.source && browser.updateView('diff', { outline }),
    );
}

export function openDiffWithNow(browser: Browser, title: string, before: DiffView['before']): void {
  browser.invalidateFiles();
  openDiff(browser, { title, source: sourceUntilNow(browser.state, before), before });
}
