import type { Row } from '../../../../operations/index.ts';
import type { ChangeSource, DiffOptions, DocumentSpec } from '../../documents/spec.ts';
import type { OutlineFile } from '../../queries/changes.ts';
import type { Reading } from '../../reader/reading.ts';
import type { State } from '../../state.ts';

export interface DiffView {
  readonly kind: 'diff';
  readonly title: string;
  readonly source: ChangeSource;
  /** What restoring one file goes back to. */
  readonly before: Row['checkpoint'];
  /** The other side, if that is neither a row's end nor the present. */
  readonly after?: Row['checkpoint'];
  /** It is set when the diff is that of one row of the timeline. */
  readonly row?: Row;
  readonly reading: Reading;
  /** Null until it has been read. */
  readonly outline: readonly OutlineFile[] | null;
  readonly toggled: readonly string[];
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
  /** Where there is room for it. */
  readonly showsTree: boolean;
}

export const USUAL_CONTEXT = 3;
export const WHOLE_FILE = 1_000_000;
const COLUMNS_FOR_SIDE_BY_SIDE = 140;

export const INITIAL_DIFF_SLICE: DiffSlice = {
  diffSettings: { context: USUAL_CONTEXT, wrap: false, sideBySide: null, left: 0 },
  showsTree: true,
};

export const isSideBySide = ({ diffSettings, size }: State): boolean =>
  diffSettings.sideBySide ?? size.columns >= COLUMNS_FOR_SIDE_BY_SIDE;

export function diffSpec(state: State, view: DiffView, width: number, listsFiles: boolean): DocumentSpec {
  const { source, showsPrivate, toggled } = view;
  const options = { ...state.diffSettings, sideBySide: isSideBySide(state), showsPrivate, toggled };
  const key = `diff:${source.key}:${width}:${listsFiles}:${JSON.stringify(options)}`;
  return { kind: 'diff', key, width, source, options, listsFiles };
}
