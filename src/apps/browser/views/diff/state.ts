import type { Row } from '../../../../operations/inspect/rows.ts';
import type { ChangeSource, DiffOptions, DocumentSpec } from '../../documents/document.ts';
import type { Reading } from '../../reader/reading.ts';
import type { State } from '../../state.ts';

export interface DiffView {
  readonly kind: 'diff';
  readonly title: string;
  readonly source: ChangeSource;
  /** What restoring one file goes back to. */
  readonly before: Row['checkpoint'];
  /** It is set when the diff is that of one row of the timeline. */
  readonly row?: Row;
  readonly reading: Reading;
  /** It is not among the settings, so that the next diff hides them again. */
  readonly showsPrivate?: boolean;
}

export interface DiffSettings extends Omit<DiffOptions, 'sideBySide'> {
  /** Null until the user chooses, and until then the width decides. */
  readonly sideBySide: boolean | null;
}

/** The settings are kept outside the view, so that they hold for the next diff too. */
export interface DiffSlice {
  readonly diffSettings: DiffSettings;
}

export const USUAL_CONTEXT = 3;
export const WHOLE_FILE = 1_000_000;
const COLUMNS_FOR_SIDE_BY_SIDE = 140;

export const INITIAL_DIFF_SLICE: DiffSlice = {
  diffSettings: { context: USUAL_CONTEXT, wrap: false, sideBySide: null, left: 0 },
};

export const isSideBySide = ({ diffSettings, size }: State): boolean =>
  diffSettings.sideBySide ?? size.columns >= COLUMNS_FOR_SIDE_BY_SIDE;

export function diffSpec(state: State, { source, showsPrivate }: DiffView, width: number): DocumentSpec {
  const options = { ...state.diffSettings, sideBySide: isSideBySide(state), showsPrivate };
  return { kind: 'diff', key: `diff:${source.key}:${width}:${JSON.stringify(options)}`, width, source, options };
}
