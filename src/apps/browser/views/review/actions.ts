// Opening a review, and deciding on its hunks. Each decision is saved at once.

import { randomUUID } from 'node:crypto';
import fs from 'node:fs';
import { headline, listPaths } from '../../../../base/text.ts';
import { type Decision, Project, type Since } from '../../../../operations/index.ts';
import { describeStaged } from '../../../wording/staged.ts';
import type { Browser } from '../../browser.ts';
import type { Jump } from '../../documents/page.ts';
import type { ReviewListing } from '../../queries/open-review.ts';
import { editLine } from '../../reader/line-actions.ts';
import { nearestPlace, UNREAD } from '../../reader/reading.ts';
import { jumpTo } from '../../reader/scrolling.ts';
import { findView } from '../../state.ts';
import { confirmThenReport, openPicker } from '../prompt/open.ts';
import { selectedRow } from '../timeline/state.ts';
import type { ReviewView } from './state.ts';

export function describeSince(since: Since): string {
  if (since.kind === 'commit') return `since ${since.commit.slice(0, 7)}`;
  if (since.kind === 'chosen') return `since ${since.name}`;
  return since.kind === 'review' ? 'since the last review' : 'since the first checkpoint';
}

function firstUndecided({ hunks, decisions }: ReviewListing): Jump {
  const name = [...hunks.keys()].find((one) => !decisions.get(one)?.verdict);
  return name === undefined ? { to: 'start' } : { to: 'hunk', name };
}

function warningsOf({ orphanedComments, uncaptured }: ReviewListing): string[] {
  return [
    ...(uncaptured.length > 0 ? [`Not captured, and so not shown: ${listPaths(uncaptured)}.`] : []),
    ...orphanedComments.map(
      ({ path, comment }) => `This comment will not be sent, since its hunk in ${path} is gone: ${comment}`,
    ),
  ];
}

/** Reads the review into the view, which closes if there is nothing to show. */
export async function loadReview(browser: Browser): Promise<void> {
  const version = randomUUID();
  const { file, line } = nearestPlace(findView(browser.state, 'review')?.reading ?? UNREAD);
  const isWanted = () => findView(browser.state, 'review')?.version === version;
  const close = () => isWanted() && browser.set({ views: [] });
  browser.updateView('review', { listing: null, outline: null, version });
  const listing = await browser.ask('openReview', findView(browser.state, 'review')?.base).catch((error) => {
    close();
    throw error;
  });
  if (!isWanted()) return;
  browser.refresh();
  const warnings = warningsOf(listing);
  if (listing.hunks.size === 0) {
    close();
    return browser.say('muted', [`There is nothing to review ${describeSince(listing.since)}.`, ...warnings].join(' '));
  }
  if (warnings.length > 0) browser.say('muted', warnings.join(' '));
  const { outline, decisions } = listing;
  const isStillThere = file && outline.some(({ path }) => path === file.path);
  const jump: Jump = isStillThere ? { to: 'file', path: file.path, line } : firstUndecided(listing);
  browser.updateView('review', { listing, outline, decisions, reading: { ...UNREAD, jump } });
}

export async function openReview(browser: Browser, base?: string): Promise<void> {
  if (!browser.state.timeline.head) return browser.say('muted', 'There is no checkpoint to review from yet.');
  if (!fs.existsSync(browser.state.timeline.root))
    return browser.say('muted', 'The folder is gone, so there is nothing to review. Each row here still has its diff.');
  browser.set({ diffSettings: { ...browser.state.diffSettings, left: 0 } });
  browser.open({
    kind: 'review',
    base,
    listing: null,
    outline: null,
    decisions: new Map(),
    version: '',
    toggled: [],
    reading: UNREAD,
  });
  return loadReview(browser);
}

function save(
  browser: Browser,
  listing: ReviewListing | null,
  changes: readonly (readonly [name: string, Decision])[],
): void {
  const marks = changes.flatMap(([name, decision]) => {
    const key = listing?.hunks.get(name);
    return key ? [{ ...key, ...decision }] : [];
  });
  Project.open(browser.host).mark(marks);
  const view = findView(browser.state, 'review');
  if (view)
    browser.updateView('review', { decisions: new Map([...view.decisions, ...changes]), version: randomUUID() });
}

/** The same key again takes a verdict away. After a keep the cursor goes on. After a rejection it stays, for a comment. */
function decide(browser: Browser, view: ReviewView, names: readonly string[], wanted: Decision['verdict']): void {
  const { listing, decisions } = view;
  const earlier = names.map((name) => [name, decisions.get(name) ?? {}] as const);
  const verdict = earlier.every(([, decision]) => decision.verdict === wanted) ? undefined : wanted;
  save(
    browser,
    listing,
    earlier.map(([name, decision]) => [name, { ...decision, verdict }]),
  );
  browser.typing.ifTyping(() => save(browser, listing, earlier));
  const all = [...(listing?.hunks.keys() ?? [])];
  const at = all.indexOf(names.at(-1) ?? '');
  const next = [...all.slice(at + 1), ...all.slice(0, at)].find(
    (name) => !names.includes(name) && !decisions.get(name)?.verdict,
  );
  if (verdict === 'kept' && next !== undefined) jumpTo(browser, { to: 'hunk', name: next });
}

export const decideOnHunk = (verdict: Decision['verdict']) => (browser: Browser, view: ReviewView) => {
  const { hunk } = nearestPlace(view.reading);
  if (hunk !== undefined) decide(browser, view, [hunk], verdict);
};

export const decideOnFile = (verdict: Decision['verdict']) => (browser: Browser, view: ReviewView) => {
  const path = nearestPlace(view.reading).file?.path;
  const names = [...(view.listing?.hunks ?? [])].flatMap(([name, hunk]) => (hunk.path === path ? [name] : []));
  if (names.length > 0) decide(browser, view, names, verdict);
};

export function askForComment(browser: Browser, { listing, decisions, reading }: ReviewView): void {
  const { hunk } = nearestPlace(reading);
  if (hunk === undefined) return;
  const decision = decisions.get(hunk);
  const onSubmit = (text: string): void => {
    try {
      save(browser, listing, [[hunk, { ...decision, comment: text.trim() || undefined }]]);
    } catch (error) {
      browser.fail(error);
    }
  };
  browser.set({ prompt: { kind: 'text', label: 'Comment: ', text: decision?.comment ?? '', onSubmit } });
}

export async function chooseBase(browser: Browser): Promise<void> {
  const [branch, row] = [await browser.ask('defaultBranch'), selectedRow(browser.state)];
  const choices: (readonly [label: string, note: string, base: string | undefined])[] = [
    ['Unreviewed work', 'the default', undefined],
  ];
  if (branch) choices.push([branch, 'the default branch', `git:${branch}`]);
  if (browser.state.timeline.head?.git?.commit) choices.push(['The last commit', 'git', 'git:HEAD']);
  if (row?.checkpoint) choices.push([`Before "${headline(row.title, 40)}"`, 'the selected row', row.checkpoint.id]);
  const use = (base: string | undefined): void => {
    browser.updateView('review', { base });
    loadReview(browser).catch((error) => browser.fail(error));
  };
  const items = choices.map(([label, note, base]) => ({ label, note, pick: () => use(base) }));
  openPicker(browser, 'Review since: ', items);
}

/** It asks, since `s` is also a letter of any word that is typed here by mistake. */
export function stageKept(browser: Browser): void {
  confirmThenReport(browser, 'Stage the kept hunks in git?', async () =>
    describeStaged(await browser.ask('stageKept')).join(' '),
  );
}

export async function editAndReload(browser: Browser, view: ReviewView): Promise<void> {
  if (await editLine(browser, view)) await loadReview(browser);
}
