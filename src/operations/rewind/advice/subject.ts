import type { Context } from '../../core/context.ts';
import type { Findings } from '../files/goal.ts';
import type { Advice, Caveats, Plan } from '../plan.ts';
import type { Uncovered } from '../spread.ts';

/** One place's finished plan, with what was found out in making it. */
export interface Subject extends Findings {
  readonly project: Context;
  readonly plan: Omit<Plan, keyof Caveats>;
  /** The places that the whole plan covers, and those of the conversation's that it does not. */
  readonly covered: readonly string[];
  readonly uncovered: readonly Uncovered[];
}

export const alert = (text: string): Advice => ({ text, weight: 'alert' });
export const warning = (text: string): Advice => ({ text, weight: 'warning' });
export const remark = (text: string): Advice => ({ text, weight: 'remark' });
