// Text stays text.
import fs from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { appendEntries } from '../../../src/operations/core/transaction.ts';
import { describeWith } from '../../support/needs.ts';
import { Sandbox, until } from '../../support/sandbox.ts';
import { TmuxServer } from '../../support/tmux.ts';

const HOSTILE = '\x1b]0;owned\x07\x1b[2J\x9b$(touch ran)`touch ran`; Enter C-c\n--force';

async function hostileHistory() {
  const sandbox = new Sandbox();
  const session = await sandbox.session();
  await session.turn(`P ${HOSTILE}`, () => session.write(`F ${HOSTILE}`, HOSTILE), `R ${HOSTILE}`);
  sandbox.save('-m', HOSTILE, '--pin', `pin ${HOSTILE}`, '--tag', HOSTILE);
  return sandbox;
}

test('no command prints a control character from a prompt, path, pin or tag', async () => {
  const sandbox = await hostileHistory();
  const commands = [
    ['log', '--all'],
    ['log', '--json'],
    ['show', 'HEAD~1'],
    ['show', 'HEAD'],
    ['diff', 'HEAD~1', '--stat'],
    ['restore', HOSTILE],
    [HOSTILE],
    ['back', '--yes'],
    ['resume', '--dry-run'],
  ];
  for (const args of commands) {
    const { stdout, stderr } = sandbox.run(...args);
    expect(stdout + stderr, args[0]).toContain('touch ran');
    expect(stdout + stderr, args[0]).not.toMatch(/[^\P{Cc}\n\t]/u);
  }
  expect(sandbox.json('show', `pin ${HOSTILE}`).description).toBe(HOSTILE);
  expect(sandbox.state()).toEqual({});
});

test('a session id cannot name a path', async () => {
  const sandbox = new Sandbox();
  const session_id = '../../../../../../escaped';
  await sandbox.fire({ hook_event_name: 'UserPromptSubmit', session_id, cwd: sandbox.project, prompt: 'Hi' });
  sandbox.write('a', 'a');
  sandbox.ok('back', '--yes', '--in-place');
  expect(sandbox.json('log').at(-1).session).toBe(session_id);
  expect(fs.readdirSync(sandbox.folder, { recursive: true }).filter((path) => path.includes('escaped'))).toEqual([]);
});

test('a stored tree cannot lead a restore out of the project or into .git', async () => {
  for (const name of ['..', '.git', '.GIT', 'a/../..']) {
    const sandbox = new Sandbox();
    sandbox.save();
    const { store } = sandbox.open();
    const inner = store.trees.write([
      ['planted', { mode: 0o100644, id: store.objects.write('blob', Buffer.from('x')) }],
    ]);
    const tree = store.trees.write([[name, { mode: 0o40000, id: inner }]]);
    const id = '01ARZ3NDEKTSV4RRFFQ69G5FAV';
    await appendEntries(sandbox.open(), [{ ...(sandbox.checkpoints()[0] as never as object), id, tree } as never]);
    sandbox.save();
    expect(sandbox.refusal('restore', id, '--yes')).toContain('damaged');
    expect([sandbox.read('.git/planted'), sandbox.read('../planted')]).toEqual([null, null]);
  }
});

test('the store and the endpoint are private, and hold nothing of the environment', async () => {
  const sandbox = new Sandbox();
  sandbox.env.ANTHROPIC_API_KEY = 'planted-secret';
  sandbox.ok('start');
  const session = await sandbox.session('launcher');
  await session.turn('Write', () => session.write('a', 'a'));
  sandbox.ok('stop');
  await until(() => sandbox.workers().length === 0, 'the history job to end');
  const folders = [join(sandbox.home, '.local/share/rewind-tui'), join(sandbox.folder, 'run/rewind-tui')];
  for (const folder of [...folders, sandbox.open().store.folder]) expect(fs.statSync(folder).mode & 0o777).toBe(0o700);
  expect(JSON.stringify(folders.map((folder) => sandbox.state(folder)))).not.toContain('planted-secret');
});

describeWith('tmux', 'in the browser', () => {
  test('escape sequences are shown, not obeyed', async () => {
    const sandbox = await hostileHistory();
    const pane = new TmuxServer(sandbox).window(['rewind-tui'], 120, 30);
    await pane.sees('P ^[]0;owned^G^[[2J');
    await pane.press('Enter').sees('+ ^[]0;owned');
    await pane.press('c').sees('R ^[]0;owned');
    await pane.press('r').sees('delete F ^[]0;owned');
    expect(pane.format('#{pane_title}')).not.toContain('owned');
  });
});
