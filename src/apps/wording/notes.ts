// A plan's notes and obstacles in words.

import type { Failure } from '../../base/errors.ts';
import { listPaths } from '../../base/text.ts';
import { describeRestartObstacle, type Obstacle, onlyVanished, type Plan } from '../../operations/index.ts';
import { describeLost, describeVanished } from './private.ts';

/** What a plan says before its files. */
export function leadingNotes({ lost, advice }: Plan): string[] {
  const alerts = advice.filter(({ weight }) => weight === 'alert').map(({ text }) => text);
  return lost.length > 0 ? [describeLost(lost), ...alerts] : alerts;
}

export function otherNotes(plan: Plan): string[] {
  const others = plan.advice.filter(({ weight }) => weight !== 'alert').map(({ text }) => text);
  const vanished = onlyVanished(plan);
  return vanished.length > 0 ? [describeVanished(vanished), ...others] : others;
}

export const describeNotes = (plan: Plan): string[] => [...leadingNotes(plan), ...otherNotes(plan)];

/** How an app lets the user go on. */
interface WaysOn {
  /** Such as ", or add --force". */
  readonly toForce?: string;
  /** How to choose whose changes go back. */
  readonly toChoose: string;
}

export function describeObstacle(obstacle: Obstacle, { toForce = '', toChoose }: WaysOn): Failure {
  const code = obstacle.kind;
  if (obstacle.kind === 'same-lines') {
    const message = `You or another session changed the very lines that would go back, in ${listPaths(obstacle.paths)}.`;
    return { code, message, hint: toChoose };
  }
  if (obstacle.kind === 'git-busy') {
    const { operation } = obstacle;
    return {
      code,
      message: `git is in the middle of a ${operation}.`,
      hint: `Finish or abort the ${operation}${toForce}.`,
    };
  }
  const cannot = `${obstacle.agent} cannot be stopped from here: ${describeRestartObstacle(obstacle.reason)}.`;
  if (obstacle.kind === 'agent-working')
    return { code, message: `The agent is in mid-turn, and ${cannot}`, hint: `Interrupt it first${toForce}.` };
  const message = `A transcript is only rewritten once its agent has stopped, and ${cannot}`;
  return { code, message, hint: `Quit ${obstacle.agent}, then try again.` };
}
