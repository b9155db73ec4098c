// Each command's examples, which its help and docs/reference/commands.md both show, run on a project that has what they name.
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { COMMAND_GROUPS } from '../../src/apps/cli/commands/index.ts';
import { buildProgram } from '../../src/apps/cli/program.ts';
import { Sandbox } from '../support/sandbox.ts';

/** These need a terminal, an agent or another tool's files, and have tests of their own. */
const TESTED_ELSEWHERE = /^(split|review|run|resume|import|worktree switch)\b/;

/** What has to have happened before a command's examples make sense. */
const BEFORE: Record<string, string> = {
  save: 'rewind-tui unpin green',
  pin: 'rewind-tui unpin green',
  undo: 'rewind-tui back --yes',
  redo: 'rewind-tui back --yes; rewind-tui undo --yes',
  pull: 'rewind-tui publish HEAD --yes; rewind-tui push',
  push: 'rewind-tui publish HEAD --yes',
  projects:
    'mkdir ~/old-name ~/scratch; rewind-tui save -C ~/old-name; rewind-tui save -C ~/scratch; mv ~/old-name ~/new-name',
  forget: 'mkdir dumps; echo a >dumps/a; echo A=1 >.env; rewind-tui save',
  completion: 'mkdir -p ~/.config/fish/completions',
  hook: `echo '{"hook_event_name":"SessionStart","session_id":"s"}' >payload.json`,
};

async function shop() {
  const sandbox = new Sandbox({ name: 'shop' });
  sandbox.writeAll({ 'src/auth.ts': 'line\n'.repeat(60), 'src/app.ts': 'app\n' });
  sandbox.write('check', '#!/bin/sh\n! grep -q retryLimit src/auth.ts\n', 0o755);
  sandbox.write(join(sandbox.bin, 'npm'), '#!/bin/sh\nexec ./check\n', 0o755);
  sandbox.write(join(sandbox.bin, 'make'), '#!/bin/sh\n', 0o755);
  sandbox.write(join(sandbox.home, '.gitconfig'), '[user]\nname = Test\nemail = test@example.com\n');
  sandbox.write(join(sandbox.home, '.claude/settings.json'), '{}');
  sandbox.env.EDITOR = 'true';
  sandbox.commit();
  const remote = join(sandbox.folder, 'remote.git');
  sandbox.git('init', '--quiet', '--bare', remote);
  sandbox.git('remote', 'add', 'origin', remote);
  sandbox.ok('init');
  const session = await sandbox.session();
  sandbox.save('--pin', 'green');
  await session.turn('Add the login', () => session.write('src/login.ts', 'login\n'));
  await session.turn('Add a rate limit', () => session.edit('src/auth.ts', 'line', 'retryLimit'));
  await session.turn('Rename the app', () => session.edit('src/app.ts', 'app', 'shop'));
  await session.turn('Write the notes', () => session.write('NOTES.md', 'notes\n'));
  const placeholders = {
    k3f9: sandbox.checkpoints('prompt')[1]?.id as string,
    '3f2a': session.id,
    'git@example.com:me/shop-timeline.git': remote,
  };
  return { sandbox, placeholders };
}

const { commands } = buildProgram(async () => {});
const asks = (name: string) =>
  commands.find((one) => one.name() === name)?.options.some(({ long }) => long === '--yes');

const EXAMPLES = Object.values(COMMAND_GROUPS)
  .flat()
  .map(({ usage, examples }) => [usage.split(' ')[0], examples.filter((line) => !TESTED_ELSEWHERE.test(line))] as const)
  .filter(([, examples]) => examples.length > 0);

test.each(EXAMPLES)('%s', async (name, examples) => {
  const { sandbox, placeholders } = await shop();
  expect(sandbox.exec('sh', ['-ec', BEFORE[name] ?? ''])).toMatchObject({ status: 0 });
  for (const example of examples) {
    let line = asks(name) ? example.replace(name, `${name} --yes`) : example;
    for (const [placeholder, value] of Object.entries(placeholders)) line = line.replace(placeholder, value);
    const { status, stdout, stderr } = sandbox.exec('sh', ['-c', `rewind-tui ${line}`]);
    expect.soft(status, `${line}\n${stdout}${stderr}`).toBe(0);
  }
});
