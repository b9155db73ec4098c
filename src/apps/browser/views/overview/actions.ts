import { basename } from 'node:path';
import { childProcess } from '../../../../base/programs.ts';
import { type ConversationReport, type ConversationRow, goToAgent } from '../../../../operations/index.ts';
import type { Browser } from '../../browser.ts';
import { clamp } from '../../layout.ts';
import { sourceBetween } from '../../reader/sources.ts';
import { findView, topView } from '../../state.ts';
import { openDiff } from '../diff/open.ts';
import { openPlan } from '../plan/choosing.ts';
import { askForText } from '../prompt/open.ts';
import { openReview } from '../review/actions.ts';
import { reveal } from '../timeline/revealing.ts';
import { entriesOf, firstShown, type OverviewView, selectedEntry, selectedIndex } from './state.ts';

export function openOverview(browser: Browser, isFirst = false): void {
  if (!isFirst) browser.refreshProjects(true);
  const rows = browser.state.projects.flatMap((project) => project.rows);
  const { root } = browser.state.timeline;
  const first = rows.find(({ activity }) => activity === 'waiting') ?? rows.find(({ project }) => project === root);
  const empty = { top: 0, mark: null, older: new Map(), reports: new Map(), search: null };
  browser.open({ kind: 'overview', isFirst, selected: first?.key, ...empty });
}

export function selectIndex(browser: Browser, view: OverviewView, wanted: number, direction = 1): void {
  const entries = entriesOf(browser.state, view);
  const index = clamp(wanted, 0, entries.length - 1);
  // A project's heading cannot be selected, so a neighbour is.
  const entry = [0, direction, -direction]
    .map((offset) => entries[index + offset])
    .find((one) => one && one.type !== 'project');
  const moved = { ...view, selected: entry?.key, top: firstShown(browser.state, view) };
  browser.updateView('overview', { selected: moved.selected, top: firstShown(browser.state, moved) });
}

export function moveInOverview(browser: Browser, lines: number, view: OverviewView): void {
  selectIndex(browser, view, selectedIndex(browser.state, view) + lines, Math.sign(lines));
}

const reportNow = (browser: Browser, row: ConversationRow): Promise<ConversationReport> =>
  browser.ask('conversationReport', row);

function leaveFor(browser: Browser, project: string): void {
  browser.moveTo(project);
  browser.closeAll();
}

export async function openSelected(browser: Browser, view: OverviewView): Promise<void> {
  const entry = selectedEntry(browser.state, view);
  if (entry?.type === 'older') {
    const rows = await Promise.all(
      entry.places.map(async (place) => [place, await browser.ask('conversationsIn', place)] as const),
    );
    const before = entriesOf(browser.state, view)[selectedIndex(browser.state, view) - 1];
    browser.updateView('overview', { older: new Map([...view.older, ...rows]), selected: before?.key });
  } else if (entry?.type === 'found') {
    const { project, checkpoint, isAgents } = entry.found;
    leaveFor(browser, project);
    await reveal(browser, { id: checkpoint.id, isAgents });
  } else if (entry?.type === 'row') {
    leaveFor(browser, entry.row.project);
    const turn = (await reportNow(browser, entry.row)).last?.turn;
    const { list, following, views } = browser.state;
    const isNewest = list.rows.find(({ key }) => key === list.newestTurn)?.checkpoint?.id === turn;
    // The user may have moved on meanwhile.
    if (turn && !isNewest && following && views.length === 0) await reveal(browser, { id: turn, isAgents: true });
  }
}

export function goToSelectedAgent(browser: Browser, row: ConversationRow): void {
  const { host, terminal } = browser.outside;
  const [program, ...args] = goToAgent(host, row) ?? [];
  if (program) terminal.lend(() => childProcess().spawnSync(program, args, { env: host.env, stdio: 'inherit' }));
  browser.refreshProjects(true);
}

export async function reviewSelected(browser: Browser, row: ConversationRow): Promise<void> {
  leaveFor(browser, row.project);
  await openReview(browser);
}

/** Diffs and plans are read from the store of the timeline underneath. */
function moveIntoProjectOf(browser: Browser, { store, project }: ConversationRow): void {
  const { projects, timeline } = browser.state;
  if (timeline.store !== store) browser.moveTo(projects.find((each) => each.store === store)?.root ?? project);
}

export async function markOrCompare(browser: Browser, row: ConversationRow, { mark }: OverviewView): Promise<void> {
  if (!mark || mark.key === row.key) return browser.updateView('overview', { mark: mark ? null : row });
  if (mark.store !== row.store) return browser.say('muted', 'Only two attempts in one repository can be compared.');
  const [from, to] = (await Promise.all([mark, row].map((each) => reportNow(browser, each)))).map(({ end }) => end);
  if (!from || !to) return browser.say('muted', 'One of the two has no turn yet.');
  if (topView(browser.state).kind !== 'overview') return;
  moveIntoProjectOf(browser, row);
  browser.updateView('overview', { mark: null });
  openDiff(browser, { title: `${mark.place} → ${row.place}`, source: sourceBetween(from, to), before: null });
}

export async function planMergeOf(browser: Browser, row: ConversationRow): Promise<void> {
  const { end } = await reportNow(browser, row);
  if (!end) return browser.say('muted', 'It has no turn yet, so there is nothing to merge.');
  if (topView(browser.state).kind !== 'overview') return;
  const { projects, timeline } = browser.state;
  // Where the browser was started outside any project, the user has chosen no worktree.
  const isChosen = timeline.store === row.store && !findView(browser.state, 'overview')?.isFirst;
  const into = isChosen ? timeline.root : (projects.find(({ store }) => store === row.store)?.root ?? row.project);
  if (row.project === into)
    return browser.say('muted', `That work is in ${basename(into)} already. Open another worktree to merge it there.`);
  browser.moveTo(into);
  const { name } = browser.state.timeline;
  openPlan(browser, `Merge ${row.place} into ${name}`, () => browser.ask('mergeRequest', row, end.id));
}

export function startSearchEverywhere(browser: Browser): void {
  askForText(browser, 'Search every project: ', async (query) => {
    if (query === '') return;
    const search = { query, found: null };
    browser.updateView('overview', { search, selected: undefined, top: 0 });
    const found = await browser.ask('searchEverywhere', query);
    if (findView(browser.state, 'overview')?.search === search)
      browser.updateView('overview', { search: { query, found } });
  });
}

/** Each press clears one thing. */
export function clearOrLeave(browser: Browser, { mark, search, isFirst }: OverviewView): void {
  if (search) browser.updateView('overview', { search: null, selected: undefined, top: 0 });
  else if (mark) browser.updateView('overview', { mark: null });
  else if (!isFirst) browser.close();
}
