// What the user is asked before an operation: at the terminal, or for `/back` in the agent's own dialog.

import { refusalOf } from '../../base/errors.ts';
import { printable } from '../../base/text.ts';
import { needsNoConfirmation, type Obstacle, type Plan, type RestoreScope } from '../../operations/index.ts';
import { describeObstacle } from '../wording/notes.ts';
import type { Invocation } from './command.ts';
import { ask, cancelled, confirm } from './confirm.ts';
import { askInside } from './inside.ts';
import type { ConfirmOptions } from './rewind-options.ts';

const FILES_IN_DIALOG = 8;
const ONLY_AGENT = "Only the agent's changes, with conflict markers";

export const WAYS_ON = {
  toForce: ', or add --force',
  toChoose:
    "Add --everything to take back everyone's changes, --only-agent to get both versions between conflict markers, or --except PATH to leave a file as it is.",
};

/** A change that would stay is on the very lines that go. Only someone at a terminal can be asked what they want. */
export async function chooseScope(
  { out, options, isSlashCommand }: Invocation<ConfirmOptions>,
  obstacle: Obstacle,
): Promise<RestoreScope> {
  const failure = describeObstacle(obstacle, WAYS_ON);
  if (options.yes || !(isSlashCommand || process.stdin.isTTY)) throw refusalOf(failure);
  if (!isSlashCommand) out.tell(failure.message);
  const answer = isSlashCommand
    ? await askInside(`${printable(failure.message)} What goes back?`, ['Nothing', 'Everything', ONLY_AGENT])
    : await ask("Take back [e]verything, or [o]nly the agent's changes, with conflict markers? [e/o/N] ");
  if (/^e(verything)?$/i.test(answer)) return 'everything';
  if (/^o(nly)?$/i.test(answer) || answer === ONLY_AGENT) return 'agent';
  throw cancelled();
}

/** A dialog has room for few rows, and the warnings must not be the ones that are left out. */
function abridged(lines: readonly string[]): string[] {
  const files = lines.flatMap((line, index) => (line.startsWith('  ') ? index : []));
  if (files.length <= FILES_IN_DIALOG + 1) return [...lines];
  const [first, ...others] = files.slice(FILES_IN_DIALOG);
  return lines.flatMap((line, index) => {
    if (index === first) return `  and ${others.length + 1} more`;
    return others.includes(index) ? [] : line;
  });
}

/** The plan is shown only if it has a warning. The first choice is the safe one, since the user may be typing. */
async function confirmInside({ options }: Invocation<ConfirmOptions>, plan: Plan, lines: readonly string[]) {
  if (options.yes || needsNoConfirmation(plan)) return;
  const answer = await askInside([...abridged(lines), 'Go ahead?'].join('\n'), ['No', 'Yes']);
  if (answer !== 'Yes') throw cancelled();
}

export async function confirmPlan(
  invocation: Invocation<ConfirmOptions>,
  plan: Plan,
  lines: readonly string[],
): Promise<void> {
  if (invocation.isSlashCommand) await confirmInside(invocation, plan, lines);
  else if (process.stdin.isTTY || !needsNoConfirmation(plan)) await confirm(invocation.options);
}
