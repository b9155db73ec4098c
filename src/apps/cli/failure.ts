import { toFailure, UsageError } from '../../base/errors.ts';
import { printableLines } from '../../base/text.ts';

export function reportFailure(error: unknown): void {
  const { message, hint } = toFailure(error);
  process.stderr.write(printableLines(`rewind-tui: ${message}\n${hint ? `${hint}\n` : ''}`));
  process.exitCode = error instanceof UsageError ? 2 : 1;
}
