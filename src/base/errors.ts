/** A failure that the user can act on: shown as its message and hint, never as a stack trace. */
export class Refusal extends Error {
  readonly hint: string | undefined;
  readonly code: string;

  constructor(message: string, hint?: string, code = 'refused') {
    super(message);
    this.code = code;
    this.hint = hint;
  }
}

/** The command line itself is wrong. */
export class UsageError extends Refusal {}

/** Work ran past the time it was given. */
export class OutOfTime extends Refusal {}

export function errorCode(error: unknown): string | undefined {
  return error instanceof Error && 'code' in error && typeof error.code === 'string' ? error.code : undefined;
}

/** True when a path, or a folder on the way to it, is not there. */
export function isMissing(error: unknown): boolean {
  const code = errorCode(error);
  return code === 'ENOENT' || code === 'ENOTDIR';
}

export const SYSTEM_HINTS: Readonly<Record<string, string>> = {
  ENOSPC: 'The disk is full. Free some space, then try again.',
  EDQUOT: 'Your disk quota is used up. Free some space, then try again.',
  EACCES: 'Check the permissions of that path, then try again.',
  EROFS: 'That file system is read-only.',
};

/** An error as plain data, fit to be shown, recorded or sent to another process. */
export interface Failure {
  readonly code?: string;
  readonly message: string;
  readonly hint?: string;
}

export function toFailure(error: unknown): Failure {
  if (error instanceof Refusal) return { code: error.code, message: error.message, hint: error.hint };
  const message = error instanceof Error ? error.message : String(error);
  return { message, hint: SYSTEM_HINTS[errorCode(error) ?? ''] };
}

export function describeError(error: unknown): string {
  const { message, hint } = toFailure(error);
  return hint ? `${message} ${hint}` : message;
}

/** The refusal that a failure was made from, perhaps in another process. */
export const refusalOf = ({ code, message, hint }: Failure): Refusal => new Refusal(message, hint, code);
