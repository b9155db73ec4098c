// Opening diffs and conversations, and the keys inside them.

import { showInPager } from '../../../base/pager.ts';
import { headline } from '../../../base/text.ts';
import type { Row } from '../../../operations/inspect/rows.ts';
import { shortId } from '../../../store/entries.ts';
import { snapshotOf } from '../../../store/snapshot.ts';
import type { Browser } from '../browser.ts';
import type { ChangeSource } from '../documents/document.ts';
import { isSideBySide, openDocument, rowSource, sourceUntilNow, turnSource } from '../sources.ts';
import { type DiffView, type State, selectedEntry, selectedRow, topView, UNREAD } from '../state.ts';
import { narrowed } from './find.ts';
import { DOCUMENT_MOVES, jumpTo } from './movement.ts';

const CONTEXTS = [0, 1, 3, 6, 12, 25, 1_000_000];
const SIDEWAYS = 16;

export function showDiff(browser: Browser, view: Omit<DiffView, 'kind' | 'reading'>, path?: string): void {
  browser.set({ diffOptions: { ...browser.state.diffOptions, left: 0 } });
  browser.open({ ...view, kind: 'diff', reading: { ...UNREAD, jump: path === undefined ? undefined : { path } } });
}

/** The file at the top of the open document. */
export function fileInView(state: State) {
  const { page, top } = openDocument(state)?.reading ?? UNREAD;
  return page?.files[Math.max(0, Math.min(page.files.length - 1, top - page.from))];
}

function compareWithNow(browser: Browser, before: Row['checkpoint'], title: string): void {
  browser.set({ epoch: browser.state.epoch + 1 });
  showDiff(browser, { title, source: sourceUntilNow(browser.state, before), before });
}

function openDiff(browser: Browser): void {
  const { state } = browser;
  const row = selectedRow(state);
  if (!row)
    return state.timeline.head
      ? compareWithNow(browser, state.timeline.head, 'Changes since the last checkpoint')
      : undefined;
  if (row.spans.length === 0)
    return row.kind === 'turn' ? openConversation(browser) : browser.say('muted', 'This row changed no files.');
  const title =
    selectedEntry(state)?.type === 'smaller'
      ? 'Smaller steps'
      : row.kind === 'step'
        ? (row.checkpoint?.description ?? '')
        : row.title;
  const path = state.preview.top > 0 && !topView(state) ? fileInView(state)?.path : undefined;
  showDiff(browser, { title, source: rowSource(state, row), before: row.checkpoint, row }, path);
}

function openConversation(browser: Browser): void {
  const entry = selectedEntry(browser.state);
  const turn = entry && 'row' in entry ? turnSource(entry.row, entry.turn) : undefined;
  if (!turn || !entry || !('row' in entry)) return browser.say('muted', 'This row is not part of a conversation.');
  browser.set({ epoch: browser.state.epoch + 1 });
  browser.open({ kind: 'conversation', row: entry.turn ?? entry.row, turn, unfolded: false, reading: UNREAD });
}

const nameOf = (row: Row): string => `"${headline(row.title, 28)}"`;

/** A row stands for the state after it, as it does for a pin. */
function markOrCompare(browser: Browser): void {
  const { state } = browser;
  const { mark, list } = state;
  const row = selectedRow(state);
  if (!mark || mark.key === row?.key) return browser.set({ mark: mark || !row?.end ? null : row });
  browser.set({ mark: null });
  if (!row?.end || !mark.end) return compareWithNow(browser, mark.end, `After ${nameOf(mark)} → now`);
  const markIsOlder =
    mark.end.time === row.end.time
      ? (list.indexOf.get(mark.key) ?? Infinity) > (list.indexOf.get(row.key) ?? 0)
      : mark.end.time < row.end.time;
  const [older, newer] = markIsOlder ? [mark, row] : [row, mark];
  const [from, to] = markIsOlder ? [mark.end, row.end] : [row.end, mark.end];
  const source = { key: `${from.id}..${to.id}`, from: snapshotOf(from), to: snapshotOf(to) };
  showDiff(browser, { title: `After ${nameOf(older)} → after ${nameOf(newer)}`, source, before: from });
}

function compareRowWithNow(browser: Browser): void {
  const row = selectedRow(browser.state);
  if (row?.end) compareWithNow(browser, row.end, `After ${nameOf(row)} (${shortId(row.end.id)}) → now`);
  else openDiff(browser);
}

async function openInPager(browser: Browser): Promise<void> {
  const spec = openDocument(browser.state)?.spec;
  const row = selectedRow(browser.state);
  const source: ChangeSource | undefined =
    spec && 'source' in spec ? spec.source : row && rowSource(browser.state, row);
  const { host, terminal } = browser.outside;
  // Other pagers, such as delta, add their own colours.
  const patch =
    source && (await browser.ask('patch', source, !host.env.NO_COLOR && /^(less\b|$)/.test(host.env.PAGER ?? '')));
  if (!patch) browser.say('muted', 'There is no diff to show.');
  else if (!terminal.lend(() => showInPager(host, patch, 'R')))
    browser.say('error', `The pager "${host.env.PAGER || 'less'}" was not found. Set PAGER.`);
}

async function pickFile(browser: Browser): Promise<void> {
  const view = topView(browser.state);
  const paths = view?.kind === 'diff' ? await browser.ask('paths', view.source) : [];
  const items = paths.map((path) => ({ label: path, pick: () => jumpTo({ path })(browser) }));
  browser.set({ prompt: { label: 'Go to file: ', text: '', picked: 0, items: (typed) => narrowed(items, typed) } });
}

/** Lines move when the layout changes, so the reader is put back at the line that they were on. */
const changeOptions =
  (change: (state: State) => Partial<State['diffOptions']>, staysInPlace = false) =>
  (browser: Browser) => {
    const { state } = browser;
    const place = openDocument(state)?.reading.top ? fileInView(state) : undefined;
    browser.set({ diffOptions: { ...state.diffOptions, ...change(state) } });
    if (place && !staysInPlace) jumpTo(place)(browser);
  };

const stepContext = (step: number) =>
  changeOptions(({ diffOptions: { context } }) => ({ context: CONTEXTS[CONTEXTS.indexOf(context) + step] ?? context }));
const scrollSideways = (cells: number) =>
  changeOptions(({ diffOptions: { left, wrap } }) => ({ left: wrap ? 0 : Math.max(0, left + cells) }), true);

/** Between a row's diff and its conversation, one replaces the other. */
const instead = (open: (browser: Browser) => void) => (browser: Browser) => {
  const view = topView(browser.state);
  if (!view || !('row' in view) || view.row === undefined)
    return browser.say('muted', 'This is not one row of the timeline.');
  const { views } = browser.state;
  browser.close();
  open(browser);
  if (browser.state.views.length < views.length) browser.set({ views });
};

const FILE_JUMPS = { nextFile: jumpTo({ to: 'file', step: 1 }), previousFile: jumpTo({ to: 'file', step: -1 }) };
const HUNK_JUMPS = { next: jumpTo({ to: 'hunk', step: 1 }), previous: jumpTo({ to: 'hunk', step: -1 }) };

export const OPENING_ACTIONS = {
  ...FILE_JUMPS,
  confirm: openDiff,
  conversation: openConversation,
  mark: markOrCompare,
  compareNow: compareRowWithNow,
  pager: openInPager,
};

export const DIFF_ACTIONS = {
  ...DOCUMENT_MOVES,
  ...FILE_JUMPS,
  ...HUNK_JUMPS,
  toggle: DOCUMENT_MOVES.pageDown,
  left: scrollSideways(-SIDEWAYS),
  right: scrollSideways(SIDEWAYS),
  moreContext: stepContext(1),
  lessContext: stepContext(-1),
  wrap: changeOptions(({ diffOptions }) => ({ wrap: !diffOptions.wrap, left: 0 })),
  sideBySide: changeOptions((state) => ({ sideBySide: !isSideBySide(state) })),
  filter: pickFile,
  pager: openInPager,
  conversation: instead(openConversation),
};

export const CONVERSATION_ACTIONS = {
  ...DOCUMENT_MOVES,
  ...HUNK_JUMPS,
  diff: instead(openDiff),
  toggle(browser: Browser): void {
    const view = topView(browser.state);
    if (view?.kind === 'conversation') browser.updateView('conversation', { unfolded: !view.unfolded });
  },
};
