import type { Browser } from '../../browser.ts';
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
  browser.set({ prompt: null });
  if (key === 'escape') prompt.onCancel?.();
  else prompt.onSubmit?.(prompt.text);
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
  const text = editedText(prompt.text, input);
  if (text !== prompt.text) return changeText(browser, prompt, text);
  if ('paste' in input) return;
  if (prompt.kind === 'picker') keyInPicker(browser, prompt, input.key);
  else keyInText(browser, prompt, input.key);
}
