// GNU screen resumes an agent as tmux does. tmux is only the terminal that it runs in here.
import fs from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { controlOf, findTerminal } from '../../../src/adapters/terminals/agent-terminal.ts';
import { liveAgents } from '../../../src/store/live-agents.ts';
import { describeWith } from '../../support/needs.ts';
import { Sandbox } from '../../support/sandbox.ts';
import { installStandIn, promptStandIn } from '../../support/stand-in.ts';
import { TmuxServer } from '../../support/tmux.ts';

function inScreen(...command: string[]) {
  const sandbox = new Sandbox();
  sandbox.env.SCREENDIR = join(sandbox.folder, 'screens');
  fs.mkdirSync(sandbox.env.SCREENDIR, 0o700);
  installStandIn(sandbox);
  const pane = new TmuxServer(sandbox).window([
    'env',
    'API_KEY=k1',
    'PS1=$ ',
    'screen',
    '-q',
    '-c',
    '/dev/null',
    '-S',
    'own',
    ...command,
  ]);
  const screen = (...args: string[]) => sandbox.exec('screen', ['-S', 'own', '-X', ...args]);
  sandbox.onDispose(() => screen('quit'));
  return { sandbox, pane, screen };
}

describeWith('tmux', 'in a terminal', () =>
  describeWith('screen', 'in screen', () => {
    test.each([
      ['a shell', ['bash', '--norc']],
      ['its own window', ['droid']],
    ])('an agent started from %s comes back', async (_, command) => {
      const { sandbox, pane } = inScreen(...command);
      if (command[0] === 'bash') await pane.sees('$').then(() => pane.enter('droid'));
      await promptStandIn(pane, 'one', 'two');
      expect(sandbox.ok('back', '--yes')).toContain('running again in pane 0. The prompt is in the screen buffer');
      await pane.sees('ready ["wrote one"] key k1');
      await pane.press('C-a', ']', 'Enter').sees('wrote two');
    });

    // Codex and Copilot send no hook until their first prompt, so after a restart this is the only way to find them.
    test("the process of a window's own command can be found", async () => {
      const { sandbox, pane } = inScreen('droid');
      await promptStandIn(pane, 'one');
      const [agent] = liveAgents(sandbox.store);
      const search = agent && findTerminal(sandbox.host, agent);
      if (search?.kind !== 'found') throw new Error(`The agent's window was not found: ${search?.kind}`);
      expect(controlOf(sandbox.host, search.terminal).occupant()).toBe(agent?.pid);
    });

    test('after its window has been renumbered, nothing is typed into the one that has its number now', async () => {
      const { sandbox, pane, screen } = inScreen('bash', '--norc');
      await pane.sees('$');
      await promptStandIn(pane.enter('droid'), 'one');
      screen('number', '5');
      screen('screen', '0', 'sh', '-c', `echo other; cat >${sandbox.home}/typed`);
      await pane.sees('other');
      expect(sandbox.json('back', '--yes').conversation.resumed).toBe(true);
      screen('select', '5');
      await pane.sees('ready []');
      expect(sandbox.read(join(sandbox.home, 'typed'))).toBe('');
    });
  }),
);
