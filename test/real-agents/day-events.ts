// What happens between the operations of a long day. Each event drives the real agent, and keeps the oracle in step.
import { dirname, join } from 'node:path';
import { MODES } from './claude-terminal.ts';
import { addTask, bash, commit, shellWrite, turnOf, write } from './claude-user.ts';
import type { Day } from './day.ts';
import { editByHand, newFile, shellEdit, writeNewFile } from './day-edits.ts';
import type { Turn } from './day-oracle.ts';

export interface DayEvent {
  readonly name: string;
  /** How often it comes, if not once in a round. */
  readonly weight?: number;
  isPossible?(day: Day, sessionFolder: string, pid: number): boolean;
  happen(day: Day): Promise<void> | void;
}

/** Begins a turn that changes files, which plan mode would not allow. */
export async function beginWork(day: Day, kind: string, typed?: (name: string) => string): Promise<Turn> {
  if (day.oracle.agent.mode === 'plan') {
    await day.user.terminal.switchMode('default');
    day.oracle.update({ mode: 'default' });
  }
  return day.begin(kind, typed);
}

export const isInMainTree = ({ oracle }: Day): boolean => oracle.agent.tree === '';

async function askPermission(day: Day, answer: 'Yes' | 'No'): Promise<void> {
  const { name } = await beginWork(day, 'ask');
  const file = answer === 'Yes' ? newFile(day, 'agent', `${name}\n`) : join(day.root, 'agent/refused.txt');
  await day.user.permission(name, file, answer, () => editByHand(day));
  day.oracle.hear(...turnOf(name, 'Bash').slice(0, answer === 'Yes' ? undefined : -1));
}

export const WORK_EVENTS: DayEvent[] = [
  {
    name: 'a turn',
    weight: 5,
    happen: async (day) => day.play(await beginWork(day, 'work'), shellEdit(day), writeNewFile(day)),
  },
  { name: 'an edit by hand', weight: 4, happen: editByHand },
  {
    name: 'a custom command',
    async happen(day) {
      const { name } = await beginWork(day, 'mend', (argument) => `/mend ${argument}`);
      await day.user.command(name, shellEdit(day));
      day.oracle.hear(...turnOf(name, 'Bash'));
    },
  },
  {
    name: 'a scheduled prompt',
    // Between `/cd` and a restart, Claude Code does not notice that a job has been dated back.
    isPossible: (day, _, pid) => isInMainTree(day) && pid !== day.changedFolderIn,
    async happen(day) {
      const { name } = await beginWork(day, 'schedule');
      await day.user.schedule(name, writeNewFile(day));
      day.oracle.hear(...turnOf(name, 'CronCreate'), ...turnOf(`${name}-due`, 'Write'));
    },
  },
  { name: 'a dialog that is allowed', happen: (day) => askPermission(day, 'Yes') },
  { name: 'a dialog that is refused', happen: (day) => askPermission(day, 'No') },
  {
    name: 'a formatter hook',
    async happen(day) {
      const turn = await beginWork(day, 'format');
      const code = `// ${turn.name}\n`;
      await day.play(turn, write(newFile(day, 'agent', `${code}// formatted\n`, 'js'), code));
    },
  },
  {
    name: 'a background command',
    async happen(day) {
      const { name } = await beginWork(day, 'background');
      const file = newFile(day, 'agent', `${name}\n`);
      await day.user.background(name, `mkdir -p ${dirname(file)}; ${shellWrite(file, name)}`);
      day.oracle.hear(...turnOf(name, 'Bash'), `finished ${name}`);
    },
  },
  {
    name: 'a late subagent',
    async happen(day) {
      const { name } = await beginWork(day, 'delegate');
      await day.user.lateSubagent(name, writeNewFile(day), () => editByHand(day));
      day.oracle.hear(...turnOf(name, 'Agent'), `finished ${name}`);
    },
  },
  {
    name: 'a child agent',
    async happen(day) {
      const { name } = await beginWork(day, 'parent');
      await day.user.childAgent(name, writeNewFile(day));
      day.oracle.hear(...turnOf(name, 'Bash'));
    },
  },
  {
    name: 'a commit by the agent',
    async happen(day) {
      const turn = await beginWork(day, 'commit');
      await day.play(turn, shellEdit(day), commit(turn.name));
    },
  },
  {
    name: 'a commit from another terminal',
    happen({ user, oracle, root }) {
      user.sandbox.git('-C', root, 'add', '--all');
      user.sandbox.git('-C', root, 'commit', '--quiet', '--allow-empty', '-m', `By hand ${oracle.tick()}`);
    },
  },
  {
    name: 'a new task',
    async happen(day) {
      const turn = day.begin('task');
      await day.play(turn, addTask(turn.name));
      day.oracle.update({ tasks: [...day.oracle.agent.tasks, turn.name] });
    },
  },
  {
    name: 'Shift-Tab',
    weight: 2,
    async happen(day) {
      const mode = day.pick(MODES.filter((one) => one !== day.oracle.agent.mode));
      await day.user.terminal.switchMode(mode);
      if (MODES.indexOf(mode) > MODES.indexOf(day.oracle.agent.mode)) day.oracle.modeDoubt ??= 'until the next prompt';
      day.oracle.update({ mode });
    },
  },
  {
    name: '/model',
    async happen({ user, oracle }) {
      const model = oracle.agent.model === 'opus' ? 'sonnet' : 'opus';
      await user.terminal.switchModel(model);
      oracle.update({ model });
    },
  },
  {
    name: 'cd in its shell',
    // A shell that leaves the folder of its session is put back.
    isPossible: (day, sessionFolder) => sessionFolder === day.root,
    async happen(day) {
      const folder = day.oracle.agent.folder === day.root ? join(day.root, 'sub') : day.root;
      await day.play(await beginWork(day, 'cd'), bash(`cd ${folder}`));
      day.oracle.update({ folder });
    },
  },
];
