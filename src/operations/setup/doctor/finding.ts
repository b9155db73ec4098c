export interface Finding {
  readonly check: string;
  readonly level: 'ok' | 'warning' | 'problem';
  readonly message: string;
  /** What to do about it. */
  readonly advice?: string;
  /** Mends it, where that is safe. */
  readonly fix?: () => unknown;
}

export const fine = (check: string, message: string): Finding => ({ check, level: 'ok', message });
