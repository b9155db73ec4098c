import { createInterface } from 'node:readline';
import { Refusal } from '../../base/errors.ts';

/** The answer, which is empty if the input ends first. */
export function ask(question: string): Promise<string> {
  const reader = createInterface({ input: process.stdin, output: process.stderr });
  return new Promise((resolve) => {
    reader.on('close', () => resolve(''));
    reader.question(question, (answer) => {
      resolve(answer.trim());
      reader.close();
    });
  });
}

export const cancelled = (): Refusal => new Refusal('not-confirmed', 'Cancelled. Nothing was changed.');

/** Throws unless the user agrees, or has with `--yes`. */
export async function confirm(options: { readonly yes?: boolean }): Promise<void> {
  if (options.yes) return;
  if (!process.stdin.isTTY)
    throw new Refusal(
      'not-confirmed',
      'There is no terminal to ask on, so nothing was changed.',
      'Add --yes to go ahead.',
    );
  if (!/^y(es)?$/i.test(await ask('Go ahead? [y/N] '))) throw cancelled();
}
