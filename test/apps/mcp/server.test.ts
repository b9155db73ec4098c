import { expect, test } from 'vitest';
import { connect } from '../../support/mcp.ts';
import { Sandbox } from '../../support/sandbox.ts';

test('an agent with no hooks saves, finds, reads and restores', async () => {
  const sandbox = new Sandbox();
  const { client, call } = await connect(sandbox);
  const { tools } = await client.listTools();
  expect(tools.map(({ name }) => name)).toEqual(['save', 'list', 'search', 'diff', 'blame', 'resume', 'restore']);
  expect(tools.filter(({ annotations }) => annotations?.destructiveHint).map(({ name }) => name)).toEqual(['restore']);
  sandbox.write('a', 'good\n');
  const ref = /Saved (\w+)/.exec(
    await call('save', { summary: 'Login works', context: 'Next: logout', tags: ['auth'] }),
  )?.[1];
  sandbox.write('a', 'bad\n');
  for (const found of [await call('list', { tag: 'auth' }), await call('search', { query: 'logout' })])
    expect(found).toMatch(`${ref} `);
  expect([await call('resume'), await call('resume', { level: 'summary' })]).toEqual(['Next: logout', 'Login works']);
  expect(await call('diff', { from: ref })).toContain('-good\n+bad');
  expect(await call('restore', { ref })).toMatch(/Nothing has been changed[\s\S]*restore a/);
  expect(await call('restore', { ref, path: 'a', confirm: true })).toMatch(/^ERROR[\s\S]*path/);
  sandbox.write('b', 'made since the plan');
  expect(await call('restore', { ref, confirm: true })).toMatch(/nothing was written[\s\S]*delete b/);
  const safety = /restore (\w+)\./.exec(await call('restore', { ref, confirm: true }))?.[1];
  expect(sandbox.files()).toEqual({ a: 'good\n' });
  await call('restore', { ref: safety, confirm: true });
  expect(sandbox.read('b')).toBe('made since the plan');
});

test('a fresh session with hooks resumes the work before it, and saved notes hold until the next prompt', async () => {
  const sandbox = new Sandbox();
  const { call } = await connect(sandbox);
  const first = await sandbox.session();
  await first.turn('Build the parser', () => first.write('parser.js', 'x'));
  const second = await sandbox.session();
  await second.prompt('Go on');
  expect(await call('resume')).toMatch(/^Goal: Build the parser\nFiles changed: parser\.js/);
  await call('save', { summary: 'Parsed', context: `Next: ${'the printer '.repeat(400)}at last` });
  await second.write('later.js', 'x');
  await second.reply('Saved.');
  expect(await call('resume')).toMatch(/^Next: .{700,800}\n.*"full".*\nChanged since: later\.js$/);
  expect(await call('resume', { level: 'full' })).toContain('at last');
  await second.turn('Something else');
  expect(await call('resume', { level: 'summary' })).toContain('Something else');
});

test('replies are paged and bounded', async () => {
  const sandbox = new Sandbox();
  const { call } = await connect(sandbox);
  for (let index = 0; index < 25; index++) await call('save', { summary: `Save ${index}` });
  expect(await call('list')).toMatch(/Save 24\n(.*\n){18}.*Save 5\n\n.*page 2/);
  expect(await call('list', { page: 2 })).toMatch(/^(.*\n){4}.*Save 0$/);
  sandbox.write('big', 'line\n'.repeat(3000));
  const [first, second] = [await call('diff', { from: 'HEAD' }), await call('diff', { from: 'HEAD', page: 2 })];
  expect([first.length < 12_100, first.includes('page 2'), second.includes('page 3')]).toEqual([true, true, false]);
});

test('it is bound to one project', async () => {
  const sandbox = new Sandbox();
  const id = sandbox.save();
  const other = `${sandbox.home}/other`;
  sandbox.git('init', '--quiet', other);
  const elsewhere = sandbox.save('-C', other);
  const { call } = await connect(sandbox);
  for (const args of [{ from: elsewhere }, { from: 'ws:none' }, { from: id, paths: [other] }])
    expect(await call('diff', args)).toMatch(/^ERROR/);
  expect(await (await connect(sandbox, sandbox.home)).call('save', { summary: 'x' })).toMatch(/^ERROR .*no project/);
});

test('it takes every reference that the command line takes', async () => {
  const sandbox = new Sandbox();
  sandbox.write('a', 'first\n');
  const { id, tree } = sandbox.json('save', '--pin', 'green');
  const commit = sandbox.ok('git', 'rev-parse', 'HEAD').trim();
  sandbox.write(`${sandbox.json('worktree', 'add', 'other').path}/a`, 'elsewhere\n');
  sandbox.write('a', 'second\n');
  sandbox.save();
  const { call } = await connect(sandbox);
  for (const from of [id, 'green', 'HEAD~2', `sha1:${tree}`, commit, 'green..main', 'green..@{0s-ago}'])
    expect(await call('diff', { from }), from).toContain('-first\n+second');
  expect(await call('diff', { from: 'HEAD', to: 'ws:other' })).toContain('-second\n+elsewhere');
  expect(await call('resume', { ref: 'ws:other', level: 'summary' })).not.toMatch(/^ERROR/);
  await call('restore', { ref: 'ws:other', confirm: true });
  expect(sandbox.read('a')).toBe('elsewhere\n');
});
