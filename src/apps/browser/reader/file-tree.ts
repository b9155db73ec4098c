// The files of a diff or a review, by folder: a sidebar when the pane is wide.

import { lastName } from '../../../base/project-paths.ts';
import { isGenerated } from '../../../operations/index.ts';
import { remember } from '../collections.ts';
import { clamp, scrolledTo } from '../layout.ts';
import type { OutlineFile } from '../queries/changes.ts';
import { type State, topView } from '../state.ts';
import { fitPath } from '../text/cells.ts';
import { countsLine } from '../text/counts.ts';
import { type Line, spaces, spread, text, under } from '../text/line.ts';
import type { DiffView } from '../views/diff/state.ts';
import type { ReviewView } from '../views/review/state.ts';
import { nearestPlace } from './reading.ts';

export type FilesView = DiffView | ReviewView;

/** A folder, or with `file` a file. */
interface TreeRow {
  readonly name: string;
  readonly depth: number;
  readonly file?: OutlineFile;
}

export const COLUMNS_FOR_TREE = 120;
const STATUS_STYLES = { A: 'plus', D: 'minus', M: 'warning', R: 'accent' };

/** With its divider. It is 0 when no tree is shown. */
export function treeWidth(state: State): number {
  const view = topView(state);
  const { columns } = state.size;
  const hasFiles = 'outline' in view && (view.outline?.length ?? 0) > 1;
  return hasFiles && state.showsTree && columns >= COLUMNS_FOR_TREE ? clamp(Math.round(columns / 5), 30, 44) : 0;
}

function treeOf(outline: readonly OutlineFile[]): TreeRow[] {
  const rows: TreeRow[] = [];
  let open: string[] = [];
  for (const file of outline) {
    const folder = file.path.slice(0, file.path.lastIndexOf('/') + 1);
    open = open.filter((other) => folder.startsWith(other));
    // Folders with nothing in them but one other folder share a row.
    if (folder !== (open.at(-1) ?? '')) {
      rows.push({ name: folder.slice(open.at(-1)?.length), depth: open.length });
      open.push(folder);
    }
    rows.push({ name: lastName(file.path), depth: open.length, file });
  }
  return rows;
}

const trees = new WeakMap<readonly OutlineFile[], TreeRow[]>();

export function visibleTreeRows({ outline, reading }: FilesView, height: number): TreeRow[] {
  if (!outline) return [];
  const rows = remember(trees, outline, () => treeOf(outline));
  const path = nearestPlace(reading).file?.path;
  const current = rows.findIndex(({ file }) => file?.path === path);
  const top = scrolledTo(0, current, height, rows.length);
  return rows.slice(top, top + height);
}

function rowLine({ name, depth, file }: TreeRow, isDone: boolean, width: number): Line {
  const indent = spaces(1 + Math.min(depth, 6));
  if (!file) return [indent, [fitPath(text(name)[0], width - depth - 2), 'muted']];
  const status = isDone ? text('✓ ', 'success') : text(`${file.status} `, STATUS_STYLES[file.status]);
  const counts = [spaces(1), ...(file.counts ? countsLine(file.counts) : []), spaces(1)];
  return spread([indent, status, text(name, isGenerated(file.path) ? 'muted' : '')], counts, width);
}

/** `isDone` tells the files that need no more attention. */
export function treeLines(view: FilesView, isDone: (path: string) => boolean, width: number, height: number): Line[] {
  const path = nearestPlace(view.reading).file?.path;
  const rows = visibleTreeRows(view, height);
  return Array.from({ length: height }, (_, index) => {
    const row = rows[index];
    const line = spread(row ? rowLine(row, !!row.file && isDone(row.file.path), width - 1) : [], [], width - 1);
    return [...(row?.file && row.file.path === path ? under('selection', line) : line), text('│', 'rule')];
  });
}
