import { originOf } from '../../../../operations/index.ts';
import type { Browser } from '../../browser.ts';
import { changeLayout } from '../../reader/file-layout.ts';
import { cursorTargetIn } from '../../reader/line-actions.ts';
import { nearestPlace } from '../../reader/reading.ts';
import { jumpTo } from '../../reader/scrolling.ts';
import { openConversation } from '../conversation/open.ts';
import { openPlan } from '../plan/choosing.ts';
import { type DiffView, isSideBySide } from './state.ts';

export function toggleSideBySide(browser: Browser, view: DiffView): void {
  changeLayout(browser, view, { sideBySide: !isSideBySide(browser.state) });
}

export function toggleSpace(browser: Browser, view: DiffView): void {
  changeLayout(browser, view, { ignoresSpace: !browser.state.diffSettings.ignoresSpace });
}

export function togglePrivate(browser: Browser, view: DiffView): void {
  const path = view.reading.top > 0 ? nearestPlace(view.reading).file?.path : undefined;
  browser.updateView('diff', { showsPrivate: !view.showsPrivate });
  if (path !== undefined) jumpTo(browser, { to: 'file', path });
}

export function replaceWithConversation(browser: Browser): void {
  browser.close();
  openConversation(browser);
}

export const isRejectable = ({ row }: DiffView): boolean => !!row?.end && !row.rewound && !originOf(row.end);

export function whyNoRejection({ state }: Browser, view: DiffView): string | undefined {
  if (!isRejectable(view)) return 'Only a hunk of one row can be rejected, and only if that row has not been rewound.';
  if (state.diffSettings.ignoresSpace) return 'A hunk includes its white space, so show that first.';
  return nearestPlace(view.reading).hunk === undefined ? 'The cursor is on no hunk.' : undefined;
}

export function planRejection(browser: Browser, view: DiffView): void {
  const [target, end] = [cursorTargetIn(view), view.row?.end];
  if (end)
    openPlan(browser, `Reject this hunk of ${target.place.file?.path}`, () => browser.ask('rejection', target, end));
}
