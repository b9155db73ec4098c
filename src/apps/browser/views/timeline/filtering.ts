import { ancestors } from '../../../../base/project-paths.ts';
import type { Browser } from '../../browser.ts';
import type { State } from '../../state.ts';
import { openPicker } from '../prompt/open.ts';
import type { PickerItem } from '../prompt/state.ts';
import type { Filter } from './filter.ts';
import { sessionMark } from './labels.ts';
import { LIST_IN_FOCUS, selectedRow } from './state.ts';

const LABEL = 'Filter by: ';

interface FilterOption {
  readonly label: string;
  readonly note: string;
  readonly filter: Filter | null;
}

function sessionOptions({ timeline, list }: State): FilterOption[] {
  // The rows are newest first, so the last turn to be put in the map is its conversation's first.
  const turns = timeline.rows.filter(({ kind }) => kind === 'turn');
  const firstTurns = new Map(turns.map((row) => [row.checkpoint?.conversation, row]));
  return [...list.sessions].map((conversation) => {
    const first = firstTurns.get(conversation);
    const label = `${first?.checkpoint?.anchor?.agent} ${sessionMark(conversation)[0]}`;
    return { label: `${label}: ${first?.title}`, note: 'session', filter: { by: 'session', conversation, label } };
  });
}

/** The selected row's files come first, then the others by how lately they changed, then their folders. */
function pathOptions({ state, pathsOf }: Browser): FilterOption[] {
  const ofSelected = selectedRow(state)?.spans.flatMap(pathsOf) ?? [];
  const ofAll = state.timeline.rows.flatMap(({ spans }) => spans.flatMap(({ author }) => author.paths));
  const files = [...new Set([...ofSelected, ...ofAll])];
  const folders = [...new Set(files.flatMap((path) => ancestors(path).slice(1)))];
  return [
    ...files.map((path): FilterOption => ({ label: path, note: 'file', filter: { by: 'file', path, formerly: [] } })),
    ...folders.map(
      (path): FilterOption => ({ label: `${path}/`, note: 'folder', filter: { by: 'file', path, formerly: [] } }),
    ),
  ];
}

function applyFilter(browser: Browser, filter: Filter | null): void {
  browser.set({ filter, following: true, ...LIST_IN_FOCUS });
}

/** The rows under the file's present name are shown at once, and those under its former names when these are known. */
export async function showHistory(browser: Browser, path: string): Promise<void> {
  const filter: Filter = { by: 'file', path, formerly: [] };
  applyFilter(browser, filter);
  try {
    const formerly = await browser.ask('formerNames', path);
    if (formerly.length > 0 && browser.state.filter === filter) browser.set({ filter: { ...filter, formerly } });
  } catch (error) {
    browser.fail(error);
  }
}

function filterItems(browser: Browser): PickerItem[] {
  const { state } = browser;
  const general: FilterOption[] = [];
  if (state.filter) general.push({ label: 'Everything', note: 'no filter', filter: null });
  if (state.timeline.pins.length > 0) general.push({ label: 'Pinned', note: 'pins', filter: { by: 'pin' } });
  return [...general, ...sessionOptions(state), ...pathOptions(browser)].map(({ label, note, filter }) => ({
    label,
    note,
    pick: () => void (filter?.by === 'file' ? showHistory(browser, filter.path) : applyFilter(browser, filter)),
  }));
}

/** The picker opens at once with what has been read, and gets the rest of the journal's items when they come. */
export async function pickFilter(browser: Browser): Promise<void> {
  openPicker(browser, LABEL, filterItems(browser));
  if (browser.state.timeline.isWhole) return;
  await browser.readAll();
  const { prompt } = browser.state;
  if (prompt?.kind !== 'picker' || prompt.label !== LABEL) return;
  browser.set({ prompt: { ...prompt, items: filterItems(browser) } });
}
