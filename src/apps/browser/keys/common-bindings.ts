// Bindings that views spread into their own tables.
import type { Browser } from '../browser.ts';
import type { State, View } from '../state.ts';
import { type Binding, type BindingTable, hint, RIGHT_EDGE } from './binding.ts';

/** Moves by a number of lines, which is infinite for the start and the end. */
type Move<OwnView> = (browser: Browser, lines: number, view: OwnView) => void;

export function movementBindings<OwnView extends View>(move: Move<OwnView>, heightOf: (state: State) => number) {
  const byLines = (lines: number) => (browser: Browser, view: OwnView) => move(browser, lines, view);
  const byPages = (pages: number) => (browser: Browser, view: OwnView) =>
    move(browser, Math.trunc(pages * Math.max(2, heightOf(browser.state) - 1)), view);
  return {
    down: { keys: ['j', 'down'], description: 'move down', run: byLines(1) },
    up: { keys: ['k', 'up'], description: 'move up', run: byLines(-1) },
    halfDown: { keys: ['ctrl-d'], description: 'half a page down', run: byPages(0.5) },
    halfUp: { keys: ['ctrl-u'], description: 'half a page up', run: byPages(-0.5) },
    pageDown: { keys: ['pagedown'], description: 'a page down', run: byPages(1) },
    pageUp: { keys: ['pageup'], description: 'a page up', run: byPages(-1) },
    top: { keys: ['g', 'home'], description: 'go to the start', run: byLines(-Infinity) },
    bottom: { keys: ['G', 'end'], description: 'go to the end', run: byLines(Infinity) },
  } satisfies BindingTable<OwnView>;
}

const close = (browser: Browser): void => browser.close();

function clearOrClose(browser: Browser): void {
  if (browser.state.query) browser.set({ query: '' });
  else browser.close();
}

/** The two ways out of a view that is open over the timeline. */
export function closingBindings(footer: Binding['footer']) {
  return {
    back: { keys: ['escape'], description: 'back', run: clearOrClose, footer },
    quit: { keys: ['q'], description: 'back', run: close },
  } satisfies BindingTable;
}

function redraw(browser: Browser): void {
  browser.outside.terminal.redraw();
  browser.refresh();
  browser.invalidateFiles();
}

export const GLOBAL_BINDINGS = {
  help: {
    keys: ['?'],
    description: 'help',
    run: (browser, view) => browser.open({ kind: 'help', about: view.kind, top: 0 }),
    footer: hint(RIGHT_EDGE, 'help'),
  },
  suspend: { keys: ['ctrl-z'], description: 'suspend', run: ({ outside }) => outside.terminal.suspend() },
  redraw: { keys: ['ctrl-l'], description: 'redraw', run: redraw },
} satisfies BindingTable;
