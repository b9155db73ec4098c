// Reverting and picking rows, and the view of the branches.

import { headline } from '../../../base/text.ts';
import type { BranchNode } from '../../../model/branch-tree.ts';
import type { Request } from '../../../operations/rewind/plan.ts';
import type { CheckpointId } from '../../../store/entries.ts';
import { shortId } from '../../../store/entries.ts';
import { snapshotOf } from '../../../store/snapshot.ts';
import type { Browser } from '../browser.ts';
import { layoutOf } from '../layout.ts';
import { sourceUntilNow } from '../sources.ts';
import type { BranchesView } from '../state.ts';
import { selectedEntry, selectedRow, topView } from '../state.ts';
import { promptFor } from './checkpoints.ts';
import { movesBy } from './movement.ts';
import { showDiff } from './reading.ts';
import { openSingle } from './rewinding.ts';

/** Opens the plan for a request that only the query thread can work out in time. */
async function planOnceKnown(browser: Browser, title: string, request: Promise<Request>): Promise<void> {
  openSingle(browser, title, await request);
}

function withWork(verb: string, open: (browser: Browser, id: CheckpointId, title: string) => void | Promise<void>) {
  return (browser: Browser) => {
    const entry = selectedEntry(browser.state);
    const row = entry?.type === 'row' ? entry.row : undefined;
    const isWork = row?.checkpoint?.origin ? row.kind === 'saved' : row?.kind === 'turn' || row?.kind === 'step';
    const named = isWork ? row?.checkpoint : null;
    if (!row || !named || row.spans.length === 0)
      return browser.say('muted', `Select one turn or step that changed files, to ${verb.toLowerCase()} it.`);
    return open(browser, named.id, `${verb} "${headline(row.title)}"`);
  };
}

function startBranch(browser: Browser, from?: CheckpointId): void {
  const onSubmit = (name: string): void => {
    planOnceKnown(browser, `Start the branch ${name}`, browser.ask('createRequest', name.trim(), from)).catch((error) =>
      browser.fail(error),
    );
  };
  browser.set({ prompt: { label: 'Name the new branch: ', text: '', onSubmit } });
}

export const BRANCH_OPENERS = {
  revert: withWork('Revert', (browser, target, title) =>
    openSingle(browser, `${title}, and keep later work`, { kind: 'revert', target }),
  ),
  pick: withWork('Pick', (browser, target, title) => planOnceKnown(browser, title, browser.ask('pickRequest', target))),
  newBranch: (browser: Browser) => startBranch(browser, selectedRow(browser.state)?.checkpoint?.id),
  async branches(browser: Browser): Promise<void> {
    const nodes = await browser.ask('branches');
    if (nodes.length === 0) return browser.say('muted', 'There is no checkpoint to branch from yet.');
    browser.open({
      kind: 'branches',
      nodes,
      cursor: Math.max(
        0,
        nodes.findIndex(({ isCurrent }) => isCurrent),
      ),
      mark: null,
    });
  },
};

const onBranch =
  (act: (browser: Browser, node: BranchNode, view: BranchesView) => void | Promise<void>) => (browser: Browser) => {
    const view = topView(browser.state);
    const node = view?.kind === 'branches' ? view.nodes[view.cursor] : undefined;
    return node && view?.kind === 'branches' ? act(browser, node, view) : undefined;
  };

const move = (browser: Browser, lines: number) =>
  void onBranch((_, __, { cursor, nodes }) =>
    browser.updateView('branches', { cursor: Math.max(0, Math.min(nodes.length - 1, cursor + lines)) }),
  )(browser);

/** The current branch's tip is the files as they are now. */
function compare(browser: Browser, from: BranchNode | undefined, to: BranchNode | undefined): void {
  if (!from || !to || from === to) return browser.say('muted', 'Select another branch to compare with.');
  const [older, newer] = from.isCurrent ? [to, from] : [from, to];
  browser.set({ epoch: browser.state.epoch + 1 });
  const source = newer.isCurrent
    ? sourceUntilNow(browser.state, older.tip)
    : { key: `${older.tip.id}..${newer.tip.id}`, from: snapshotOf(older.tip), to: snapshotOf(newer.tip) };
  showDiff(browser, { title: `${older.name} → ${newer.name}`, source, before: older.tip });
}

export const BRANCH_ACTIONS = {
  ...movesBy(move, ({ state }) => layoutOf(state).body.height),
  top: (browser: Browser) => move(browser, -Infinity),
  bottom: (browser: Browser) => move(browser, Infinity),
  newBranch: (browser: Browser) => startBranch(browser),
  confirm: onBranch((browser, { name }) =>
    planOnceKnown(browser, `Switch to ${name}`, browser.ask('switchRequest', name)),
  ),
  merge: onBranch((browser, { name, tip }) =>
    planOnceKnown(browser, `Merge ${name} into this branch`, browser.ask('mergeRequest', name, tip)),
  ),
  compareNow: onBranch((browser, node, { nodes }) =>
    compare(
      browser,
      node,
      nodes.find(({ isCurrent }) => isCurrent),
    ),
  ),
  mark: onBranch((browser, node, { mark, nodes }) => {
    browser.updateView('branches', { mark: mark === null ? node.name : null });
    if (mark !== null && mark !== node.name)
      compare(
        browser,
        nodes.find(({ name }) => name === mark),
        node,
      );
  }),
  deleteBranch: onBranch((browser, { name, isCurrent }) => {
    if (isCurrent) return browser.say('muted', `${name} is the current branch. Switch to another first.`);
    promptFor(browser, `Delete the branch "${name}"? Enter for yes `, async () => {
      const tip = await browser.ask('deleteBranch', name);
      browser.updateView('branches', { nodes: await browser.ask('branches'), cursor: 0 });
      return `Deleted ${name}. Its last checkpoint is ${shortId(tip)}.`;
    });
  }),
};
