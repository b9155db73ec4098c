import type { Browser } from '../browser.ts';
import { topView } from '../state.ts';
import type { Point } from '../terminal/keys.ts';
import { treeWidth, visibleTreeRows } from './file-tree.ts';
import { openDocument, withReading } from './open-document.ts';
import { jumpTo, scrollDocument, toLandmark } from './scrolling.ts';

export const WHEEL_STEP = 3;

/** The point is in the body, whose first row is the reader's heading. With no turn of the wheel, it is a click. */
export function pointAtReader(browser: Browser, { x, y }: Point, wheel: number): void {
  const { state } = browser;
  const [open, view] = [openDocument(state), topView(state)];
  if (!open) return;
  if (x < treeWidth(state) && 'outline' in view) {
    if (wheel !== 0) return toLandmark('file', wheel > 0 ? 1 : -1)(browser);
    const path = visibleTreeRows(view, open.height)[y - 1]?.file?.path;
    return path === undefined ? undefined : jumpTo(browser, { to: 'file', path });
  }
  if (wheel !== 0) return scrollDocument(browser, wheel * WHEEL_STEP);
  const { top, page } = open.reading;
  const cursor = top + y - 1;
  if (y > 0 && cursor < (page?.total ?? Infinity)) browser.set(withReading(state, { top, page, cursor }));
}
