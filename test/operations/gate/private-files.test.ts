// A secret is planted in ignored files of each kind, and looked for in all that leaves the store.
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { installLauncher } from '../../../src/operations/setup/launcher.ts';
import { connect } from '../../support/mcp.ts';
import type { Sandbox } from '../../support/sandbox.ts';
import { openScreen } from '../../support/screen.tsx';
import { projectWith, sh } from '../../support/shell.ts';

const SECRET = /planted-/;

/** With `quotes`, the agent also prints the secrets, spells one out in a command, and repeats one in its reply. */
async function plant(quotes: boolean) {
  const sandbox = projectWith({
    '.env': 'NODE_ENV=development\nAPI_KEY=planted-in-env-1\n',
    'notes/keys.md': '# Keys\n\nThe bank token is planted-in-notes-12345678 for now.\n',
    'data/large.csv': `${'row,of,filler\n'.repeat(30_000)}planted-at-the-end-1\n`,
    'sub/.env': 'TOKEN=planted-then-edited-1\n',
  });
  sandbox.git('config', 'user.name', 'Test');
  sandbox.git('config', 'user.email', 'test@example.com');
  const first = sandbox.save();
  const session = await sandbox.session();
  const run = (command: string) => session.shell(command, () => sh(sandbox, command));
  await session.turn(
    'Rotate the development keys',
    async () => {
      if (quotes) await run('cat .env notes/keys.md; tail -n 1 data/large.csv');
      const rotate = 'echo API_KEY=planted-by-command-2 > .env';
      await session.shell(quotes ? rotate : './rotate', () => sh(sandbox, rotate));
      await run('echo more >> data/large.csv; mv notes/keys.md notes/moved.md');
      await session.edit('sub/.env', 'TOKEN', 'SESSION');
      await session.write('a.txt', 'public change\n');
    },
    quotes ? 'The token was planted-in-notes-12345678, and the key planted-in-env-1.' : 'Done.',
  );
  return { sandbox, session, first };
}

const everyObject = (sandbox: Sandbox, folder: string) =>
  sandbox.git(`--git-dir=${folder}`, 'cat-file', '--batch-all-objects', '--batch');

test.each([[[]], [['--with-conversation']]])('a sync %j sends none', async (flags) => {
  const { sandbox } = await plant(true);
  const remote = join(sandbox.home, 'remote.git');
  sandbox.git('init', '--quiet', '--bare', remote);
  sandbox.ok('sync', remote, '--yes', ...flags);
  const sent = everyObject(sandbox, remote);
  expect(sent).toContain('public change');
  expect(sent.includes('The token was [hidden], and the key [hidden].')).toBe(flags.length > 0);
  expect(sent).not.toMatch(SECRET);
});

test('publish writes none in the repository', async () => {
  const { sandbox } = await plant(true);
  sandbox.ok('publish', '--message-template', '{prompt} {reply}');
  const published = everyObject(sandbox, sandbox.path('.git'));
  expect(published).toContain('public change');
  expect(published).toContain('Rotate the development keys The token was [hidden]');
  expect(published).not.toMatch(SECRET);
});

test("the readable history has none of the files' content", async () => {
  const { sandbox } = await plant(false);
  const history = sandbox.ok('git', 'log', '--all', '--patch', '--text');
  expect(history).toContain('public change');
  expect(history).not.toMatch(SECRET);
});

test('a patch has none, unless the user or an edit tool has named the very file', async () => {
  const { sandbox, first } = await plant(false);
  const turn = sandbox.checkpoints('prompt')[0]?.id as string;
  const piped = sandbox.run('diff', first);
  for (const output of [piped.stdout, sandbox.ok('show', turn), sandbox.ok('diff', first, '--', '.')]) {
    expect(output).toContain('+public change');
    expect(output.match(/.*planted-.*/g)).toEqual(['-TOKEN=planted-then-edited-1', '+SESSION=planted-then-edited-1']);
  }
  expect(piped.stderr).toContain('Private files are left out');
  expect(sandbox.exec('git', ['apply', '--reverse', '--check'], { input: piped.stdout }).status).toBe(0);
  expect(sandbox.ok('diff', first, '--', '.env')).toContain('+API_KEY=planted-by-command-2');
  expect(sandbox.ok('diff', first, '--', 'data/large.csv')).toContain('+more');
});

test('MCP returns none, also of a file that was not yet ignored', async () => {
  const { sandbox, first } = await plant(true);
  sandbox.write('late.txt', 'planted-before-its-rule\n');
  const second = sandbox.save();
  sandbox.write('.git/info/exclude', 'late.txt\n');
  const { call } = await connect(sandbox);
  const step = sandbox.checkpoints('pre-tool')[1]?.id;
  const replies = [
    await call('diff', { from: first }),
    await call('diff', { from: first, to: second }),
    await call('diff', { from: first, paths: ['.env', 'sub/.env', 'notes'] }),
    await call('resume', { ref: second, level: 'full' }),
    await call('resume', { ref: second, level: 'context' }),
    await call('list'),
    await call('search', { query: 'keys' }),
    await call('restore', { ref: step }),
  ];
  expect(replies[0]).toMatch(/The private file \.env changed[\s\S]*\+public change/);
  expect(replies[3]).toContain('The token was [hidden]');
  expect(replies.filter((reply) => SECRET.test(reply) || reply.startsWith('ERROR'))).toEqual([]);
});

test('the note for the model names the file, and quotes nothing of it', async () => {
  const { sandbox, session } = await plant(true);
  sandbox.configure({ recorder: { enabled: false } });
  installLauncher(sandbox.host);
  sandbox.ok('revert', sandbox.checkpoints('pre-tool')[1]?.id as string, '--yes');
  const payload = { hook_event_name: 'UserPromptSubmit', prompt: 'Go on', prompt_id: 'next', cwd: sandbox.project };
  const { stdout } = await sandbox.installedHook(
    { ...payload, session_id: session.id, transcript_path: session.transcript },
    { mayPrint: true },
  );
  expect(stdout).toContain('changed: .env');
  expect(stdout).not.toMatch(SECRET);
});

test('a new worktree gets only the edited one', async () => {
  const { sandbox } = await plant(false);
  const { path } = sandbox.json('worktree', 'add', 'side');
  expect(Object.keys(sandbox.files(path))).toEqual(['.gitignore', 'a.txt', 'sub/.env']);
  sandbox.git('init', '--quiet', '--bare', '../public.git');
  sandbox.ok('sync', '-C', path, join(sandbox.home, 'public.git'), '--yes');
  expect(everyObject(sandbox, join(sandbox.home, 'public.git'))).not.toMatch(/planted-(in|at|by)/);
});

test('the browser shows the content only when asked, and for one diff', async () => {
  const { sandbox } = await plant(false);
  const screen = await openScreen(sandbox, { columns: 120, rows: 60 });
  expect(screen.text).toContain('Private file. Its content is hidden.');
  expect(screen.text).not.toMatch(SECRET);
  expect(await screen.press('\r')).toContain('S show private');
  expect(screen.text).not.toMatch(SECRET);
  expect(await screen.press('S')).toContain('planted-by-command-2');
  expect(await screen.press('q\r')).toContain('Private file.');
  expect(screen.text).not.toMatch(SECRET);
});
