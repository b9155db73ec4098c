// The events of a long day that move the agent to another session, folder or work tree.
import { join } from 'node:path';
import { claudeFolder } from '../adapters/agents/played.ts';
import { turnOf } from './claude-user.ts';
import type { Day } from './day.ts';
import { writeNewFile } from './day-edits.ts';
import { beginWork, type DayEvent, isInMainTree } from './day-events.ts';
import { slotsIn } from './day-oracle.ts';

const hasHistory = ({ oracle }: Day): boolean => oracle.agent.history.length > 0;
const isInMainFolder = ({ user }: Day, sessionFolder: string): boolean => sessionFolder === user.sandbox.project;

/** Rewinds take commits back, so git is asked what HEAD holds. */
function committedSlots({ user: { sandbox } }: Day): [slot: string, value: string][] {
  const paths = sandbox.git('ls-tree', '-r', '--name-only', 'HEAD').trimEnd().split('\n');
  return paths.flatMap((path) => (path.includes('.claude/') ? [] : slotsIn(path, sandbox.git('show', `HEAD:${path}`))));
}

/** What Claude Code keeps when it opens a session by itself is its own affair, so the oracle takes that as seen. */
const seeWhatItKept = (day: Day) => day.look('mode', 'model', 'tasks', 'folder');

async function leaveSession(day: Day): Promise<void> {
  const { sessionId, cwd } = await day.user.terminal.running();
  const { history } = day.oracle.agent;
  if (hasHistory(day) && isInMainFolder(day, cwd)) day.sessionsLeft.push({ id: sessionId, history });
}

/** It is not the agent's own, if that was restarted in the folder of its shell. */
async function folderOfTranscript({ user, root }: Day): Promise<string> {
  const { sessionId } = await user.terminal.running();
  const file = join(user.sandbox.home, '.claude/projects', claudeFolder(root), `${sessionId}.jsonl`);
  return user.sandbox.read(file) === null ? join(root, 'sub') : root;
}

async function enterPlanMode({ user, oracle }: Day): Promise<void> {
  await user.terminal.switchMode('plan');
  oracle.update({ mode: 'plan' });
}

/** Clearing also puts the shell back in the session's folder. */
async function noteCleared({ user, oracle }: Day): Promise<void> {
  oracle.update({ history: [], tasks: [], folder: (await user.terminal.running()).cwd });
}

export const SESSION_EVENTS: DayEvent[] = [
  {
    name: '/clear',
    async happen(day) {
      await leaveSession(day);
      await day.user.terminal.switchSession('/clear');
      await noteCleared(day);
    },
  },
  {
    name: 'an accepted plan',
    async happen(day) {
      await enterPlanMode(day);
      const { name } = day.begin('plan');
      await day.user.acceptPlan(name, 'kept', writeNewFile(day));
      day.oracle.hear(...turnOf(name, 'Write', 'ExitPlanMode', 'Write'));
      day.oracle.update({ mode: 'acceptEdits' });
    },
  },
  {
    name: 'an accepted plan that clears the context',
    async happen(day) {
      await enterPlanMode(day);
      const { name } = day.begin('plan');
      await noteCleared(day);
      day.oracle.update({ mode: 'acceptEdits' });
      day.oracle.beginTurn(`${name}-work`);
      await day.user.acceptPlan(name, 'cleared', writeNewFile(day));
      day.oracle.hear(...turnOf(`${name}-work`, 'Write'));
    },
  },
  {
    name: 'its own /rewind',
    async happen(day) {
      const turn = await beginWork(day, 'dropped');
      await day.play(turn, writeNewFile(day));
      await day.user.terminal.rewindItself(turn.typed);
      day.oracle.turns.pop();
      day.oracle.update(turn.before.agent);
      await seeWhatItKept(day);
    },
  },
  {
    name: '/branch',
    // A branch has a plan file of its own, which the model hears of only as it enters plan mode.
    isPossible: ({ oracle }) => oracle.agent.mode !== 'plan',
    async happen(day) {
      const turn = day.begin('talk');
      await day.play(turn);
      await day.user.branchAfter(turn.name);
      await seeWhatItKept(day);
    },
  },
  {
    name: '--continue',
    isPossible: (day) => hasHistory(day) && isInMainTree(day),
    async happen(day) {
      const { terminal } = day.user;
      const folder = await folderOfTranscript(day);
      await terminal.quit();
      await terminal.launch(folder, '--continue', '--permission-mode', 'acceptEdits', '--model', 'sonnet');
      await seeWhatItKept(day);
    },
  },
  {
    name: 'a new conversation',
    isPossible: isInMainTree,
    async happen(day) {
      await leaveSession(day);
      await day.user.terminal.quit();
      await day.user.terminal.launch(day.root);
      day.oracle.changeConversation();
      day.oracle.update({ history: [], line: [] });
      await seeWhatItKept(day);
    },
  },
  {
    name: '/resume',
    isPossible: (day, sessionFolder) => day.sessionsLeft.length > 0 && isInMainFolder(day, sessionFolder),
    async happen(day) {
      const { id, history } = day.sessionsLeft.pop() as Day['sessionsLeft'][number];
      await day.user.terminal.switchSession(`/resume ${id}`);
      day.oracle.changeConversation();
      day.oracle.update({ history, line: [] });
      day.oracle.modeDoubt = 'until a restart';
      await seeWhatItKept(day);
    },
  },
  {
    name: '/cd',
    isPossible: isInMainTree,
    async happen(day) {
      const { cwd, pid } = await day.user.terminal.running();
      day.changedFolderIn = pid;
      const folder = isInMainFolder(day, cwd) ? join(day.root, 'sub') : day.root;
      await day.user.terminal.changeFolder(folder);
      day.oracle.update({ folder });
    },
  },
  {
    name: 'EnterWorktree',
    isPossible: (day, sessionFolder) => isInMainFolder(day, sessionFolder) && day.oracle.agent.folder === day.root,
    async happen(day) {
      const { oracle } = day;
      const name = `tree-${oracle.tick()}`;
      const tree = `.claude/worktrees/${name}/`;
      // The checkout counts as there before the turn: no rewind removes a worktree.
      const checkout = committedSlots(day);
      oracle.slots = { ...oracle.slots, ...Object.fromEntries(checkout.map(([slot, value]) => [tree + slot, value])) };
      oracle.update({ movedAt: oracle.tick() });
      const turn = await beginWork(day, 'enter');
      oracle.update({ tree });
      oracle.update({ folder: day.root });
      await day.play(turn, ['EnterWorktree', { name }], writeNewFile(day));
    },
  },
  {
    name: 'ExitWorktree',
    weight: 4,
    isPossible: (day) => !isInMainTree(day),
    async happen(day) {
      await day.play(await beginWork(day, 'exit'), ['ExitWorktree', { action: 'keep' }]);
      day.oracle.update({ tree: '', folder: day.user.sandbox.project, movedAt: day.oracle.tick() });
    },
  },
];
