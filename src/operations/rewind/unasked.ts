// A command that is typed into an agent has no terminal to ask on, and its plan is seen only after it has ended. So a
// plan that holds no surprise is carried out without confirmation.

import { asOnePlan } from './as-one.ts';
import type { PlanNote } from './codes.ts';
import { conflictsOf, type Plan } from './plan.ts';

/** These say nothing that could change the user's mind. Any other note is a warning, and must be read first. */
const HARMLESS_NOTES: readonly PlanNote['kind'][] = [
  'spared',
  'undoes',
  'whole-turn',
  'attachments-lost',
  'restarted-for',
];

/** The user has typed the command into an agent at rest, and the plan does just what the command says. */
export function needsNoConfirmation(parts: Plan): boolean {
  const plan = asOnePlan(parts);
  const { agent, notes, conversation } = plan;
  const isTyped = plan.options.isSlashCommand || agent?.caller === 'user-inside';
  if (!isTyped || agent?.working || conversation?.overwritesSession) return false;
  return conflictsOf(plan).length === 0 && notes.every(({ kind }) => HARMLESS_NOTES.includes(kind));
}
