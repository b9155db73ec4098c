// From a key to its binding.
import type { Browser } from '../browser.ts';
import { bodyArea, scrolledTo } from '../layout.ts';
import { placeAtCursor } from '../reader/open-document.ts';
import { pointAtReader } from '../reader/pointing.ts';
import { isBusy, topView } from '../state.ts';
import type { Input, Point } from '../terminal/keys.ts';
import { selectIndex } from '../views/overview/actions.ts';
import { firstShown, overviewLayout } from '../views/overview/state.ts';
import { typeIntoPrompt } from '../views/prompt/typing.ts';
import { pointAtTimeline } from '../views/timeline/selecting.ts';
import type { Binding } from './binding.ts';
import { isText } from './typing-guard.ts';

const WHEEL: Readonly<Record<string, number>> = { 'wheel-down': 1, 'wheel-up': -1 };

/** The mouse. A click selects, and the wheel scrolls what is under it. */
function handlePointer(browser: Browser, key: string, { x, y }: Point): void {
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

function bindingFor({ outside, state }: Browser, key: string): Binding | undefined {
  const binding = outside.keymap.forKey(key, topView(state).kind);
  return binding?.isBound?.(state) === false ? undefined : binding;
}

/**
 * Holds this key and all later ones until the query thread has sent the line under the cursor. Otherwise a fast key
 * would act on the line that the cursor was on before.
 */
function waitForPlace(browser: Browser, input: Input): void {
  const { kind } = topView(browser.state);
  const waiting = [input];
  browser.waitingInput = waiting;
  const stop = browser.store.subscribe((state) => {
    const isWanted = browser.waitingInput === waiting && topView(state).kind === kind;
    if (isWanted && !placeAtCursor(state)) return;
    stop();
    queueMicrotask(() => {
      if (browser.waitingInput !== waiting) return;
      browser.waitingInput = null;
      for (const held of isWanted ? waiting : []) handleInput(browser, held);
    });
  });
}

function sayTypingIsIgnored(browser: Browser): void {
  browser.say('muted', 'Typing does nothing here. Esc gives the keys back.');
}

function handleUnknownKey(browser: Browser, key: string): void {
  if (topView(browser.state).kind === 'plan') browser.close();
  if (!isText(key)) return;
  browser.typing.noteTyping();
  sayTypingIsIgnored(browser);
}

async function runKey(browser: Browser, key: string): Promise<void> {
  if (browser.state.message) browser.set({ message: null });
  browser.noteKey();
  const view = topView(browser.state);
  const binding = bindingFor(browser, key);
  if (!binding) return handleUnknownKey(browser, key);
  if (binding.needsPlace && !placeAtCursor(browser.state)) return waitForPlace(browser, { key });
  const reason = binding.whyDisabled?.(browser, view);
  if (reason) return browser.say('muted', reason);
  if (binding.mustStandAlone && isText(key) && !(await browser.typing.standsAlone(binding.pause))) return;
  await binding.run(browser, view);
}

export function handleInput(browser: Browser, input: Input): void {
  const key = 'key' in input ? input.key : undefined;
  if (key === 'ctrl-c') return browser.outside.quit();
  // No clock ticks, so coming back to the pane is when the ages are brought up to date.
  if (key === 'focus') {
    browser.refresh();
    browser.refreshProjects();
    return browser.set({ now: browser.outside.host.now() });
  }
  if (key === 'escape') browser.waitingInput = null;
  if (browser.waitingInput) return void browser.waitingInput.push(input);
  const { prompt } = browser.state;
  if (prompt) return typeIntoPrompt(browser, prompt, input);
  // Outside a prompt a paste does nothing, so it can never confirm a plan.
  if (key === undefined || isBusy(topView(browser.state))) return;
  if ('key' in input && input.at) return handlePointer(browser, key, input.at);
  // Someone who has hit a wrong key may well ask for the help next, and in the help no key can start anything.
  const helpKeys = browser.outside.keymap.forCommand('help', topView(browser.state).kind)?.keys;
  if (helpKeys?.includes(key)) browser.typing.end();
  if (browser.typing.swallows(key)) {
    return key === 'enter'
      ? browser.say('muted', 'That looked like typing, so it did nothing.')
      : sayTypingIsIgnored(browser);
  }
  runKey(browser, key).catch((error) => browser.fail(error));
}
