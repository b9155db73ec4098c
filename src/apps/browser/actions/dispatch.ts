// From a key to its handler.

import { EARLIER } from '../../../operations/inspect/earlier.ts';
import type { CommandIn, CommandName, Context } from '../bindings.ts';
import type { Browser } from '../browser.ts';
import { layoutOf } from '../layout.ts';
import { helpLines } from '../screens/help.ts';
import { contextOf, type Prompt, selectedRow, topView } from '../state.ts';
import type { Input } from '../terminal/keys.ts';
import { BRANCH_ACTIONS, BRANCH_OPENERS } from './branches.ts';
import { CHECKPOINT_ACTIONS } from './checkpoints.ts';
import { FIND_ACTIONS } from './find.ts';
import { LIST_ACTIONS } from './list.ts';
import { movesBy } from './movement.ts';
import { PLAN_ACTIONS } from './plan-keys.ts';
import { CONVERSATION_ACTIONS, DIFF_ACTIONS, OPENING_ACTIONS } from './reading.ts';
import { REWIND_FROM_VIEW, REWIND_OPENERS } from './rewinding.ts';

type Handler = (browser: Browser) => void | Promise<void>;

const close: Handler = (browser) => browser.close();

const EVERYWHERE = {
  back: close,
  quit: close,
  help: (browser) => browser.open({ kind: 'help', about: contextOf(browser.state), top: 0 }),
  suspend: ({ outside }) => outside.terminal.suspend(),
  redraw(browser) {
    browser.outside.terminal.redraw();
    browser.refresh();
    browser.set({ epoch: browser.state.epoch + 1 });
  },
} satisfies Partial<Record<CommandName, Handler>>;

function scrollHelp(browser: Browser, lines: number): void {
  const view = topView(browser.state);
  if (view?.kind !== 'help') return;
  const { body } = layoutOf(browser.state);
  const last = helpLines(browser.outside.keymap, view.about, body.width).length - body.height + 1;
  browser.updateView('help', { top: Math.max(0, Math.min(last, view.top + lines)) });
}

/** For what needs the selected row's files or checkpoint. */
const withCode =
  (handler: Handler): Handler =>
  (browser) =>
    selectedRow(browser.state)?.checkpoint?.origin === EARLIER
      ? browser.say('muted', 'That conversation is from before any recording, so it has no code and no checkpoint.')
      : handler(browser);

const HANDLERS: { readonly [C in Context]: Readonly<Record<CommandIn<C>, Handler>> } = {
  timeline: {
    ...EVERYWHERE,
    ...LIST_ACTIONS,
    ...FIND_ACTIONS,
    ...OPENING_ACTIONS,
    ...CHECKPOINT_ACTIONS,
    ...REWIND_OPENERS,
    ...BRANCH_OPENERS,
    pin: withCode(CHECKPOINT_ACTIONS.pin),
    copy: withCode(CHECKPOINT_ACTIONS.copy),
    mark: withCode(OPENING_ACTIONS.mark),
    compareNow: withCode(OPENING_ACTIONS.compareNow),
    newBranch: withCode(BRANCH_OPENERS.newBranch),
    quit: ({ outside }) => outside.quit(),
  },
  diff: { ...EVERYWHERE, ...DIFF_ACTIONS, rewind: REWIND_FROM_VIEW.diff },
  conversation: { ...EVERYWHERE, ...CONVERSATION_ACTIONS, rewind: REWIND_FROM_VIEW.conversation },
  plan: { ...EVERYWHERE, ...PLAN_ACTIONS },
  branches: { ...EVERYWHERE, ...BRANCH_ACTIONS },
  help: {
    ...EVERYWHERE,
    ...movesBy(scrollHelp, ({ state }) => layoutOf(state).body.height),
    top: (browser) => scrollHelp(browser, -Infinity),
    bottom: (browser) => scrollHelp(browser, Infinity),
    help: close,
  },
};

function editedText(text: string, input: Input): string {
  if ('paste' in input) return text + input.paste.replace(/\s+/g, ' ').slice(0, 1000);
  if (input.key === 'backspace') return [...text].slice(0, -1).join('');
  if (input.key === 'ctrl-w') return text.replace(/\S*\s*$/, '');
  if (input.key === 'ctrl-u') return '';
  return input.key === 'space' ? `${text} ` : [...input.key].length === 1 ? text + input.key : text;
}

const PICKER_STEPS: Readonly<Record<string, number>> = {
  down: 1,
  'ctrl-n': 1,
  tab: 1,
  'wheel-down': 1,
  up: -1,
  'ctrl-p': -1,
  'shift-tab': -1,
  'wheel-up': -1,
};

function typeInto(browser: Browser, prompt: Prompt, input: Input): void {
  const key = 'key' in input ? input.key : '';
  const items = prompt.items?.(prompt.text) ?? [];
  const { picked = 0 } = prompt;
  if (key === 'escape' || key === 'enter') {
    browser.set({ prompt: null });
    if (key === 'escape') prompt.onCancel?.();
    else if (prompt.items) items[picked]?.pick();
    else prompt.onSubmit?.(prompt.text);
  } else if (PICKER_STEPS[key]) {
    browser.set({
      prompt: { ...prompt, picked: Math.max(0, Math.min(items.length - 1, picked + (PICKER_STEPS[key] ?? 0))) },
    });
  } else {
    const text = editedText(prompt.text, input);
    browser.set({ prompt: { ...prompt, text, picked: 0 } });
    if (text !== prompt.text) prompt.onChange?.(text);
  }
}

function run(browser: Browser, command: CommandName | undefined): void {
  const handlers: Partial<Record<CommandName, Handler>> = HANDLERS[contextOf(browser.state)];
  try {
    if (command) handlers[command]?.(browser)?.catch((error) => browser.fail(error));
  } catch (error) {
    browser.fail(error);
  }
}

/** Outside a line being typed, a paste does nothing, so it can never confirm anything. */
export function handleInput(browser: Browser, input: Input): void {
  const key = 'key' in input ? input.key : '';
  const { prompt, message } = browser.state;
  const view = topView(browser.state);
  if (key === 'ctrl-c') browser.outside.quit();
  // No clock ticks, so coming back to the pane is when the ages are brought up to date.
  else if (key === 'focus') browser.set({ timeline: browser.follower.read() });
  else if (prompt) typeInto(browser, prompt, input);
  else if (key !== '' && !(view?.kind === 'plan' && view.working)) {
    if (message) browser.set({ message: null });
    browser.wake();
    const wheel = { 'wheel-down': 'down' as const, 'wheel-up': 'up' as const }[key];
    run(browser, wheel ?? browser.outside.keymap.commandFor(key, contextOf(browser.state)));
  }
}
