import type { ViewKind } from '../../state.ts';

export interface HelpView {
  readonly kind: 'help';
  /** The view whose keys are listed. */
  readonly about: ViewKind;
  readonly top: number;
}
