import type { Browser } from '../../browser.ts';
import type { PickerItem } from './state.ts';

export function openPicker(browser: Browser, label: string, items: readonly PickerItem[]): void {
  browser.set({ prompt: { kind: 'picker', label, text: '', items, highlighted: 0 } });
}

/** Asks for a line of text and passes it on, trimmed. A failure of the work is shown as a message. */
export function askForText(browser: Browser, label: string, work: (text: string) => Promise<void>): void {
  const onSubmit = (text: string): void => {
    work(text.trim()).catch((error) => browser.fail(error));
  };
  browser.set({ prompt: { kind: 'text', label, text: '', onSubmit } });
}

/** The same, for work that changes the store and returns a sentence saying what it did. */
export function askThenReport(browser: Browser, label: string, work: (text: string) => Promise<string>): void {
  askForText(browser, label, async (text) => {
    const report = await work(text);
    browser.refresh();
    browser.say('success', report);
  });
}
