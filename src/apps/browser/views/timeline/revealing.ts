// Going to a row that may be far down, folded or filtered away.

import type { CheckpointId, Row } from '../../../../operations/index.ts';
import type { Browser } from '../../browser.ts';
import { hasDetails, readDetails } from './details.ts';
import { select } from './selecting.ts';
import { LIST_IN_FOCUS, selectedRow, selectedTurn } from './state.ts';
import { flagsOn, resultOf } from './steps.ts';

/**
 * Identifies a row by a checkpoint. An agent's turn or step is named by the checkpoint before it, and other work by the
 * one that recorded it. One checkpoint can do both, so `isAgents` says which is meant.
 */
export interface WorkName {
  readonly id: CheckpointId;
  readonly isAgents: boolean;
}

export function isNamed({ kind, checkpoint, end, spans }: Row, { id, isAgents }: WorkName): boolean {
  if (kind === 'turn' || kind === 'step') return isAgents && checkpoint?.id === id;
  return !isAgents && spans.length > 0 && end?.id === id;
}

function show(browser: Browser, row: Row, step?: Row): void {
  const isListed = (key: string) => browser.state.list.indexOf.has(key);
  browser.set({ views: [], query: '', ...LIST_IN_FOCUS });
  if (!isListed(row.key)) browser.set({ filter: null });
  select(browser, row.key);
  if (!step) return;
  for (const fold of ['major', 'all'] as const)
    if (!isListed(step.key)) browser.set({ folds: new Map(browser.state.folds).set(row.key, fold) });
  if (isListed(step.key)) select(browser, step.key);
}

/** Closes all views, and selects the work that a checkpoint names. False if the timeline does not have it. */
export async function reveal(browser: Browser, name: WorkName): Promise<boolean> {
  const stepIn = ({ steps }: Row) => steps.find((step) => isNamed(step, name));
  const find = () => browser.state.timeline.rows.find((row) => isNamed(row, name) || stepIn(row));
  await browser.readAll(() => find() !== undefined);
  const row = find();
  if (row) show(browser, row, isNamed(row, name) ? undefined : stepIn(row));
  return row !== undefined;
}

/** Goes down the list, and from its end on to its start. */
export async function toNextFailure(browser: Browser): Promise<void> {
  await browser.readAll();
  const { rows } = browser.state.list;
  const [turn, selected] = [selectedTurn(browser.state), selectedRow(browser.state)];
  const at = Math.max(
    0,
    rows.findIndex(({ key }) => key === turn?.key),
  );
  for (const [distance, row] of [...rows.slice(at), ...rows.slice(0, at + 1)].entries()) {
    const found = hasDetails(row) && !browser.state.details.has(row.key) ? await readDetails(browser, row) : undefined;
    if (selectedRow(browser.state)?.key !== selected?.key || browser.state.views.length > 0) return;
    const details = found ? new Map([[row.key, found]]) : browser.state.details;
    const passed = distance === 0 ? row.steps.findIndex(({ key }) => key === selected?.key) + 1 : 0;
    const known = { ...browser.state, details };
    const isOfNote = (step: Row) => resultOf(known, row, step) === 'failed' || flagsOn(known, row, step).length > 0;
    const failed = row.steps.slice(passed).find(isOfNote);
    // Under a tier that records no steps, a flag is the turn's own.
    const isTurnFlagged = distance > 0 && flagsOn(known, row, row).some(({ step }) => step === row.checkpoint?.id);
    if (!failed && !isTurnFlagged) continue;
    browser.set({ details: new Map([...browser.state.details, ...details]) });
    return show(browser, row, failed);
  }
  browser.say('muted', 'No command has failed, and nothing is flagged.');
}
