import type { Browser } from '../../browser.ts';
import type { Picker, PickerItem } from './state.ts';

export function openPicker(
  browser: Browser,
  label: string,
  items: readonly PickerItem[],
  ofText?: Picker['ofText'],
): void {
  browser.set({ prompt: { kind: 'picker', label, text: '', items, ofText, highlighted: 0 } });
}

/** Asks for a line of text and passes it on, trimmed. A failure of the work is shown as a message. */
export function askForText(browser: Browser, label: string, work: (text: string) => Promise<void>): void {
  const onSubmit = (text: string): void => {
    work(text.trim()).catch((error) => browser.fail(error));
  };
  browser.set({ prompt: { kind: 'text', label, text: '', onSubmit } });
}

async function report(browser: Browser, work: Promise<string>): Promise<void> {
  const sentence = await work;
  browser.refresh();
  browser.say('success', sentence);
}

/** Asks for a line of text, for work that changes the store and returns a sentence saying what it did. */
export function askThenReport(browser: Browser, label: string, work: (text: string) => Promise<string>): void {
  askForText(browser, label, (text) => report(browser, work(text)));
}

/** Asks before work that removes something. Any answer but Enter, `y` or `yes` may be a stray sentence, and means no. */
export function confirmThenReport(browser: Browser, question: string, work: () => Promise<string>): void {
  askForText(browser, `${question} Enter for yes `, async (answer) => {
    if (/^(y|yes)?$/i.test(answer)) await report(browser, work());
    else browser.say('muted', 'Nothing was changed.');
  });
}
