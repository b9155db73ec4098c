import type { Browser } from '../../browser.ts';
import { type BindingTable, hint } from '../../keys/binding.ts';
import { closingBindings, GLOBAL_BINDINGS, movementBindings } from '../../keys/common-bindings.ts';
import { findInList, searchBindings } from '../../keys/search-bindings.ts';
import { bodyArea, clamp } from '../../layout.ts';
import { plainText } from '../../text/line.ts';
import { helpLines } from './lines.ts';
import type { HelpView } from './state.ts';

function scroll(browser: Browser, lines: number, view: HelpView): void {
  const { width, height } = bodyArea(browser.state);
  const last = helpLines(browser.outside.keymap, view.about, width).length - height + 1;
  browser.updateView('help', { top: clamp(view.top + lines, 0, last) });
}

function find(browser: Browser, steps: -1 | 0 | 1, view: HelpView): void {
  const lines = helpLines(browser.outside.keymap, view.about, bodyArea(browser.state).width);
  const top = findInList(browser, lines.map(plainText), view.top, steps);
  if (top !== undefined) browser.updateView('help', { top });
}

const MOVEMENT = movementBindings(scroll, (state) => bodyArea(state).height);

export const HELP_BINDINGS: BindingTable<HelpView> = {
  ...MOVEMENT,
  down: { ...MOVEMENT.down, footer: hint(2, 'scroll') },
  up: { ...MOVEMENT.up, footer: hint(2, 'scroll') },
  ...searchBindings(find),
  ...closingBindings(hint(1, 'back')),
  ...GLOBAL_BINDINGS,
  help: { keys: GLOBAL_BINDINGS.help.keys, description: 'back', run: (browser) => browser.close() },
};
