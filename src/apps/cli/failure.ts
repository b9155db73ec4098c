import { hintOf, toFailure, UsageError } from '../../base/errors.ts';
import { printableLines } from '../../base/text.ts';

export function reportFailure(error: unknown): void {
  const { code, message } = toFailure(error);
  const hint = hintOf(error);
  process.stderr.write(printableLines(`rewind-tui: ${message}\n${hint ? `${hint}\n` : ''}`));
  if (code === 'interrupted') process.exitCode = 130;
  else process.exitCode = error instanceof UsageError ? 2 : 1;
}
