import { type BranchNode, shortId } from '../../../../operations/index.ts';
import type { Browser } from '../../browser.ts';
import { findInList } from '../../keys/search-bindings.ts';
import { clamp } from '../../layout.ts';
import { sourceBetween } from '../../reader/sources.ts';
import { openDiff, openDiffWithNow } from '../diff/open.ts';
import { confirmThenReport } from '../prompt/open.ts';
import type { BranchesView } from './state.ts';

export async function openBranches(browser: Browser): Promise<void> {
  const nodes = await browser.ask('branches');
  if (nodes.length === 0) return browser.say('muted', 'There is no checkpoint to branch from yet.');
  const current = nodes.findIndex(({ isCurrent }) => isCurrent);
  browser.open({ kind: 'branches', nodes, cursor: Math.max(0, current), mark: null });
}

export function moveInBranches(browser: Browser, lines: number, { cursor, nodes }: BranchesView): void {
  browser.updateView('branches', { cursor: clamp(cursor + lines, 0, nodes.length - 1) });
}

export function findInBranches(browser: Browser, steps: -1 | 0 | 1, view: BranchesView): void {
  const cursor = findInList(
    browser,
    view.nodes.map(({ name }) => name),
    view.cursor,
    steps,
  );
  if (cursor !== undefined) browser.updateView('branches', { cursor });
}

/** The current branch stands for the files as they are now, so it is always the newer side. */
function compare(browser: Browser, from: BranchNode | undefined, to: BranchNode | undefined): void {
  if (!from || !to || from === to) return browser.say('muted', 'Select another branch to compare with.');
  const [older, newer] = from.isCurrent ? [to, from] : [from, to];
  const title = `${older.name} → ${newer.name}`;
  if (newer.isCurrent) openDiffWithNow(browser, title, older.tip);
  else openDiff(browser, { title, source: sourceBetween(older.tip, newer.tip), before: older.tip, after: newer.tip });
}

export function compareWithCurrent(browser: Browser, branch: BranchNode, { nodes }: BranchesView): void {
  const current = nodes.find(({ isCurrent }) => isCurrent);
  compare(browser, branch, current);
}

export function markOrCompareBranch(browser: Browser, branch: BranchNode, { mark, nodes }: BranchesView): void {
  if (mark === null) return browser.updateView('branches', { mark: branch.name });
  browser.updateView('branches', { mark: null });
  const marked = nodes.find(({ name }) => name === mark);
  if (marked !== branch) compare(browser, marked, branch);
}

export function askToDelete(browser: Browser, { name }: BranchNode): void {
  confirmThenReport(browser, `Delete the branch "${name}"?`, async () => {
    const tip = await browser.ask('deleteBranch', name);
    browser.updateView('branches', { nodes: await browser.ask('branches'), cursor: 0 });
    return `Deleted ${name}. Its last checkpoint is ${shortId(tip)}.`;
  });
}
