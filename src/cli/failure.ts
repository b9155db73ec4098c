import { toFailure, UsageError } from '../system/errors.ts';
import { printableLines } from '../system/text.ts';

export function reportFailure(error: unknown): void {
  const { message, hint } = toFailure(error);
  process.stderr.write(printableLines(`rewind-tui: ${message}\n${hint ? `${hint}\n` : ''}`));
  process.exitCode = error instanceof UsageError ? 2 : 1;
}
