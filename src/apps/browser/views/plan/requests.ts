// The requests that the timeline and the branches make. Each opens the plan view.

import { toFailure } from '../../../../base/errors.ts';
import { headline, listPaths } from '../../../../base/text.ts';
import {
  type BranchNode,
  EARLIER,
  type Flag,
  type OperationRequest,
  originOf,
  pinsOf,
  promptOf,
  type RestoreRequest,
  type Row,
  reversalTitle,
} from '../../../../operations/index.ts';
import type { Browser } from '../../browser.ts';
import { nearestPlace } from '../../reader/reading.ts';
import type { State } from '../../state.ts';
import type { DiffView } from '../diff/state.ts';
import { askForText } from '../prompt/open.ts';
import { rowToActOn, selectedTurn } from '../timeline/state.ts';
import { flagsOn } from '../timeline/steps.ts';
import { choose, fetchPlan, openChoices, openPlan, preselect, ruleOut } from './choosing.ts';

/** The places of the choices in the rewind menu. */
const [BOTH, CODE, CONVERSATION, ONLY_AGENT, EVERYTHING] = [0, 1, 2, 3, 4];

function rewindTitle({ kind, title, checkpoint, commit }: Row): string {
  if (commit) return `Rewind to before the work on "${headline(title)}"`;
  if (kind === 'tip') return 'Return to where this attempt ended';
  if (kind === 'saved' || kind === 'session') return `Rewind to "${headline(title)}"`;
  if (kind === 'step') return `Rewind to before ${checkpoint?.description}`;
  return `Rewind to before "${headline(title)}"`;
}

/** The planner knows the safe default. If it cannot plan that, the code alone may still be possible. */
function preselectDefault(browser: Browser, request: OperationRequest): void {
  void fetchPlan(
    browser,
    { request },
    {
      onPlan: ({ plan }) => preselect(browser, plan.conversation ? BOTH : CODE),
      onFailure(error) {
        const isAboutConversation = toFailure(error).code === 'conversation-unavailable';
        ruleOut(browser, isAboutConversation ? [BOTH, CONVERSATION, ONLY_AGENT, EVERYTHING] : [BOTH], error);
        preselect(browser, CODE);
        choose(browser, CODE);
      },
    },
  );
}

export function whyNoRewind(row: Row | undefined): string | undefined {
  if (!row) return 'Select a row to go back to before it.';
  return row.checkpoint ? undefined : 'This row has no checkpoint to go back to.';
}

export function planRewind(browser: Browser, row: Row): void {
  const target = row.checkpoint;
  if (!target) return;
  // Whoever goes back to before their own edits, or before a move of git's, means those to go too.
  const isAgents = ['turn', 'step', 'tip', 'rewind', 'compaction'].includes(row.kind);
  const meansWholeProject = !isAgents || pinsOf(browser.state.timeline, target.id).length > 0;
  const base: RestoreRequest = { kind: 'restore', target: target.id, meansWholeProject };
  if (originOf(target) === EARLIER && target.anchor) {
    const title = `Resume from before "${headline(row.title)}". No file changes.`;
    return openPlan(browser, title, { kind: 'reopen', anchor: target.anchor, prompt: promptOf(target) ?? '' });
  }
  const failure = target.anchor ? undefined : 'This checkpoint has no conversation.';
  openChoices(browser, rewindTitle(row), [
    { label: 'Code and conversation', request: { ...base, halves: 'both' }, failure },
    { label: 'Code only', request: { ...base, halves: 'code' } },
    { label: 'Conversation only', request: { ...base, halves: 'conversation' }, failure },
    {
      label: "Conversation and only this agent's changes",
      request: { ...base, halves: 'both', scope: 'agent' },
      failure,
    },
    {
      label: "Conversation and everyone's changes",
      request: { ...base, halves: 'both', scope: 'everything' },
      failure,
    },
  ]);
  preselectDefault(browser, base);
}

export function whyNoFileRestore({ before, reading }: DiffView): string | undefined {
  return before && nearestPlace(reading).file ? undefined : 'There is no file to restore from here.';
}

export function planFileRestore(browser: Browser, { before, reading, row }: DiffView): void {
  const { file } = nearestPlace(reading);
  if (!before || !file) return;
  const when = row?.kind === 'tip' ? 'as that attempt left it' : 'as it was before these changes';
  const request: OperationRequest = { kind: 'restore', target: before.id, halves: 'code', paths: file.paths };
  openPlan(browser, `Restore ${file.path} ${when}`, request);
}

export const canReverse = ({ state }: Browser, kind: 'undo' | 'redo'): boolean =>
  state.timeline.reversible[kind] !== undefined;

export function planReversal(browser: Browser, kind: 'undo' | 'redo'): void {
  const last = browser.state.timeline.reversible[kind];
  if (last) openPlan(browser, reversalTitle(kind, last), { kind });
}

export function planRevert(browser: Browser, { checkpoint, title }: Row): void {
  if (!checkpoint) return;
  openPlan(browser, `Revert "${headline(title)}", and keep later work`, { kind: 'revert', target: checkpoint.id });
}

export function planPick(browser: Browser, { checkpoint, title }: Row): void {
  if (checkpoint) openPlan(browser, `Pick "${headline(title)}"`, { kind: 'pick', target: checkpoint.id });
}

export function planSwitch(browser: Browser, { name }: BranchNode): void {
  openPlan(browser, `Switch to ${name}`, { kind: 'switch', branch: name });
}

export function planMerge(browser: Browser, { name, tip }: BranchNode): void {
  openPlan(browser, `Merge ${name} into this branch`, { kind: 'merge', name, tip: tip.id });
}

/** The branch starts from before the row, or without one from now. */
export function planNewBranch(browser: Browser, row?: Row): void {
  askForText(browser, 'Name the new branch: ', async (name) => {
    openPlan(browser, `Start the branch ${name}`, { kind: 'branch', name, from: row?.checkpoint?.id });
  });
}

export function undoneAtSelection(state: State): Flag[] {
  const [turn, row] = [selectedTurn(state), rowToActOn(state)];
  return turn && row && !row.rewound ? flagsOn(state, turn, row).filter(({ kind }) => kind === 'work-undone') : [];
}

export function planPuttingBack(browser: Browser): void {
  const [turn, row] = [selectedTurn(browser.state), rowToActOn(browser.state)];
  const opened = turn?.checkpoint?.id;
  if (!opened) return;
  const paths = undoneAtSelection(browser.state).flatMap(({ path }) => path ?? []);
  const step = row === turn ? undefined : row?.checkpoint?.id;
  openPlan(browser, `Put back what was yours in ${listPaths(paths, 3)}`, () => browser.ask('repair', opened, step));
}
