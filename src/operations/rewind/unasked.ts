// Inside an agent there is no terminal to ask on, and a plan is only seen once its command has ended.

import type { PlanNote } from './codes.ts';
import { conflictsOf, type Plan } from './plan.ts';

/** These say nothing that could change the user's mind. Any other note is a warning, and must be read first. */
const HARMLESS_NOTES: readonly PlanNote['kind'][] = ['narrowed', 'undoes', 'whole-turn', 'attachments-lost'];

/** The user has typed the command into an agent at rest, and the plan does just what the command says. */
export function needsNoConfirmation(plan: Plan): boolean {
  const { agent, notes, conversation } = plan;
  if (agent?.caller !== 'user-inside' || agent.working || conversation?.overwritesSession) return false;
  return conflictsOf(plan).length === 0 && notes.every(({ kind }) => HARMLESS_NOTES.includes(kind));
}
