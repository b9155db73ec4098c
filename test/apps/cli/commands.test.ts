import fs from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { COMMAND_GROUPS } from '../../../src/apps/cli/commands/index.ts';
import { Sandbox } from '../../support/sandbox.ts';

async function history() {
  const sandbox = new Sandbox();
  sandbox.write('src/a.ts', 'one\n');
  sandbox.skew = -3_600_000;
  const session = await sandbox.session();
  await session.turn('Change a', () => session.edit('src/a.ts', 'one', 'two'), 'Changed it.');
  sandbox.skew = 0;
  await session.turn('Add b', () => session.write('b.ts', 'b\n'));
  const saved = sandbox.json('save', '-m', 'All green', '--tag', 'ci', '--pin', 'green');
  const log = (...args: string[]) =>
    sandbox.json('log', ...args).map(({ description }: { description: string }) => description);
  return { sandbox, session, saved, log };
}

test('every command has help with an example, and the top-level help leads with the daily ones', () => {
  const sandbox = new Sandbox();
  for (const { usage } of Object.values(COMMAND_GROUPS).flat()) {
    const [name = ''] = usage.split(' ');
    expect(sandbox.ok(name, '--help')).toMatch(new RegExp(`-C <dir>[^]*Examples?:\\n  rewind-tui ${name}`));
  }
  const listed = sandbox.ok('--help').match(/(?<=^ {2})[a-z]+(?= )/gm);
  expect(listed?.join(' ')).toBe('init split back undo restore review log diff blame status');
});

test('someone who has only read the help gets no files', () => {
  const sandbox = new Sandbox().withOwnCache();
  sandbox.ok('--help');
  sandbox.ok('log', '--help');
  expect(fs.readdirSync(sandbox.home)).toEqual(['project']);
});

test.each([
  ['nonsense'],
  ['log', '--nonsense'],
  ['log', '-n', 'x'],
  ['log', '--since', 'whenever'],
  ['restore'],
  ['back', '0'],
  ['back', '--code', '--conversation'],
  ['config', 'set', 'tier'],
  ['init', '--agent', 'x'],
])('wrong usage exits 2: %s %s %s', (...args) => {
  expect(new Sandbox().run(...args)).toMatchObject({
    status: 2,
    stdout: '',
    stderr: expect.stringMatching(/^rewind-tui: .*\n./),
  });
});

test('log lists, limits and filters', async () => {
  const { sandbox, session, saved, log } = await history();
  expect(saved).toEqual({
    id: expect.stringMatching(/^[0-9A-Z]{26}$/),
    parent: sandbox.checkpoints('stop')[1]?.id,
    tree: expect.stringMatching(/^[0-9a-f]{40}$/),
    time: expect.any(String),
    major: true,
    description: 'All green',
    trigger: 'manual',
    agent: 'claude',
    session: session.id,
    prompt: null,
    tool: null,
    risky: false,
    branch: 'main',
    origin: null,
    worktree: sandbox.project,
    pins: ['green'],
    tags: ['ci'],
    skipped: [],
  });
  expect(log()).toEqual(['All green', 'Add b', 'Change a', 'Session started']);
  expect(log('--all')).toHaveLength(10);
  expect(log('-n', '1')).toEqual(['All green']);
  expect(log('--since', '30m')).toEqual(['All green', 'Add b']);
  expect(log('--tag', 'ci')).toEqual(['All green']);
  expect(log('--tree', saved.tree.slice(0, 8))).toEqual(['All green']);
  expect(log('--session', session.id.slice(0, 6))).toHaveLength(4);
  expect(log('-C', 'src', '--', 'a.ts')).toEqual(['Change a']);
  expect(sandbox.ok()).toBe(sandbox.ok('list'));
  sandbox.git('add', '-A');
  expect(sandbox.git('write-tree').trim()).toBe(saved.tree);
});

test('every kind of reference', async () => {
  const { sandbox, saved } = await history();
  const named = (reference: string) => sandbox.json('show', reference).description;
  for (const reference of [
    saved.id,
    saved.id.slice(-5).toLowerCase(),
    saved.id.slice(0, 16),
    'green',
    'HEAD',
    'main',
    `sha1:${saved.tree}`,
  ])
    expect(named(reference)).toBe('All green');
  expect([named('HEAD~2'), named('HEAD^^'), named('@{5m-ago}')]).toEqual(['Change a', 'Change a', 'Turn ended']);
  expect(sandbox.ok('diff', 'HEAD~2..HEAD~1')).toBe(sandbox.ok('diff', 'HEAD~2', 'HEAD~1'));
  const refusals = {
    [saved.id.slice(0, 4)]: 'ambiguous',
    ZZZZZZ: 'names no checkpoint',
    ab: '4 characters',
    'HEAD~9': 'past the end',
    '@{9d-ago}': 'as old as',
    '@{soon}': 'not a time',
  };
  for (const [reference, cause] of Object.entries(refusals))
    expect(sandbox.refusal('restore', reference, '--yes')).toContain(cause);
});

test('show gives the prompt, the reply and what they went on to change', async () => {
  const { sandbox } = await history();
  expect(sandbox.ok('show', 'HEAD~2')).toMatch(/you +Change a\nclaude +Changed it\.[\s\S]*-one\n\+two/);
});

test('a piped diff is a patch that git apply takes', () => {
  const sandbox = new Sandbox();
  sandbox.writeAll({ text: 'a\n', 'old name': 'same\n'.repeat(9), binary: Buffer.from([0, 1]), run: 'x' });
  const first = sandbox.save();
  sandbox.remove('old name');
  sandbox.writeAll({ text: 'b', 名前: 'same\n'.repeat(9), binary: Buffer.from([0, 2, 255]) });
  fs.chmodSync(sandbox.path('run'), 0o755);
  const [after, patch] = [sandbox.state(), sandbox.ok('diff', first)];
  expect(sandbox.ok('diff', first, '--stat', '--', 'text')).toMatch(/^ +modified text +\+1 -1\n +1 file changed/);
  sandbox.ok('restore', first, '--yes');
  expect(sandbox.exec('git', ['apply'], { input: patch }).stderr).toBe('');
  expect(sandbox.state()).toEqual(after);
});

describe('rewinding', () => {
  test('without --yes or a terminal, and with --dry-run, nothing changes', async () => {
    const { sandbox } = await history();
    const before = [sandbox.state(), sandbox.checkpoints()];
    expect(sandbox.refusal('back')).toContain('--yes');
    expect(sandbox.json('back', '--dry-run')).toMatchObject({ safety: null, deleted: ['b.ts'] });
    expect(sandbox.refusal('back', '--yes', '--', 'typo')).toContain('neither in that checkpoint nor');
    expect(sandbox.refusal('back', '--yes', '--', '..')).toContain('outside the project');
    expect(sandbox.refusal('back', '9', '--yes')).toContain('only 2 prompts');
    expect(sandbox.refusal('undo', '--yes')).toContain('rewind-tui back');
    expect([sandbox.state(), sandbox.checkpoints()]).toEqual(before);
  });

  test('when the agent was not restarted and went on, `back` counts the turns that it still has', async () => {
    const { sandbox, session } = await history();
    sandbox.ok('back', '--yes');
    await session.turn('Stray');
    for (const prompt of ['Stray', 'Add b', 'Change a'])
      expect(sandbox.ok('back', '--yes')).toMatch(new RegExp(`before "${prompt}"[^]*Drops 1 turn`));
  });

  test('a path that the checkpoint ignored is said to be left alone', () => {
    const sandbox = new Sandbox();
    sandbox.write('.gitignore', '.env\n');
    sandbox.save();
    expect(sandbox.ok('restore', 'HEAD', '--yes', '--', '.env')).toMatch(/leave +\.env +ignored/);
  });

  test('each half alone, and undo and redo through both', async () => {
    const { sandbox, session } = await history();
    const { conversation, deleted } = sandbox.json('back', '--conversation', '--yes');
    expect([deleted, conversation.resumeCommand]).toEqual([[], `claude --resume ${conversation.session}`]);
    expect(sandbox.json('resume').command).toEqual(['claude', '--resume', conversation.session, '--prefill=Add b']);
    expect(sandbox.json('back', '--code', '--yes')).toMatchObject({
      written: ['src/a.ts'],
      deleted: ['b.ts'],
      conversation: null,
    });
    expect(sandbox.json('undo', '--yes')).toMatchObject({ written: ['b.ts', 'src/a.ts'], conversation: null });
    expect(sandbox.json('undo', '--yes').conversation.session).toBe(session.id);
    expect(sandbox.json('redo', '--yes').conversation.session).toBe(conversation.session);
    sandbox.ok('redo', '--yes');
    expect(sandbox.files()).toEqual({ 'src/a.ts': 'one\n' });
    expect(sandbox.refusal('redo', '--yes')).toContain('nothing to redo');
  });
});

test('pins', async () => {
  const { sandbox } = await history();
  expect(sandbox.refusal('pin', 'HEAD~1', 'green')).toContain('already on');
  expect(sandbox.refusal('pin', 'HEAD', 'HEAD~1')).toContain('cannot name a pin');
  sandbox.ok('unpin', 'green');
  expect(sandbox.refusal('unpin', 'green')).toContain('no pin');
  expect(sandbox.json('pin', 'HEAD~1', 'green')).toMatchObject({ description: 'Add b', pins: ['green'] });
});

describe('config', () => {
  const userFile = ({ home }: Sandbox) => join(home, '.config/rewind-tui/config.json');

  test('layers in order, and `set` keeps comments', () => {
    const sandbox = new Sandbox();
    sandbox.write(userFile(sandbox), '\ufeff{\r\n  // mine\r\n  "tier": "minimal",\r\n}');
    sandbox.ok('config', 'set', 'limits.fileMegabytes', '5');
    expect(sandbox.read(userFile(sandbox))).toContain('// mine\r\n');
    expect(sandbox.json('config', 'list')).toMatchObject({ tier: 'minimal', 'limits.fileMegabytes': 5 });
    sandbox.write('.rewind.json', '{ "teir": "minimal" }');
    sandbox.ok('config', 'unset', 'teir', '--scope', 'project');
    expect(sandbox.read('.rewind.json')).not.toContain('teir');
    sandbox.ok('config', 'unset', 'limits.fileMegabytes');
    expect(sandbox.ok('config', 'get', 'limits.fileMegabytes')).toBe('256\n');
    sandbox.write('.rewind.json', '{ "tier": "aggressive", "retention": { "days": 0 } }');
    expect(sandbox.json('config', 'list')).toMatchObject({ tier: 'aggressive', 'retention.days': 30 });
    sandbox.env.CHECKPOINT_TIER = 'balanced';
    expect(sandbox.ok('config', 'get', 'tier')).toBe('balanced\n');
  });

  test('a wrong key or value is named', () => {
    const sandbox = new Sandbox();
    expect(sandbox.refusal('config', 'set', 'theme', 'dark')).toContain('Did you mean "browser.theme"');
    expect(sandbox.refusal('config', 'set', 'browser.theme', 'drak')).toContain('no theme');
    expect(sandbox.refusal('config', 'set', 'browser.keys', '{"rewnd":"z"}')).toContain('no command');
    expect(sandbox.refusal('config', 'set', 'retention.days', 'many')).toContain('must be a number');
    sandbox.write(userFile(sandbox), '{\n"riskyPatterns": [\n"("]}');
    expect(sandbox.refusal('save')).toContain('line 3: "riskyPatterns.0" must be a valid regular expression');
  });
});
