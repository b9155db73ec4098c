// Fetches what the journal does not say of the turns on the screen: how commands ended, and how large steps are.

import { type Row, recordedResult } from '../../../../operations/index.ts';
import type { Browser } from '../../browser.ts';
import type { StateUpdate } from '../../fetcher.ts';
import { layoutOf } from '../../layout.ts';
import { rowSource, turnSource } from '../../reader/sources.ts';
import type { Fold } from './list.ts';
import { turnOf } from './list.ts';
import { FEW_STEPS, type TurnDetails } from './steps.ts';

const unknownCommands = (turn: Row): Row[] => turn.steps.filter(({ run }) => run && recordedResult(run) === undefined);

function stepsToMeasure(turn: Row, fold: Fold | undefined): Row[] {
  const changing = turn.steps.filter(({ spans }) => spans.length > 0);
  return fold === 'major' && changing.length > FEW_STEPS ? changing : [];
}

const versionOf = (turn: Row, fold: Fold | undefined): string =>
  `${turn.holds.length}:${turn.spans.length}:${stepsToMeasure(turn, fold).length}`;

export async function readDetails({ ask }: Browser, turn: Row, fold?: Fold): Promise<TurnDetails> {
  const [source, commands, steps] = [turnSource(turn), unknownCommands(turn), stepsToMeasure(turn, fold)];
  const runs = commands.flatMap(({ run }) => run ?? []);
  // A transcript that cannot be read leaves them unknown, and the turn's preview says why.
  const results = source && runs.length > 0 ? await ask('results', source, runs).catch(() => []) : [];
  const stepSources = steps.map((step) => rowSource(step, null));
  const stats = stepSources.length > 0 ? await ask('stats', stepSources) : [];
  // A step with no lines to count may have changed a binary file, or thousands of files.
  const sizes = stats.map(({ added, removed }) => added + removed);
  return {
    version: versionOf(turn, fold),
    results: new Map(commands.map(({ key }, index) => [key, results[index] ?? 'unknown'])),
    sizes: new Map(steps.flatMap(({ key }, index) => (sizes[index] ? [[key, sizes[index]] as const] : []))),
  };
}

export const lacksResults = (turn: Row, known: TurnDetails | undefined): boolean =>
  !known && unknownCommands(turn).length > 0;

export function askForDetails(browser: Browser): Promise<StateUpdate> | undefined {
  const { state } = browser;
  const { list, listTop, details } = state;
  const height = layoutOf(state).list?.height;
  if (state.views.length > 0 || !height) return undefined;
  const visible = list.entries
    .slice(listTop, listTop + height)
    .flatMap((entry) => ('row' in entry ? turnOf(entry) : []));
  const wanted = [...new Set(visible)].flatMap((turn) => {
    const entry = list.entries[list.indexOf.get(turn.key) ?? -1];
    const fold = entry?.type === 'row' ? entry.fold : undefined;
    const isNeeded = unknownCommands(turn).length + stepsToMeasure(turn, fold).length > 0;
    return isNeeded && details.get(turn.key)?.version !== versionOf(turn, fold) ? [{ turn, fold }] : [];
  });
  if (wanted.length === 0) return undefined;
  const reading = Promise.all(
    wanted.map(async ({ turn, fold }) => [turn.key, await readDetails(browser, turn, fold)] as const),
  );
  return reading.then((found) => (current) => ({ details: new Map([...current.details, ...found]) }));
}
