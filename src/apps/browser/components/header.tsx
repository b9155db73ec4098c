import type { ReactElement } from 'react';
import { type AgentActivity, type Followed, MAIN, originOf } from '../../../operations/index.ts';
import { findView, type State } from '../state.ts';
import { clip, joinWithDots, type Line, type Segment, spaces, spread, text, widthOf } from '../text/line.ts';
import { type Filter, filterLabel } from '../views/timeline/filter.ts';
import { useSelector } from './context.ts';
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
  const whole = joinWithDots([project, ...(branch ? [text(`git:${branch}`, 'accent')] : []), ...parts]);
  return widthOf(whole) <= room ? whole : joinWithDots([project, ...parts]);
}

/** The filter narrows neither a plan nor a review, so showing it above one would mislead. */
const filterInEffect = (state: State) => ((findView(state, 'plan') ?? findView(state, 'review')) ? null : state.filter);

export function Header({ width }: { readonly width: number }): ReactElement {
  const timeline = useSelector((state) => state.timeline);
  const filter = useSelector(filterInEffect);
  const right = [spaces(1), ...clip(joinWithDots(activity(timeline)), Math.round(width * 0.75)), spaces(1)];
  return <Lines width={width} lines={[spread(projectLine(timeline, filter, width - widthOf(right)), right, width)]} />;
}
