import type { ReactElement } from 'react';
import type { AgentActivity, Timeline } from '../../../operations/inspect/follower.ts';
import { findView, type State } from '../state.ts';
import { clip, type Line, type Segment, spaces, spread, text, widthOf } from '../text/line.ts';
import { filterLabel } from '../views/timeline/list.ts';
import { useSelector } from './context.ts';
import { Lines } from './lines.tsx';

const DOT = text(' · ', 'muted');
const MOST_AGENTS_NAMED = 2;

function describeAgent({ name, working, tool, usage }: AgentActivity): Segment {
  const context = usage === undefined ? '' : ` · context ${usage}%`;
  if (!working) return text(`${name} idle${context}`, 'muted');
  return text(`${name} ${tool ? `running ${tool}` : 'working'}${context}`, 'success');
}

function activity({ agents, recording, rows, scan }: Timeline): Segment[] {
  if (scan) {
    const percent = scan.total > 0 ? ` ${Math.round((scan.done / scan.total) * 100)}%` : '';
    return [text(`taking a snapshot${percent}`, 'warning')];
  }
  if (recording === 'off') return [text('recording is off', 'warning')];
  if (agents.length > MOST_AGENTS_NAMED) {
    const working = agents.filter((agent) => agent.working).length;
    return [text(`${agents.length} agents, ${working} working`, working > 0 ? 'success' : 'muted')];
  }
  if (agents.length > 0) return agents.map(describeAgent);
  const hasRecordedTurn = rows.some(({ kind, checkpoint }) => kind === 'turn' && !checkpoint?.origin);
  return recording === 'no-hooks' && !hasRecordedTurn ? [text('hooks not installed', 'warning')] : [];
}

function projectLine(timeline: Timeline, width: number): Line {
  const join = (parts: Segment[]): Line => [
    text(` ${timeline.name}`, 'strong'),
    ...parts.flatMap((part) => [DOT, part]),
  ];
  const ownBranch = timeline.ownBranch ? [text(`on ${timeline.ownBranch}`, 'pin')] : [];
  const gitBranch = timeline.branch ? [text(`git:${timeline.branch}`, 'accent')] : [];
  const doing = activity(timeline);
  const whole = join([...ownBranch, ...gitBranch, ...doing]);
  if (widthOf(whole) <= width || doing.length === 0) return whole;
  // What the agent is doing matters more than git's branch, so that gives way.
  return join([...ownBranch, ...doing]);
}

/** The filter does not narrow a plan, so showing it above one would mislead. */
const filterInEffect = (state: State) => (findView(state, 'plan') ? null : state.filter);

export function Header({ width }: { readonly width: number }): ReactElement {
  const timeline = useSelector((state) => state.timeline);
  const filter = useSelector(filterInEffect);
  const only: Line = filter ? [text(' only ', 'muted'), text(filterLabel(filter), 'accent'), spaces(1)] : [];
  const right = clip(only, width >> 1);
  return <Lines width={width} lines={[spread(projectLine(timeline, width - widthOf(right)), right, width)]} />;
}
