// What an operation has done, in words and as JSON.

import { commandIn } from '../../base/commands.ts';
import { printable, shellLine } from '../../base/text.ts';
import {
  asOneOutcome,
  asOnePlan,
  type Outcome,
  type Plan,
  partsOf,
  shortId,
  shortNameOf,
} from '../../operations/index.ts';
import { fallsShort, outcomeAlarms, outcomeNotes, summariseOutcome } from '../wording/summary.ts';
import type { Invocation } from './command.ts';
import { foreseenJson, keptJson } from './plan-format.ts';
import type { ConfirmOptions } from './rewind-options.ts';

/** The shell may be in another project, which has its own operations to undo. */
function commandToReverse({ options, isSlashCommand }: Invocation<ConfirmOptions>, plan: Plan, word: string): string {
  if (isSlashCommand) return `/back ${word}`;
  const { project } = plan.asked;
  const isJustHere = partsOf(plan).every((part) => part.project === project);
  const conversation = plan.conversation?.conversation ?? plan.owner;
  const words = isJustHere || !conversation ? [word] : [word, '--session', shortNameOf(conversation)];
  return options.C === undefined ? shellLine(['rewind-tui', ...words]) : commandIn(project, ...words);
}

function outcomeJson(plan: Plan, outcome: Outcome) {
  const { safety, written, deleted, conflicts, kept, conversation } = outcome;
  const git = plan.git?.isWanted ? { done: [], failed: [], ...outcome.git, left: plan.git.left } : null;
  const notes = [...outcomeAlarms(outcome, plan), ...outcomeNotes(outcome)];
  return {
    safety,
    written,
    deleted,
    conflicts,
    kept: keptJson(kept),
    vanished: plan.vanished,
    git,
    conversation,
    notes,
  };
}

/** With the results in the conversation's other places under `elsewhere`. */
export function wholeJson(plan: Plan, jsonOf: (part: Plan) => object): object {
  if (partsOf(plan).every(({ project }) => project === plan.asked.project)) return jsonOf(plan);
  const placed = (part: Plan) => ({ project: part.project, ...jsonOf(part) });
  return { ...placed(plan), elsewhere: plan.elsewhere.map(placed) };
}

export function report(invocation: Invocation<ConfirmOptions>, parts: Plan, outcomes: Outcome): void {
  const { out, options } = invocation;
  const [plan, outcome] = [asOnePlan(parts), asOneOutcome(parts, outcomes)];
  const { safety, conversation } = outcome;
  const [word, effect] = plan.kind === 'undo' ? ['redo', 'repeats it'] : ['undo', 'takes it back'];
  const again = `\`${commandToReverse(invocation, parts, word)}\` ${effect}`;
  const alarms = outcomeAlarms(outcome, plan);
  // The user can see for themselves where the agent is.
  const isSeen = invocation.isSlashCommand && outcome.resumption?.kind === 'moved';
  const notes = outcomeNotes(isSeen ? { ...outcome, resumption: null } : outcome);
  const lines = [
    ...alarms,
    `${summariseOutcome(outcome, plan)} ${again}${invocation.isSlashCommand ? '' : ` (safety checkpoint ${shortId(safety)})`}.`,
    ...notes,
    // `resume` knows only the latest rewind.
    ...(conversation?.resumed === false && !['switch-inside', 'open-in-app'].includes(outcome.resumption?.kind ?? '')
      ? [`By hand, that is: ${conversation.resumeCommand}`]
      : []),
  ];
  out.print(lines.map(printable), options.json ? process.stderr : process.stdout);
  const jsonOf = (part: Plan) => {
    const own = [outcomes, ...outcomes.elsewhere].find(({ project }) => project === part.project);
    return own ? outcomeJson(part, own) : foreseenJson(part);
  };
  if (options.json) out.json(wholeJson(parts, jsonOf));
  if (fallsShort(outcome, plan)) process.exitCode = 1;
}
