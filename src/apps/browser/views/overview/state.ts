import {
  byUrgency,
  type ConversationReport,
  type ConversationRow,
  type ProjectRows,
} from '../../../../operations/index.ts';
import { remember } from '../../collections.ts';
import { type Area, bodyArea, COLUMNS_FOR_PREVIEW_BESIDE, clamp, scrolledTo } from '../../layout.ts';
import type { Found } from '../../queries/queries.ts';
import type { State } from '../../state.ts';

export interface OverviewView {
  readonly kind: 'overview';
  /** The browser was started on it, so leaving it is quitting. */
  readonly isFirst: boolean;
  /** The key of an entry. */
  readonly selected: string | undefined;
  readonly top: number;
  /** The row that is marked for a comparison. */
  readonly mark: ConversationRow | null;
  /** By place: all of its conversations, once the user has asked for the older ones. */
  readonly older: ReadonlyMap<string, readonly ConversationRow[]>;
  /** By the key of each row. A text says why there is none. */
  readonly reports: ReadonlyMap<string, { readonly version: string; readonly report: ConversationReport | string }>;
  /** While it is set, its matches are listed in place of the conversations. */
  readonly search: { readonly query: string; readonly found: readonly Found[] | null } | null;
}

export type OverviewEntry = { readonly key: string } & (
  | { readonly type: 'project'; readonly project: ProjectRows }
  | { readonly type: 'row'; readonly row: ConversationRow }
  | { readonly type: 'older'; readonly places: readonly string[] }
  | { readonly type: 'found'; readonly found: Found }
);

function entriesOfProject(project: ProjectRows, older: OverviewView['older']): OverviewEntry[] {
  const keys = new Set(project.rows.map(({ key }) => key));
  const earlier = project.withOlder.flatMap((place) => older.get(place) ?? []).filter(({ key }) => !keys.has(key));
  const places = project.withOlder.filter((place) => !older.has(place));
  return [
    { type: 'project', key: project.store, project },
    ...[...project.rows, ...earlier.sort(byUrgency)].map((row) => ({ type: 'row', key: row.key, row }) as const),
    ...(places.length > 0 ? [{ type: 'older', key: `older:${project.store}`, places } as const] : []),
  ];
}

const knownEntries = new WeakMap<object, WeakMap<object, OverviewEntry[]>>();

export function entriesOf({ projects }: State, { older, search }: OverviewView): readonly OverviewEntry[] {
  const list = (): OverviewEntry[] => {
    if (!search) return projects.flatMap((project) => entriesOfProject(project, older));
    return (search.found ?? []).map((found) => ({
      type: 'found',
      key: `${found.checkpoint.id} ${found.project}`,
      found,
    }));
  };
  return remember(
    remember(knownEntries, projects, () => new WeakMap()),
    search ?? older,
    list,
  );
}

/** If the selected entry has gone, it is the first. */
export function selectedIndex(state: State, view: OverviewView): number {
  const entries = entriesOf(state, view);
  const index = entries.findIndex(({ key }) => key === view.selected);
  return index === -1 ? entries.findIndex(({ type }) => type !== 'project') : index;
}

export const selectedEntry = (state: State, view: OverviewView): OverviewEntry | undefined =>
  entriesOf(state, view)[selectedIndex(state, view)];

export function selectedConversation(state: State, view: OverviewView): ConversationRow | undefined {
  const entry = selectedEntry(state, view);
  return entry?.type === 'row' ? entry.row : undefined;
}

export function reportOf({ reports }: OverviewView, row: ConversationRow): ConversationReport | undefined {
  const report = reports.get(row.key)?.report;
  return typeof report === 'string' ? undefined : report;
}

const ROWS_FOR_PREVIEW = 14;

export function overviewLayout(
  state: State,
  view: OverviewView,
): { list: Area; preview: Area | null; isWide: boolean } {
  const body = bodyArea(state);
  if (view.search) return { list: { ...body, height: body.height - 1 }, preview: null, isWide: false };
  if (body.width >= COLUMNS_FOR_PREVIEW_BESIDE) {
    const width = clamp(Math.round(body.width * 0.55), 64, 110);
    return { list: { ...body, width }, preview: { ...body, width: body.width - width - 1 }, isWide: true };
  }
  if (body.height < ROWS_FOR_PREVIEW) return { list: body, preview: null, isWide: false };
  const height = Math.min(entriesOf(state, view).length, Math.round(body.height * 0.6));
  return { list: { ...body, height }, preview: { ...body, height: body.height - height }, isWide: false };
}

/** Rows change places as their agents do, so the scrolling follows from the selection. */
export function firstShown(state: State, view: OverviewView): number {
  const { height } = overviewLayout(state, view).list;
  return scrolledTo(view.top, selectedIndex(state, view), height, entriesOf(state, view).length);
}
