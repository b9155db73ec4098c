// Fetches what the journal does not say of the turns on the screen: their reports, how commands ended, and how large steps are.

import { NO_REPORT, originOf, type Row, recordedResult } from '../../../../operations/index.ts';
import type { Browser } from '../../browser.ts';
import type { StateUpdate } from '../../fetcher.ts';
import { layoutOf } from '../../layout.ts';
import { rowSource, turnSource } from '../../reader/sources.ts';
import type { State } from '../../state.ts';
import type { Fold } from './list.ts';
import { turnOf } from './list.ts';
import { FEW_STEPS, isInProgress, type TurnDetails } from './steps.ts';

const unknownCommands = (turn: Row): Row[] => turn.steps.filter(({ run }) => run && recordedResult(run) === undefined);

function stepsToMeasure(turn: Row, fold: Fold | undefined): Row[] {
  const changing = turn.steps.filter(({ spans }) => spans.length > 0);
  return fold === 'major' && changing.length > FEW_STEPS ? changing : [];
}

const versionOf = (state: State, turn: Row, fold: Fold | undefined): string =>
  [
    turn.holds.length,
    turn.spans.length,
    stepsToMeasure(turn, fold).length,
    !!turn.cut,
    isInProgress(state, turn),
  ].join();

export const hasDetails = ({ kind, checkpoint }: Row): boolean => kind === 'turn' && !originOf(checkpoint);

export async function readDetails({ ask, state }: Browser, turn: Row, fold?: Fold): Promise<TurnDetails> {
  // What cannot be read gives no report, and the turn's preview says why.
  const report = turn.checkpoint ? ask('report', turn.checkpoint.id).catch(() => NO_REPORT) : NO_REPORT;
  const [source, commands, steps] = [turnSource(turn), unknownCommands(turn), stepsToMeasure(turn, fold)];
  const runs = commands.flatMap(({ run }) => run ?? []);
  // A transcript that cannot be read leaves them unknown, and the turn's preview says why.
  const results = source && runs.length > 0 ? await ask('results', source, runs).catch(() => []) : [];
  const stepSources = steps.map((step) => rowSource(step, null));
  const stats = stepSources.length > 0 ? await ask('stats', stepSources) : [];
  // A step with no lines to count may have changed a binary file, or thousands of files.
  const sizes = stats.map(({ added, removed }) => added + removed);
  return {
    version: versionOf(state, turn, fold),
    report: await report,
    results: new Map(commands.map(({ key }, index) => [key, results[index] ?? { result: 'unknown' }])),
    sizes: new Map(steps.flatMap(({ key }, index) => (sizes[index] ? [[key, sizes[index]] as const] : []))),
  };
}

export function askForDetails(browser: Browser): Promise<StateUpdate> | undefined {
  const { state } = browser;
  const { list, listTop, details } = state;
  const height = layoutOf(state).list?.height;
  if (state.views.length > 0 || !height) return undefined;
  const lackingIn = (from: number, to: number) => {
    const turns = list.entries.slice(Math.max(0, from), to).flatMap((entry) => ('row' in entry ? turnOf(entry) : []));
    return [...new Set(turns)].filter(hasDetails).flatMap((turn) => {
      const entry = list.entries[list.indexOf.get(turn.key) ?? -1];
      const fold = entry?.type === 'row' ? entry.fold : undefined;
      return details.get(turn.key)?.version === versionOf(state, turn, fold) ? [] : [{ turn, fold }];
    });
  };
  const visible = lackingIn(listTop, listTop + height);
  if (visible.length === 0) return undefined;
  // Each answer has the list built again, so while it scrolls a screenful more is asked for.
  const wanted = listTop > 0 ? lackingIn(listTop - height, listTop + 2 * height) : visible;
  const reading = Promise.all(
    wanted.map(async ({ turn, fold }) => [turn.key, await readDetails(browser, turn, fold)] as const),
  );
  return reading.then((found) => (current) => ({ details: new Map([...current.details, ...found]) }));
}
