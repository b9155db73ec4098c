import type { ReactElement } from 'react';
import { count } from '../../../base/text.ts';
import {
  type AgentActivity,
  type ConversationRow,
  type Followed,
  isLive,
  MAIN,
  originOf,
} from '../../../operations/index.ts';
import { findView, type State } from '../state.ts';
import { clip, joinWithDots, type Line, type Segment, spaces, spread, text, widthOf } from '../text/line.ts';
import { type Filter, filterLabel } from '../views/timeline/filter.ts';
import { useBrowser, useDeepSelector, useSelector } from './context.ts';
import { Lines } from './lines.tsx';

const MOST_AGENTS_NAMED = 2;

function describeAgent({ name, working, isWaiting, tool, usage }: AgentActivity): Segment {
  const context = usage === undefined ? '' : ` · context ${usage}%`;
  if (isWaiting) return text(` ▲ ${name} is waiting for you `, 'alert');
  if (!working) return text(`${name} idle${context}`, 'muted');
  return text(`${name} ${tool ? `running ${tool}` : 'working'}${context}`, 'success');
}

function activity({ agents, recording, rows, scan }: Followed): Segment[] {
  if (scan) {
    const percent = scan.total > 0 ? ` ${Math.round((scan.done / scan.total) * 100)}%` : '';
    return [text(`taking a snapshot${percent}`, 'warning')];
  }
  if (recording === 'off') return [text('recording is off', 'warning')];
  const waiting = agents.find(({ isWaiting }) => isWaiting);
  if (waiting)
    return [describeAgent(waiting), ...(waiting.usage === undefined ? [] : [text(`${waiting.usage}%`, 'muted')])];
  if (agents.length > MOST_AGENTS_NAMED || (agents.length > 1 && agents[0]?.name === agents[1]?.name)) {
    const working = agents.filter((agent) => agent.working).length;
    return [text(`${agents.length} agents, ${working} working`, working > 0 ? 'success' : 'muted')];
  }
  if (agents.length > 0) return agents.map(describeAgent);
  const hasRecordedTurn = rows.some(({ kind, checkpoint }) => kind === 'turn' && !originOf(checkpoint));
  return recording === 'no-hooks' && !hasRecordedTurn ? [text('hooks not installed', 'warning')] : [];
}

/** When room is short, git's branch gives way. Ours is named only when it is not the usual one. */
function projectLine({ name, branch, ownBranch }: Followed, filter: Filter | null, room: number): Line {
  const parts = [
    ...(ownBranch && ownBranch !== MAIN ? [text(`on ${ownBranch}`, 'pin')] : []),
    ...(filter ? [text(`only ${filterLabel(filter)}`, 'warning')] : []),
  ];
  const project = text(` ${name}`, 'strong');
  const whole = joinWithDots([
    project,
    ...(branch ? [text(ownBranch ? `git:${branch}` : branch, 'accent')] : []),
    ...parts,
  ]);
  return widthOf(whole) <= room ? whole : joinWithDots([project, ...parts]);
}

/** The filter narrows neither a plan nor a review, so showing it above one would mislead. */
const filterInEffect = (state: State) => ((findView(state, 'plan') ?? findView(state, 'review')) ? null : state.filter);

function waitingElsewhere({ projects, timeline }: State): number {
  const isElsewhere = ({ conversation }: ConversationRow) =>
    !timeline.agents.some((own) => own.conversation === conversation);
  return projects.flatMap(({ rows }) => rows.filter((row) => row.activity === 'waiting' && isElsewhere(row))).length;
}

function agentsLine({ projects }: State): Line {
  const live = projects.flatMap(({ rows }) => rows.filter(isLive));
  const waiting = live.filter(({ activity }) => activity === 'waiting').length;
  return joinWithDots([
    text(live.length > 0 ? ` ${count(live.length, 'agent')}` : ' No agent is running', 'strong'),
    ...(waiting > 0 ? [text(` ${waiting} waiting for you `, 'alert')] : []),
  ]);
}

function OverviewHeader({ width }: { readonly width: number }): ReactElement {
  return <Lines width={width} lines={[useDeepSelector(agentsLine)]} />;
}

export function Header({ width }: { readonly width: number }): ReactElement {
  const isOfAll = useSelector(({ views }) => views.findLast(({ kind }) => kind !== 'help')?.kind === 'overview');
  return isOfAll ? <OverviewHeader width={width} /> : <ProjectHeader width={width} />;
}

function ProjectHeader({ width }: { readonly width: number }): ReactElement {
  const key = useBrowser().outside.keymap.label('overview', 'timeline');
  const waiting = useSelector(waitingElsewhere);
  const others = waiting > 0 ? [text(` ▲ ${waiting} waiting (${key}) `, 'alert')] : [];
  const timeline = useSelector((state) => state.timeline);
  const filter = useSelector(filterInEffect);
  const own = clip(joinWithDots(activity(timeline)), Math.round(width * 0.75) - widthOf(others));
  const right = [spaces(1), ...own, spaces(1), ...others];
  return <Lines width={width} lines={[spread(projectLine(timeline, filter, width - widthOf(right)), right, width)]} />;
}
