import { type Hint, type Wording, wordHint } from './hint.ts';

/** What kind of failure it is, for programs. `system` is any error that is not a `Refusal`. */
export type FailureCode =
  | 'agent-failed'
  | 'agent-working'
  | 'already-exists'
  | 'ambiguous'
  | 'bad-payload'
  | 'bad-settings'
  | 'conversation-unavailable'
  | 'cut-short'
  | 'damaged'
  | 'diverged'
  | 'git-busy'
  | 'git-failed'
  | 'in-use'
  | 'inconsistent'
  | 'interrupted'
  | 'invalid'
  | 'never-passed'
  | 'newer-format'
  | 'no-store'
  | 'not-a-project'
  | 'not-confirmed'
  | 'not-found'
  | 'nothing-to-undo'
  | 'out-of-time'
  | 'over-limit'
  | 'passes'
  | 'plan-changed'
  | 'program-failed'
  | 'program-missing'
  | 'same-lines'
  | 'session-in-use'
  | 'system'
  | 'turned-off'
  | 'unreadable'
  | 'unsupported'
  | 'usage'
  | 'would-lose-work';

/** A failure that the user can act on: shown as its message and hint, never as a stack trace. */
export class Refusal extends Error {
  readonly code: FailureCode;
  readonly hint: Hint | undefined;

  constructor(code: FailureCode, message: string, hint?: Hint) {
    super(message);
    this.code = code;
    this.hint = hint;
  }
}

/** The command line itself is wrong. */
export class UsageError extends Refusal {
  constructor(message: string, hint?: string) {
    super('usage', message, hint);
  }
}

/** Work ran past the time it was given. */
export class OutOfTime extends Refusal {
  constructor(message: string, hint?: string) {
    super('out-of-time', message, hint);
  }
}

/** The system's code for an error, such as `ENOENT`. */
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
  readonly code: FailureCode;
  readonly message: string;
  readonly hint?: Hint;
}

export function toFailure(error: unknown): Failure {
  if (error instanceof Refusal) return { code: error.code, message: error.message, hint: error.hint };
  const message = error instanceof Error ? error.message : String(error);
  return { code: 'system', message, hint: SYSTEM_HINTS[errorCode(error) ?? ''] };
}

export function describeFailure({ message, hint }: Failure, wording?: Wording): string {
  return hint ? `${message} ${wordHint(hint, wording)}` : message;
}

export const describeError = (error: unknown): string => describeFailure(toFailure(error));

/** An error's hint, as the command line words it. */
export function hintOf(error: unknown): string | undefined {
  const { hint } = toFailure(error);
  return hint && wordHint(hint);
}

/** The reverse of `toFailure`, for throwing a failure that came from another process. */
export const refusalOf = ({ code, message, hint }: Failure): Refusal => new Refusal(code, message, hint);
