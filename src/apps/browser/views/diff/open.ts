import type { Browser } from '../../browser.ts';
import { UNREAD } from '../../reader/reading.ts';
import { sourceUntilNow } from '../../reader/sources.ts';
import type { DiffView } from './state.ts';

/** With a path, the diff opens at that file. */
export function openDiff(browser: Browser, diff: Omit<DiffView, 'kind' | 'reading'>, path?: string): void {
  browser.set({ diffSettings: { ...browser.state.diffSettings, left: 0 } });
  browser.open({ ...diff, kind: 'diff', reading: path === undefined ? UNREAD : { ...UNREAD, jump: { path } } });
}

export function openDiffWithNow(browser: Browser, title: string, before: DiffView['before']): void {
  browser.invalidateFiles();
  openDiff(browser, { title, source: sourceUntilNow(browser.state, before), before });
}
