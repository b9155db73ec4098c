export interface Finding {
  readonly check: string;
  readonly level: 'ok' | 'warning' | 'problem';
  readonly message: string;
  /** What to do about it. */
  readonly advice?: string;
  /** Its cause is not known, so other checks are still worth making. */
  readonly isSymptom?: true;
  /** Mends it, where that is safe. */
  readonly fix?: () => unknown;
}

export const fine = (check: string, message: string): Finding => ({ check, level: 'ok', message });
