// From a key to its binding.
import type { Browser } from '../browser.ts';
import { placeAtCursor } from '../reader/open-document.ts';
import { isBusy, topView } from '../state.ts';
import type { Input } from '../terminal/keys.ts';
import { typeIntoPrompt } from '../views/prompt/typing.ts';
import type { Binding } from './binding.ts';
import { handlePointer } from './pointer.ts';
import { isText } from './typing-guard.ts';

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
