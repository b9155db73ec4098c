// Histories on which the journal's readers must not disagree.
import { expect, test } from 'vitest';
import { EarlierConversations, Project } from '../../src/operations/index.ts';
import { openScreen } from '../support/screen.tsx';
import { Stage, writeEach } from '../support/stage.ts';

test('leaving a branch and returning changes nothing about whose work is whose', async () => {
  const stage = new Stage();
  await writeEach(await stage.begin(), 'a', 'b');
  await writeEach(await stage.begin(), 'c');
  stage.ok('branch', 'create', 'side', stage.idOf('a'), '--yes');
  stage.ok('branch', 'switch', 'main', '--yes');
  const { text } = await openScreen(stage);
  expect(text).toMatch(/ c [\s\S]* b [\s\S]* a /);
  expect(text).not.toContain('(rewound)');
  stage.ok('restore', stage.idOf('b'), '--only-agent', '--yes');
  expect(stage.names).toEqual(['a', 'c']);
});

test('a turn with no Stop hook has its own commit in the history', async () => {
  const stage = new Stage();
  const session = await stage.begin();
  await session.prompt('Interrupted');
  await session.write('a', 'a');
  await writeEach(session, 'b');
  expect(stage.ok('git', 'log', '--format=%s', '--', 'files/a').trim()).toBe('Interrupted');
});

test('`search` and `log` find a path however many files its step changed', async () => {
  const stage = new Stage();
  const session = await stage.begin();
  const files = Object.fromEntries(Array.from({ length: 250 }, (_, index) => [`f${100 + index}.txt`, String(index)]));
  await session.turn('generate', () => session.shell('make', () => stage.writeAll(files)));
  for (const args of [['search'], ['log', '--']]) expect(stage.ok(...args, 'f349.txt')).toContain('generate');
});

test("a file's history goes on through a rename", async () => {
  const stage = new Stage();
  const session = await stage.begin();
  await session.turn('create', () => session.write('old.ts', 'one\ntwo\nthree\n'));
  await session.turn('move', () => session.shell('mv', () => stage.exec('mv', ['old.ts', 'new.ts'])));
  expect(stage.ok('log', '--follow', '--', 'new.ts')).toMatch(/move[\s\S]*create/);
  expect(stage.ok('log', '--', 'new.ts')).not.toContain('create');
});

test('comparing with now shows an ignored file that the agent edited', async () => {
  const stage = new Stage();
  stage.writeAll({ '.gitignore': '.env\n', '.env': 'KEY=old\n' });
  const session = await stage.begin();
  await session.turn('Rotate the key', () => session.write('.env', 'KEY=new\n'));
  expect(stage.ok('diff', stage.idOf('Rotate the key'), '--stat')).toContain('.env');
  stage.write('.env', 'KEY=newer\n');
  const screen = await openScreen(stage, { columns: 100 });
  expect(await screen.press('=')).toMatch(/now[\s\S]*\.env/);
});

test('with --json, a refusal has a code', () => {
  const stage = new Stage();
  stage.save();
  const { status, stdout } = stage.run('show', 'nosuch', '--json');
  expect([status, JSON.parse(stdout)]).toMatchObject([1, { error: { code: 'not-found', message: /nosuch/ } }]);
});

test("a turn keeps all its steps when a branch starts in its middle, from another session's prompt", async () => {
  const stage = new Stage();
  const [first, second] = [await stage.begin(), await stage.begin()];
  await first.prompt('Long');
  await first.write('a', 'a');
  await second.turn('Short');
  await first.write('b', 'b');
  await first.reply('Done.');
  const [long, short] = [stage.idOf('Long'), stage.idOf('Short')];
  stage.ok('branch', 'create', 'before', long, '--yes');
  stage.ok('branch', 'create', 'middle', short, '--yes');
  expect(stage.ok('show', long, '--stat')).toContain('2 files changed');
});

test("a first turn that is recorded while the agents' transcripts are read has one row", async () => {
  const stage = new Stage();
  const follower = Project.follow(stage.host);
  await (await stage.begin()).turn('First');
  const earlier = new EarlierConversations(stage.host, stage.project).rows();
  follower.showEarlier(earlier);
  const titles = follower.read().rows.flatMap(({ kind, title }) => (kind === 'turn' ? title : []));
  expect([earlier.length, titles]).toEqual([1, ['First']]);
});

test("after a rewind and its undo, a review still gives the agent's deletions to their prompt", async () => {
  const stage = new Stage();
  stage.writeAll({ gone: 'gone\n', shorter: 'a\nb\nc\n' });
  stage.commit();
  const session = await stage.begin();
  await session.turn('Trim', () =>
    session.shell('trim', () => {
      stage.remove('gone');
      stage.write('shorter', 'a\nc\n');
    }),
  );
  stage.ok('back', '--code', '--yes');
  stage.ok('undo', '--yes');
  const screen = await openScreen(stage, { columns: 140 });
  for (const key of 'vxnx') await screen.press(key);
  const plan = await screen.press('\r');
  expect(plan).toMatch(/gone change rejected[\s\S]*shorter:2 change rejected/);
  expect(plan).not.toContain('Your own edits');
});

test("a review's plan does not promise to tell the agent of a hunk that was your own", async () => {
  const stage = new Stage();
  stage.commit();
  await (await stage.begin()).turn('Nothing');
  stage.write('mine', 'mine\n');
  const plan = await (await openScreen(stage, { columns: 140 })).press('vx\r');
  expect(plan).toContain('Your own edits');
  expect(plan).not.toContain('the agent is told');
});

test('a revert of work that a rewind takes back too is not called your edit', async () => {
  const stage = new Stage();
  stage.write('a', '1\n2\n3\n4\n5\n');
  const session = await stage.begin();
  await session.turn('First', () => session.write('a', 'one\n2\n3\n4\n5\n'));
  await session.turn('Second', () => session.write('a', 'one\n2\n3\n4\nfive\n'));
  stage.ok('revert', stage.idOf('First'), '--yes');
  expect(stage.ok('back', '2', '--everything', '--dry-run')).not.toContain('Your own edits');
  expect(stage.ok('back', '--everything', '--dry-run')).toContain('Your own edits');
});
