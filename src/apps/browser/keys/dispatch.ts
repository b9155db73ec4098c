// From a key to its binding.
import type { Browser } from '../browser.ts';
import { isBusy, topView, type ViewKind } from '../state.ts';
import type { Input } from '../terminal/keys.ts';
import { typeIntoPrompt } from '../views/prompt/typing.ts';
import type { Binding } from './binding.ts';
import type { Keymap } from './keymap.ts';
import { isText } from './typing-guard.ts';

function bindingFor(keymap: Keymap, key: string, kind: ViewKind): Binding | undefined {
  if (key === 'wheel-down') return keymap.forCommand('down', kind);
  if (key === 'wheel-up') return keymap.forCommand('up', kind);
  return keymap.forKey(key, kind);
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
  const binding = bindingFor(browser.outside.keymap, key, view.kind);
  if (!binding) return handleUnknownKey(browser, key);
  const reason = binding.whyDisabled?.(browser, view);
  if (reason) return browser.say('muted', reason);
  if (binding.mustStandAlone && isText(key) && !(await browser.typing.standsAlone())) return;
  await binding.run(browser, view);
}

export function handleInput(browser: Browser, input: Input): void {
  const key = 'key' in input ? input.key : undefined;
  if (key === 'ctrl-c') return browser.outside.quit();
  // No clock ticks, so coming back to the pane is when the ages are brought up to date.
  if (key === 'focus') return browser.set({ timeline: browser.follower.read() });
  const { prompt } = browser.state;
  if (prompt) return typeIntoPrompt(browser, prompt, input);
  // Outside a prompt a paste does nothing, so it can never confirm a plan.
  if (key === undefined || isBusy(topView(browser.state))) return;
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
