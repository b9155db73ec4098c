import type { Checkpoint } from '../../../../operations/index.ts';
import type { Browser } from '../../browser.ts';
import type { FilesView } from '../../reader/file-tree.ts';
import { nearestPlace, UNREAD } from '../../reader/reading.ts';
import { findView } from '../../state.ts';
import { openPlan } from '../plan/choosing.ts';
import { momentLabel } from '../timeline/labels.ts';
import { selectedRow } from '../timeline/state.ts';
import type { FileView } from './state.ts';

/** How many lines stay in view above the one that it opens at. */
const LEAD = 4;

async function readTests(browser: Browser, path: string, version: Checkpoint | undefined): Promise<void> {
  const tests = version && (await browser.ask('testsOf', path, version));
  const view = findView(browser.state, 'file');
  if (view && view.versions[view.index] === version) browser.updateView('file', { tests: tests ?? null });
}

async function openFile(browser: Browser, path: string, at: Checkpoint | null, line = 0): Promise<void> {
  const { views } = browser.state;
  const { versions, index } = await browser.ask('versions', path, at);
  if (browser.state.views.length !== views.length) return;
  if (versions.length === 0) return browser.say('muted', `No checkpoint here has a file ${path}.`);
  browser.open({
    kind: 'file',
    path,
    laterNames: [],
    versions,
    index,
    showsPrivate: findView(browser.state, 'diff')?.showsPrivate === true,
    reading: { ...UNREAD, cursor: line, top: Math.max(0, line - LEAD) },
  });
  await readTests(browser, path, versions[index]);
}

export async function openFileAtCursor(browser: Browser, view: FilesView): Promise<void> {
  if (findView(browser.state, 'overview'))
    return browser.say('muted', "Each attempt has its own versions. Open one's timeline to see them.");
  const { file, line } = nearestPlace(view.reading);
  const at = view.kind === 'diff' ? (view.after ?? view.row?.end) : view.listing?.at;
  return openFile(browser, file?.path ?? '', at ?? null, line);
}

export async function openFilteredFile(browser: Browser): Promise<void> {
  const { filter } = browser.state;
  if (filter?.by === 'file') await openFile(browser, filter.path, selectedRow(browser.state)?.end ?? null);
}

/** Past a file's first or last version are those that it had under another name. */
async function crossRename(browser: Browser, step: 1 | -1, view: FileView): Promise<void> {
  const path = step > 0 ? view.laterNames[0] : (await browser.ask('formerNames', view.path))[0]?.path;
  const found = path === undefined ? undefined : await browser.ask('versions', path, view.versions[view.index] ?? null);
  if (findView(browser.state, 'file')?.versions !== view.versions) return;
  if (path === undefined || !found?.versions.length)
    return browser.say('muted', `This is the ${step > 0 ? 'latest' : 'earliest'} version.`);
  const index = step > 0 ? 0 : found.index;
  const laterNames = step > 0 ? view.laterNames.slice(1) : [view.path, ...view.laterNames];
  browser.updateView('file', { path, laterNames, versions: found.versions, index, tests: undefined });
  await readTests(browser, path, found.versions[index]);
}

/** The window stays where it is, so that what changes stands out. */
export async function stepVersion(browser: Browser, step: 1 | -1, view: FileView): Promise<void> {
  const { path, versions, index } = view;
  const version = versions[index + step];
  if (!version) return crossRename(browser, step, view);
  browser.updateView('file', { index: index + step, tests: undefined });
  await readTests(browser, path, version);
}

export function planUsingVersion(browser: Browser, { path, versions, index }: FileView): void {
  const version = versions[index];
  if (!version) return;
  const title = `Use this version of ${path}, from ${momentLabel(Date.parse(version.time), browser.state.now)}`;
  openPlan(browser, title, { kind: 'restore', target: version.id, halves: 'code', scope: 'everything', paths: [path] });
}
