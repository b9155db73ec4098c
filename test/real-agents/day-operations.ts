// The rewinds, reverts and undos of a long day, and what must hold after each.
import { expect } from 'vitest';
import { MODES } from './claude-terminal.ts';
import type { Day } from './day.ts';
import {
  differingSlots,
  type Halves,
  isOwnedBy,
  pathOf,
  type Reversible,
  type Scope,
  type State,
  type Turn,
} from './day-oracle.ts';

export interface DayOperation {
  readonly name: string;
  readonly weight: number;
  isPossible?(day: Day): boolean;
  /** Resolves to false, having done nothing, if there is nothing to do it to. */
  attempt(day: Day): Promise<boolean>;
}

/** How far back an operation reaches, in turns. */
const REACH = 12;
/** With more files than this, a note may leave some out. */
const FILES_IN_A_NOTE = 5;

/** The recent turns in the agent's present work tree, or with `entering`, also the one that took it there. */
function reachableTurns({ oracle }: Day, entering = false): Turn[] {
  const { movedAt, tree } = oracle.agent;
  return oracle.turns
    .slice(-REACH)
    .filter(({ time, before }) => time > movedAt && (before.agent.tree === tree || (entering && tree !== '')));
}

/** Runs a command, and compares the files, the input box and the agent's next prompt with the oracle's account. */
async function run(day: Day, args: string[], target: State, halves: Halves, typed?: string): Promise<Reversible> {
  const { user, oracle, root } = day;
  day.trace.push(`  rewind-tui ${args.join(' ')}`);
  const { pid } = await user.terminal.running();
  const reversible = oracle.goTo(target, halves, args[0] === 'undo' || args[0] === 'redo');
  const printed = await (halves === 'code' ? user.run([...args, '--yes'], root) : user.rewind(args, root));
  day.trace.push(printed.trimEnd().replace(/^/gm, '    > '));
  day.checkFiles();
  if (typed) await user.terminal.waitFor(`${typed} in the input box`, () => user.terminal.draft?.includes(typed));

  if (halves !== 'code') await allowStricterMode(day);
  const { note } = await day.look();
  if (halves === 'code') expect((await user.terminal.running()).pid).toBe(pid);
  if (halves === 'code') checkNote(day, note, differingSlots(reversible.before.slots, oracle.slots));
  if (halves === 'conversation' && typed) {
    const staying = differingSlots(target.slots, oracle.slots).filter((slot) => isOwnedBy('agent', slot));
    // The dropped prompt may have brought a note, which the model has now forgotten.
    const unknown = staying.filter((slot) => target.agent.known[slot] !== oracle.slots[slot]);
    checkNote(day, note, unknown);
  }
  return reversible;
}

async function allowStricterMode({ user, oracle }: Day): Promise<void> {
  const mode = await user.terminal.mode();
  if (oracle.modeDoubt && MODES.indexOf(mode) < MODES.indexOf(oracle.agent.mode)) oracle.update({ mode });
  oracle.modeDoubt = undefined;
}

function checkNote({ oracle }: Day, note: string, slots: readonly string[]): void {
  const paths = slots.map((slot) => pathOf(slot).slice(oracle.agent.tree.length));
  if (paths.length > 0) expect(note, 'the note to the model').not.toBe('');
  if (paths.length <= FILES_IN_A_NOTE) for (const path of paths) expect(note).toContain(path);
}

function remember({ oracle }: Day, operation: Reversible): void {
  oracle.reversible.undo.push(operation);
  oracle.reversible.redo.length = 0;
}

/** `back N` for most turns that it can count to, and `restore ID` for the rest. */
async function commandFor(day: Day, turn: Turn): Promise<string[]> {
  const { line, tree } = day.oracle.agent;
  const mustCount = turn.before.agent.tree !== tree;
  if (line.includes(turn) && (mustCount || day.pick([true, true, false])))
    return ['back', String(line.length - line.indexOf(turn))];
  return ['restore', await day.user.idOf(turn.typed, day.root)];
}

function rewind(halves: Halves, scope?: Scope): DayOperation['attempt'] {
  return async (day) => {
    const { oracle } = day;
    const codeAt = (turn: Turn) => oracle.codeRewoundTo(turn, scope);
    const turn: Turn | undefined = day.pick(
      reachableTurns(day, halves === 'both' && scope !== 'everything')
        .filter((one) => oracle.isOfPresentConversation(one))
        .filter((one) => one.before.agent.tree === oracle.agent.tree || oracle.agent.line.includes(one))
        .filter((one) => scope === 'everything' || oracle.canTellAgentsWorkSince(one))
        .filter((one) => scope !== undefined || halves === 'conversation' || !oracle.meetsLaterEdit(one))
        .filter((one) => halves !== 'code' || differingSlots(oracle.slots, codeAt(one).slots).length > 0),
    );
    if (!turn) return false;
    if (halves !== 'conversation') oracle.rewindFiles(turn);
    const flags = [halves, scope].filter((flag) => flag && flag !== 'both').map((flag) => `--${flag}`);
    const args = [...(await commandFor(day, turn)), ...flags];
    day.trace.push(`  to before [${turn.name}]`);
    const target = halves === 'conversation' ? turn.before : { ...turn.before, ...codeAt(turn) };
    remember(day, await run(day, args, target, halves, halves === 'code' ? undefined : turn.typed));
    return true;
  };
}

async function restoreOtherConversation(day: Day): Promise<boolean> {
  const { oracle } = day;
  const turn: Turn | undefined = day.pick(reachableTurns(day).filter((one) => !oracle.isOfPresentConversation(one)));
  if (!turn) return false;
  const args = ['restore', await day.user.idOf(turn.typed, day.root), '--everything'];
  day.trace.push(`  to before [${turn.name}]`);
  oracle.changeConversation();
  oracle.rewindFiles(turn);
  await run(day, args, { ...turn.before, ...oracle.codeRewoundTo(turn, 'everything') }, 'both', turn.typed);
  // Each conversation has its own operations to undo, and the oracle keeps only one list.
  oracle.forgetOperations();
  return true;
}

async function revert(day: Day): Promise<boolean> {
  const { oracle } = day;
  const turn: Turn | undefined = day.pick(
    reachableTurns(day).filter((one) => oracle.canRevert(one) && oracle.isOfPresentConversation(one)),
  );
  if (!turn) return false;
  const args = ['revert', await day.user.idOf(turn.typed, day.root)];
  day.trace.push(`  of [${turn.name}]`);
  oracle.revert(turn);
  remember(day, await run(day, args, { ...oracle.state, slots: oracle.slotsWithout(turn) }, 'code'));
  return true;
}

function canReverse(command: 'undo' | 'redo'): DayOperation['isPossible'] {
  return ({ oracle }) => oracle.reversible[command].length > 0;
}

function reverse(command: 'undo' | 'redo'): DayOperation['attempt'] {
  return async (day) => {
    const { reversible } = day.oracle;
    const last = reversible[command].pop() as Reversible;
    day.oracle.reverseFiles();
    if (last.halves !== 'code') day.oracle.modeDoubt ??= last.modeDoubt;
    reversible[command === 'undo' ? 'redo' : 'undo'].push(await run(day, [command], last.before, last.halves));
    return true;
  };
}

export const OPERATIONS: DayOperation[] = [
  { name: 'both halves', weight: 4, attempt: rewind('both') },
  { name: 'code only', weight: 2, attempt: rewind('code') },
  { name: 'conversation only', weight: 2, attempt: rewind('conversation') },
  { name: 'everything', weight: 3, attempt: rewind('both', 'everything') },
  { name: "only the agent's code", weight: 1, attempt: rewind('code', 'only-agent') },
  { name: 'another conversation', weight: 1, attempt: restoreOtherConversation },
  { name: 'revert', weight: 3, attempt: revert },
  { name: 'undo', weight: 16, isPossible: canReverse('undo'), attempt: reverse('undo') },
  { name: 'redo', weight: 16, isPossible: canReverse('redo'), attempt: reverse('redo') },
];
