// From a key to its binding.
import type { Browser } from '../browser.ts';
import { isBusy, topView, type ViewKind } from '../state.ts';
import type { Input } from '../terminal/keys.ts';
import { typeIntoPrompt } from '../views/prompt/typing.ts';
import type { Binding } from './binding.ts';
import type { Keymap } from './keymap.ts';

function bindingFor(keymap: Keymap, key: string, kind: ViewKind): Binding | undefined {
  if (key === 'wheel-down') return keymap.forCommand('down', kind);
  if (key === 'wheel-up') return keymap.forCommand('up', kind);
  return keymap.forKey(key, kind);
}

async function runKey(browser: Browser, key: string): Promise<void> {
  if (browser.state.message) browser.set({ message: null });
  browser.noteKey();
  const view = topView(browser.state);
  const binding = bindingFor(browser.outside.keymap, key, view.kind);
  const reason = binding?.whyDisabled?.(browser, view);
  if (reason) browser.say('muted', reason);
  else await binding?.run(browser, view);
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
  runKey(browser, key).catch((error) => browser.fail(error));
}
