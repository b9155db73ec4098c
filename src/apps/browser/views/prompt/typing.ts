import type { Browser } from '../../browser.ts';
import { isText, PAUSE_AFTER_A_COMMAND } from '../../keys/typing-guard.ts';
import type { Input } from '../../terminal/keys.ts';
import { matchingItems, type Picker, type Prompt, type TextPrompt } from './state.ts';

const LONGEST_PASTE = 20_000;
const NEXT_ITEM_KEYS = ['down', 'ctrl-n', 'tab', 'wheel-down'];
const PREVIOUS_ITEM_KEYS = ['up', 'ctrl-p', 'shift-tab', 'wheel-up'];

function editedText(text: string, input: Input): string {
  if ('paste' in input) return text + input.paste.replace(/\s+/g, ' ').slice(0, LONGEST_PASTE);
  if (input.key === 'backspace') return [...text].slice(0, -1).join('');
  if (input.key === 'ctrl-w') return text.replace(/\S*\s*$/, '');
  if (input.key === 'ctrl-u') return '';
  if (input.key === 'space') return `${text} `;
  return [...input.key].length === 1 ? text + input.key : text;
}

function keyInText(browser: Browser, prompt: TextPrompt, key: string): void {
  if (key !== 'escape' && key !== 'enter') return;
  if (key === 'enter' && prompt.onSubmit && browser.typing.mayBeSentence())
    return browser.set({ prompt: { ...prompt, doubtedAt: browser.outside.host.now() } });
  browser.set({ prompt: null });
  if (key === 'escape') prompt.onCancel?.();
  else prompt.onSubmit?.(prompt.text);
}

/** Only an Enter by itself goes ahead. Any other key may be the start of the next sentence. */
function keyAfterDoubt(browser: Browser, { onSubmit, text }: TextPrompt, doubtedAt: number, input: Input): void {
  const key = 'key' in input ? input.key : undefined;
  const isEarly = browser.outside.host.now() - doubtedAt < PAUSE_AFTER_A_COMMAND;
  if (key === 'enter' && isEarly) return;
  browser.set({ prompt: null });
  if (key === 'enter') return onSubmit?.(text);
  if (key !== undefined && isText(key)) browser.typing.noteTyping();
  browser.say('muted', 'Nothing was changed.');
}

function keyInPicker(browser: Browser, picker: Picker, key: string): void {
  const { length } = matchingItems(picker);
  if (key === 'escape' || (key === 'enter' && length === 0)) return browser.set({ prompt: null });
  if (key === 'enter') return browser.outside.sendToMenu('enter');
  // The menu would wrap round at its ends, which no other list in the browser does.
  if (NEXT_ITEM_KEYS.includes(key) && picker.highlighted < length - 1) browser.outside.sendToMenu('down');
  if (PREVIOUS_ITEM_KEYS.includes(key) && picker.highlighted > 0) browser.outside.sendToMenu('up');
}

function changeText(browser: Browser, prompt: Prompt, text: string): void {
  if (prompt.kind === 'picker') return browser.set({ prompt: { ...prompt, text, highlighted: 0 } });
  browser.set({ prompt: { ...prompt, text } });
  prompt.onChange?.(text);
}

export function typeIntoPrompt(browser: Browser, prompt: Prompt, input: Input): void {
  if (prompt.kind === 'text' && prompt.doubtedAt !== undefined)
    return keyAfterDoubt(browser, prompt, prompt.doubtedAt, input);
  if ('key' in input && isText(input.key)) browser.typing.noteKeyInPrompt();
  const text = editedText(prompt.text, input);
  if (text !== prompt.text) return changeText(browser, prompt, text);
  if ('paste' in input) return;
  if (prompt.kind === 'picker') keyInPicker(browser, prompt, input.key);
  else keyInText(browser, prompt, input.key);
}
