// Once the agent has quit, HEAD is the session's end. People still mean its last turn.
import { expect, test } from 'vitest';
import { projectWith } from '../support/shell.ts';
import { quit } from '../support/stage.ts';

async function afterExit(beforeExit = (_: ReturnType<typeof projectWith>) => {}) {
  const sandbox = projectWith({});
  const session = await sandbox.session();
  await session.turn('First', () => session.write('one', '1\n'));
  await session.turn('Second', () => session.write('two', '2\n'));
  beforeExit(sandbox);
  await quit(session);
  expect(sandbox.checkpoints().at(-1)?.trigger).toBe('session-end');
  return sandbox;
}

test('HEAD names the last turn for show, export, stage and revert', async () => {
  const sandbox = await afterExit();
  expect(sandbox.ok('show', 'HEAD')).toContain('+2');
  expect(sandbox.ok('export', 'HEAD').match(/First|Second/g)).toContain('Second');
  sandbox.ok('stage', 'HEAD');
  expect(sandbox.git('diff', '--cached', '--name-only')).toBe('two\n');
  sandbox.ok('revert', 'HEAD', '--yes');
  expect([sandbox.read('one'), sandbox.read('two')]).toEqual(['1\n', null]);
});

test('it names the edits that were made since that turn, if there are any', async () => {
  const sandbox = await afterExit((own) => own.write('mine', 'by hand\n'));
  expect(sandbox.json('show', 'HEAD').changes.map(({ path }) => path)).toEqual(['mine']);
});

test.each([
  [[], ['First', 'Second']],
  [['back', '--yes'], ['First']],
])('a new worktree gets a fork of the conversation, after %j', async (command, prompts) => {
  const sandbox = await afterExit();
  if (command.length > 0) sandbox.ok(...command);
  const { path } = sandbox.json('worktree', 'add', 'other');
  const started = sandbox.exec('rewind-tui', ['resume', '--dry-run'], { cwd: path });
  const [, id] = /--resume (\S+)/.exec(started.stdout) ?? [];
  const fork = sandbox.exec('sh', ['-c', `cat ~/.claude/projects/*/${id}.jsonl`]).stdout;
  expect([...new Set(fork.match(/(?<="content":")(First|Second)/g))]).toEqual(prompts);
});
