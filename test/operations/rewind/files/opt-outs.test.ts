// What the user has opted out of stays so, whatever else happens.
import { expect, test } from 'vitest';
import type { Sandbox } from '../../../support/sandbox.ts';
import { agentRuns, heldPrivately, projectWith } from '../../../support/shell.ts';

const objects = (sandbox: Sandbox) =>
  sandbox.git(`--git-dir=${sandbox.store.folder}`, 'cat-file', '--batch-all-objects', '--batch');

test.each([
  ['barred', (sandbox: Sandbox) => sandbox.write('.rewindignore', '.env\n')],
  ['barred in UTF-16', (sandbox: Sandbox) => sandbox.write('.rewindignore', Buffer.from('\ufeff.env\r\n', 'utf16le'))],
  ['turned off', (sandbox: Sandbox) => sandbox.configure({ private: { enabled: false } })],
  ['turned off beside a mistake', (sandbox: Sandbox) => sandbox.configure({ private: { enabled: false }, teir: 'x' })],
  [
    'turned off, and on by the repository',
    (sandbox: Sandbox) => {
      sandbox.configure({ private: { enabled: false } });
      sandbox.write('.rewind.json', '{ "private": { "enabled": true } }');
    },
  ],
])('an edit tool does not get a file captured that is %s', async (_name, optOut) => {
  const sandbox = projectWith({ '.env': 'never-stored\n' });
  optOut(sandbox);
  const session = await sandbox.session();
  await session.turn('Edit', () =>
    session.call('Edit', { file_path: sandbox.path('.env') }, () => sandbox.write('.env', 'never-stored again\n')),
  );
  expect(sandbox.checkpoints('post-tool')).toHaveLength(1);
  expect(objects(sandbox)).not.toContain('never-stored');
});

test('a rewind over an edit of a barred file says that it stays, and exits 1', async () => {
  const sandbox = projectWith({ '.env': 'A=1\n', '.rewindignore': '.env\n' });
  const session = await sandbox.session();
  await session.turn('Edit', () => session.edit('.env', '1', '2'));
  expect(sandbox.run('back', '--yes')).toMatchObject({
    status: 1,
    stdout: expect.stringMatching(/cannot go back: \.env \(barred/),
  });
});

test.each([
  ['echo oops >.env', 1],
  ['sed -i s/1/2/ .env', 1],
  ['cp .env.example ./.env', 1],
  ['cp .env backup.txt', 0],
])('with a barred .env, a rewind over `%s` exits %i', async (command, status) => {
  const sandbox = projectWith({ '.env': 'A=1\n', '.env.example': 'A=\n', '.rewindignore': '.env\n' });
  await agentRuns(sandbox, await sandbox.session(), command);
  const result = sandbox.run('back', '--yes');
  expect([result.status, /cannot go back: \.env \(barred/.test(result.stdout)]).toEqual([status, status === 1]);
});

test('a rewind of the whole project does not lift a bar', async () => {
  const sandbox = projectWith({});
  const start = sandbox.save();
  sandbox.writeAll({ '.rewindignore': '.env\n', '.env': 'never-stored\n' });
  await agentRuns(sandbox, await sandbox.session(), 'echo b > a.txt');
  sandbox.ok('restore', start, '--everything', '--yes');
  sandbox.save();
  expect([sandbox.read('a.txt'), heldPrivately(sandbox), objects(sandbox).includes('never-stored')]).toEqual([
    'a\n',
    [],
    false,
  ]);
});

test('turning recording off writes nothing that git would commit, and no repository turns it on again', async () => {
  const sandbox = projectWith({ '.rewind.json': '{ "enabled": true }' });
  sandbox.commit();
  sandbox.save();
  sandbox.ok('config', 'set', 'enabled', 'false');
  await agentRuns(sandbox, await sandbox.session(), 'true');
  expect([sandbox.git('status', '--porcelain'), sandbox.checkpoints().length]).toEqual(['', 1]);
});

test.each(['git clean -fd', 'git stash -u'])(
  "the agent's `%s` does not lift a bar, and the user can",
  async (command) => {
    const sandbox = projectWith({ '.rewindignore': '.env\n', '.env': 'never-stored\n' });
    const session = await sandbox.session();
    await agentRuns(sandbox, session, command);
    await agentRuns(sandbox, session, 'echo b > b.txt');
    expect([sandbox.read('.rewindignore'), objects(sandbox).includes('never-stored')]).toEqual([null, false]);
    sandbox.write('.rewindignore', '');
    sandbox.save();
    expect(heldPrivately(sandbox)).toEqual(['.env']);
  },
);
