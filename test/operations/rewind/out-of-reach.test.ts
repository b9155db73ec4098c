import { join } from 'node:path';
import { expect, test } from 'vitest';
import { agentRuns, projectWith, sh } from '../../support/shell.ts';

test('when a lockfile goes back, the plan says to install again', async () => {
  const sandbox = projectWith({ 'web/package-lock.json': '{}' });
  const session = await sandbox.session();
  await agentRuns(sandbox, session, 'echo [] > web/package-lock.json');
  await agentRuns(sandbox, session, 'echo b > a.txt');
  expect(sandbox.ok('back', '--dry-run')).not.toContain('Install');
  expect(sandbox.ok('back', '2', '--dry-run')).toContain(
    'Install the dependencies again afterwards, to match web/package-lock.json.',
  );
});

test('the plan names the edits outside the project that the rewound work made, also through a link', async () => {
  const sandbox = projectWith({});
  sh(sandbox, 'mkdir ../shared; ln -s ../shared linked');
  const session = await sandbox.session();
  await session.turn('Earlier', () => session.write('../earlier.txt', 'x'));
  await session.turn('Reach out', async () => {
    await session.write('../lib/new.txt', 'x');
    await session.write('linked/b.txt', 'x');
    await session.write('a.txt', 'b');
  });
  const named = `Edits outside the project stay: ${sandbox.home}/lib/new.txt, ${sandbox.home}/shared/b.txt.\n`;
  const [earlier, later] = sandbox.checkpoints('prompt').map(({ id }) => id as string);
  expect(sandbox.ok('revert', later as string, '--dry-run')).toContain(named);
  expect(sandbox.ok('revert', earlier as string, '--dry-run')).toContain(`stay: ${sandbox.home}/earlier.txt.\n`);
  expect(sandbox.ok('back', '--yes')).toContain(named);
  expect(sandbox.read('../lib/new.txt')).toBe('x');
});

test('where another project has checkpointed the edit, a revert gives a command that takes it back', async () => {
  const sandbox = projectWith({});
  sandbox.git('worktree', 'add', '--quiet', '../side');
  const session = await sandbox.session();
  await session.turn('Reach out', () => session.write('../side/a.txt', 'changed'));
  const command = /`(rewind-tui -C .*?)` takes it back/.exec(sandbox.ok('revert', 'HEAD', '--dry-run'))?.[1] ?? '';
  sh(sandbox, command.replace(' -- ', ' --yes -- '));
  expect(sandbox.read(join(sandbox.home, 'side/a.txt'))).toBe('a\n');
});

test('a cache that ignored itself is named as a whole, and does not come back as an empty folder', async () => {
  const sandbox = projectWith({ '.pytest_cache/.gitignore': '*\n', '.pytest_cache/CACHEDIR.TAG': '' });
  await agentRuns(sandbox, await sandbox.session(), 'rm -r .pytest_cache a.txt');
  expect(sandbox.ok('back', '--yes')).toContain('holds them: .pytest_cache/ (can be made again).');
  expect(sandbox.exec('ls', ['-d', '.pytest_cache', 'a.txt']).stdout).toBe('a.txt\n');
});
