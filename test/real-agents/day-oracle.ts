// An account of what a long day with one agent should have left. It uses nothing of the product.
//
// Every write puts in a value that is never used again. The agent and the user each have a folder of their own, and one
// line each of `shared.txt`. A file or such a line is a "slot", so whose a change is follows from its slot, and the two
// never conflict. The account keeps the whole state from before each turn, and an operation copies some of it back:
//
//   [t1] writes agent/1    the user writes user/2    [t3] writes agent/3
//   back 2 --everything    no file is left, and the agent is as it was before [t1]
//   then restore [t3]      agent/1 comes back, and user/2 with it
//   back 2                 as the first, but user/2 stays
//   revert [t1]            user/2 and agent/3 stay, and so does the conversation
import { MODES, type Mode } from './claude-terminal.ts';

export type Party = 'agent' | 'user';
export type Slots = Readonly<Record<string, string>>;
export type Halves = 'both' | 'code' | 'conversation';

export interface AgentState {
  /** As `MockModel.history` lists it. */
  readonly history: readonly string[];
  /** The turns that `back` counts, oldest first. */
  readonly line: readonly Turn[];
  /** The files as its last turn left them. What is done after that, it learns only with the next prompt. */
  readonly known: Slots;
  readonly mode: Mode;
  readonly model: string;
  readonly tasks: readonly string[];
  /** Where its shell is. */
  readonly folder: string;
  /** What the paths of its work tree begin with: nothing, or a linked worktree's folder. */
  readonly tree: string;
  /** When it last moved to another work tree. Operations reach no further back than that. */
  readonly movedAt: number;
}

export type Scope = 'everything' | 'only-agent' | undefined;

export interface Code {
  readonly slots: Slots;
  /** The user's edits that these slots are made of. Each is an object of its own. */
  readonly edits: readonly { readonly slot: string }[];
}

export interface State extends Code {
  readonly agent: AgentState;
}

export interface Turn {
  readonly name: string;
  readonly typed: string;
  readonly time: number;
  readonly before: State;
  /** What it left in each slot that it changed. Undefined is a deleted file. */
  readonly changes: Map<string, string | undefined>;
}

/** An operation, and what taking it back returns to. */
export interface Reversible {
  readonly halves: Halves;
  readonly before: State;
  /** The mode in `before` was never recorded for certain, so it may come back stricter. */
  readonly modeDoubt: Oracle['modeDoubt'];
}

export const SHARED = 'shared.txt';
export const FIRST_SLOTS: Slots = {
  'keep.txt': 'keep\n',
  'old.txt': 'old\n',
  [`${SHARED}#agent`]: '-',
  [`${SHARED}#user`]: '-',
  'sub/file.txt': 'sub\n',
};

export const pathOf = (slot: string): string => slot.split('#')[0] as string;
const treeOf = (slot: string): string => /^\.claude\/worktrees\/[^/]+\//.exec(slot)?.[0] ?? '';
export const isOwnedBy = (party: Party, slot: string): boolean => slot.includes(`${party}/`) || slot.endsWith(party);

export function filesOf(slots: Slots): Record<string, string> {
  const files: Record<string, string> = {};
  for (const [slot, value] of Object.entries(slots)) {
    const path = pathOf(slot);
    if (path === slot) files[path] = value;
    else files[path] = `agent: ${slots[`${path}#agent`]}\n1\n2\n3\n4\nuser: ${slots[`${path}#user`]}\n`;
  }
  return files;
}

export function slotsIn(path: string, text: string): [slot: string, value: string][] {
  if (path !== SHARED) return [[path, text]];
  return Array.from(text.matchAll(/^(agent|user): (.*)$/gm), ([, party, value = '']) => [`${path}#${party}`, value]);
}

export function differingSlots(a: Slots, b: Slots): string[] {
  return Object.keys({ ...a, ...b }).filter((slot) => a[slot] !== b[slot]);
}

/** `slots`, with the named ones as they are in `source`. */
function copySlots(slots: Slots, source: Record<string, string | undefined>, names: Iterable<string>): Slots {
  const result = { ...slots };
  for (const name of names) {
    const value = source[name];
    if (value === undefined) delete result[name];
    else result[name] = value;
  }
  return result;
}

export class Oracle {
  slots = FIRST_SLOTS;
  edits: Code['edits'] = [];
  agent: AgentState;
  /** Also those that rewinds have left behind. */
  readonly turns: Turn[] = [];
  /** Both are emptied when the day goes on, so an undo never has to deal with later work. */
  readonly reversible: Record<'undo' | 'redo', Reversible[]> = { undo: [], redo: [] };
  /** Claude Code leaves no certain record of its mode now, so a restart may be stricter, but never less so. */
  modeDoubt: 'until the next prompt' | 'until a restart' | undefined;
  readonly #reverts: { readonly of: Turn; readonly time: number; leftAt?: number }[] = [];
  #time = 0;
  #reversibleSince = 0;
  #conversationChangedAt = 0;

  constructor(folder: string) {
    this.agent = {
      history: [],
      line: [],
      known: FIRST_SLOTS,
      mode: 'default',
      model: 'opus',
      tasks: [],
      folder,
      tree: '',
      movedAt: 0,
    };
  }

  get state(): State {
    return { slots: this.slots, edits: this.edits, agent: this.agent };
  }

  /** A number that is greater than any before it. */
  tick(): number {
    return ++this.#time;
  }

  update(changes: Partial<AgentState>): void {
    this.agent = { ...this.agent, ...changes };
  }

  beginTurn(name: string, typed = `[${name}]`): Turn {
    const turn = { name, typed, time: this.tick(), before: this.state, changes: new Map() };
    this.turns.push(turn);
    if (this.modeDoubt === 'until the next prompt') this.modeDoubt = undefined;
    this.update({ line: [...this.agent.line, turn], known: this.slots });
    return turn;
  }

  /** Adds to what the model remembers. */
  hear(...entries: string[]): void {
    this.update({ history: [...this.agent.history, ...entries] });
  }

  /** The agent's changes belong to the last turn that the user asked for. */
  change(slot: string, value: string | undefined): void {
    this.slots = copySlots(this.slots, { [slot]: value }, [slot]);
    if (!isOwnedBy('agent', slot)) {
      this.edits = [...this.edits, { slot }];
      return;
    }
    this.agent.line.at(-1)?.changes.set(slot, value);
    this.update({ known: copySlots(this.agent.known, this.slots, [slot]) });
  }

  changeConversation(): void {
    this.#conversationChangedAt = this.tick();
  }

  /** No other conversation has been open since this turn. */
  isOfPresentConversation(turn: Turn): boolean {
    return turn.time > this.#conversationChangedAt;
  }

  /** The slots in which the user had made an edit before a turn, which an operation has since taken away. */
  #lostSince({ before }: Turn): string[] {
    return before.edits.filter((edit) => !this.edits.includes(edit)).map(({ slot }) => slot);
  }

  /** An edit that a default rewind would bring back meets a later one, so the user would be asked. */
  meetsLaterEdit(turn: Turn): boolean {
    const lost = this.#lostSince(turn);
    return this.edits.some((edit) => lost.includes(edit.slot) && !turn.before.edits.includes(edit));
  }

  codeRewoundTo(turn: Turn, scope: Scope): Code {
    const { before } = turn;
    const returning = scope === undefined ? this.#lostSince(turn) : [];
    const goesBack = (slot: string) => {
      if (treeOf(slot) === before.agent.tree)
        return scope === 'everything' || isOwnedBy('agent', slot) || returning.includes(slot);
      // In a work tree that the agent has entered since, only its own changes go back.
      return treeOf(slot) === this.agent.tree && isOwnedBy('agent', slot);
    };
    return {
      slots: copySlots(this.slots, before.slots, differingSlots(this.slots, before.slots).filter(goesBack)),
      edits: [
        ...this.edits.filter(({ slot }) => !goesBack(slot)),
        ...before.edits.filter(({ slot }) => goesBack(slot)),
      ],
    };
  }

  revert(turn: Turn): void {
    this.#reverts.push({ of: turn, time: this.tick() });
  }

  /** Notes that files go back to some time, which may take a revert away or bring it back. */
  rewindFiles({ time }: { readonly time: number }): void {
    for (const revert of this.#reverts) if ((revert.leftAt ?? revert.time) > time) revert.leftAt = this.tick();
  }

  /** The day goes on, so nothing before this is undone or redone. */
  forgetOperations(): void {
    for (const list of Object.values(this.reversible)) list.length = 0;
    this.#reversibleSince = this.#time;
  }

  /** Notes an undo or a redo. */
  reverseFiles(): void {
    this.rewindFiles({ time: this.#reversibleSince });
  }

  /** A revert of earlier work is an edit of the user's in one of the agent's slots, which this account cannot follow. */
  canTellAgentsWorkSince({ time }: Turn): boolean {
    return !this.#reverts.some((revert) => revert.of.time < time && time < (revert.leftAt ?? revert.time));
  }

  /** It changed something, and all of that is still as it left it. */
  canRevert({ changes }: Turn): boolean {
    return changes.size > 0 && [...changes].every(([slot, value]) => this.slots[slot] === value);
  }

  slotsWithout({ before, changes }: Turn): Slots {
    return copySlots(this.slots, before.slots, changes.keys());
  }

  /** Goes to a state, in the halves given, and returns how to take that back. */
  goTo({ slots, edits, agent }: State, halves: Halves, isReversal = false): Reversible {
    const before = this.state;
    if (halves !== 'conversation') [this.slots, this.edits] = [slots, edits];
    if (halves !== 'code') {
      const stricter = MODES.find((one) => one === agent.mode || one === before.agent.mode) as Mode;
      const mode = isReversal ? agent.mode : stricter;
      // In a worktree, Claude Code always resumes at the root.
      this.agent = { ...agent, mode, folder: agent.tree ? agent.folder.replace(/\/sub$/, '') : agent.folder };
    }
    return { halves, before, modeDoubt: this.modeDoubt };
  }
}
