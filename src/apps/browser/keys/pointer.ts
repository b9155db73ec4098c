// The mouse. A click selects, and the wheel scrolls what is under it.
import type { Browser } from '../browser.ts';
import { bodyArea, scrolledTo } from '../layout.ts';
import { pointAtReader } from '../reader/pointing.ts';
import { topView } from '../state.ts';
import type { Point } from '../terminal/keys.ts';
import { selectIndex } from '../views/overview/actions.ts';
import { firstShown, overviewLayout } from '../views/overview/state.ts';
import { pointAtTimeline } from '../views/timeline/selecting.ts';

const WHEEL: Readonly<Record<string, number>> = { 'wheel-down': 1, 'wheel-up': -1 };

export function handlePointer(browser: Browser, key: string, { x, y }: Point): void {
  const view = topView(browser.state);
  const { height } = bodyArea(browser.state);
  // The header takes the first row.
  const inBody = { x, y: y - 1 };
  const wheel = WHEEL[key] ?? 0;
  if (wheel === 0 && (inBody.y < 0 || inBody.y >= height)) return;
  if (view.kind === 'timeline') return pointAtTimeline(browser, inBody, wheel);
  if ('reading' in view) return pointAtReader(browser, inBody, wheel);
  if (wheel !== 0)
    return void browser.outside.keymap.forCommand(wheel > 0 ? 'down' : 'up', view.kind)?.run(browser, view);
  if (view.kind === 'overview') {
    const { list } = overviewLayout(browser.state, view);
    const row = inBody.y - (view.search ? 1 : 0);
    if (x < list.width && row < list.height) selectIndex(browser, view, firstShown(browser.state, view) + row);
  }
  if (view.kind !== 'branches') return;
  const cursor = scrolledTo(0, view.cursor, height - 1, view.nodes.length) + inBody.y - 1;
  if (inBody.y > 0 && cursor < view.nodes.length) browser.updateView('branches', { cursor });
}
