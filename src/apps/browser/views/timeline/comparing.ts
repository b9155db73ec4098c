// Opening the diff of a row, or of two states. A row stands for the state after it, as it does for a pin.
import { headline } from '../../../../base/text.ts';
import { type Row, shortId } from '../../../../operations/index.ts';
import type { Browser } from '../../browser.ts';
import { openDocument } from '../../reader/open-document.ts';
import { openInPager } from '../../reader/pager.ts';
import { nearestPlace } from '../../reader/reading.ts';
import { rowSource, sourceBetween } from '../../reader/sources.ts';
import type { State } from '../../state.ts';
import { openConversation, whyNoConversation } from '../conversation/open.ts';
import { openDiff, openDiffWithNow } from '../diff/open.ts';
import type { List } from './list.ts';
import { selectedEntry, selectedRow } from './state.ts';

const quotedTitle = (row: Row): string => `"${headline(row.title, 28)}"`;

function diffTitle(state: State, row: Row): string {
  if (selectedEntry(state)?.type === 'smaller') return 'Smaller steps';
  return row.kind === 'step' && !row.commit ? (row.checkpoint?.description ?? '') : row.title;
}

export function whyNothingToOpen(browser: Browser): string | undefined {
  const row = selectedRow(browser.state);
  if (!row || row.commit || row.spans.length > 0) return undefined;
  return row.kind === 'turn' || row.kind === 'step' ? whyNoConversation(browser) : 'This row changed no files.';
}

/** Opens the selected row's diff, or for a turn or a step that changed no files its conversation. */
export function openSelectedRow(browser: Browser): void {
  const { state } = browser;
  const row = selectedRow(state);
  if (!row) {
    if (state.timeline.head) openDiffWithNow(browser, 'Changes since the last checkpoint', state.timeline.head);
    return;
  }
  if (row.spans.length === 0 && !row.commit) return openConversation(browser);
  const preview = openDocument(state)?.reading;
  const previewedFile = preview?.top ? nearestPlace(preview).file : undefined;
  const diff = { title: diffTitle(state, row), source: rowSource(row, state.filter), before: row.checkpoint, row };
  openDiff(browser, diff, previewedFile?.path);
}

export function compareRowWithNow(browser: Browser): void {
  const row = selectedRow(browser.state);
  if (row?.end) return openDiffWithNow(browser, `After ${quotedTitle(row)} (${shortId(row.end.id)}) → now`, row.end);
  const reason = whyNothingToOpen(browser);
  if (reason) browser.say('muted', reason);
  else openSelectedRow(browser);
}

/** Of two rows that ended at the same time, the one further down the list is the older. */
function isOlder(row: Row, other: Row, { indexOf }: List): boolean {
  const [time, otherTime] = [row.end?.time ?? '', other.end?.time ?? ''];
  if (time !== otherTime) return time < otherTime;
  return (indexOf.get(row.key) ?? Infinity) > (indexOf.get(other.key) ?? 0);
}

export function markOrCompareRow(browser: Browser): void {
  const { mark, list } = browser.state;
  const row = selectedRow(browser.state);
  if (!mark) return browser.set({ mark: row?.end ? row : null });
  browser.set({ mark: null });
  if (mark.key === row?.key) return;
  if (!row?.end) return openDiffWithNow(browser, `After ${quotedTitle(mark)} → now`, mark.end);
  const [older, newer] = isOlder(mark, row, list) ? [mark, row] : [row, mark];
  if (!older.end || !newer.end) return;
  const title = `After ${quotedTitle(older)} → after ${quotedTitle(newer)}`;
  openDiff(browser, { title, source: sourceBetween(older.end, newer.end), before: older.end, after: newer.end });
}

export function pageSelectedRow(browser: Browser): Promise<void> {
  const { state } = browser;
  const spec = openDocument(state)?.spec;
  if (spec?.kind === 'preview') return openInPager(browser, spec.source);
  // In a short pane the list is shown without a preview.
  const row = selectedRow(state);
  return openInPager(browser, row && rowSource(row, state.filter));
}
