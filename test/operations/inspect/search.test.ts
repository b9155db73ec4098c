// Search, resume levels, context thresholds, and conversations from before any recording.
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { playDemo } from '../../../src/apps/demo/demo.ts';
import { ScriptedSession } from '../../../src/apps/demo/scripted-session.ts';
import { LiveRows } from '../../../src/operations/inspect/live-rows.ts';
import { fixtureText, RECORDINGS, replay } from '../../support/fixtures.ts';
import { Sandbox } from '../../support/sandbox.ts';
import { openScreen } from '../../support/screen.tsx';

test('search ranks tags over prompts over paths over replies, in the browser too', async () => {
  const sandbox = new Sandbox();
  const session = await sandbox.session();
  sandbox.save('-m', 'Tagged', '--tag', 'cache');
  await session.turn('Add a cache');
  await session.turn('By path', () => session.write('src/cache.ts', 'x'));
  await session.turn('By reply', undefined, 'I cleared the cache.');
  await session.turn('Unrelated');
  const found = (...words: string[]) =>
    sandbox.json('search', ...words).map(({ description }: { description: string }) => description);
  expect(found('CACHE')).toEqual(['Tagged', 'Add a cache', 'By path', 'By reply']);
  expect([found('cache', 'cleared'), found('nothing(')]).toEqual([['By reply'], []]);
  const screen = await openScreen(sandbox);
  await screen.press('/cache\r');
  expect(screen.selected).toContain('Tagged');
  await screen.press('n');
  expect(screen.selected).toContain('Add a cache');
});

test('the levels are about 20 tokens, about 200, and whole, and leave out rewound work', async () => {
  const sandbox = new Sandbox();
  let session = await sandbox.session();
  const long = ' and so on'.repeat(200);
  for (const name of ['one', 'two', 'three', 'four', 'five', 'wrong'])
    await session.turn(`Do ${name}${long}`, () => session.write(`${name}.ts`, name), `Did ${name}${long}`);
  session = await sandbox.session('process', sandbox.json('back', '--yes').conversation.session);
  const [summary, context, full] = ['summary', 'context', 'full'].map(
    (level) => sandbox.json('show', 'HEAD', '--level', level).text,
  );
  expect(summary).toMatch(/^Do five.*\(5 files changed\)$/);
  expect(context).toMatch(
    /^Goal: Do one.*\nLatest requests: "Do three.*"Do five.*\nFiles changed: five\.ts, .*\nStopped at: Did five/,
  );
  expect([summary.length <= 100, context.length <= 900]).toEqual([true, true]);
  expect(full.match(/Di?[do] \w+|Write: \w+/g)).toEqual(
    ['one', 'two', 'three', 'four', 'five'].flatMap((name) => [`Do ${name}`, `Write: ${name}`, `Did ${name}`]),
  );
});

test('each context threshold takes one major checkpoint until the next compaction', async () => {
  const sandbox = new Sandbox();
  const session = await sandbox.session();
  const fill = async (percent: number) => {
    await session.prompt('Go on');
    const message = { content: [], usage: { input_tokens: 100, cache_read_input_tokens: percent * 2000 } };
    sandbox.write(
      session.transcript,
      `${sandbox.read(session.transcript)}${JSON.stringify({ type: 'assistant', uuid: `u${percent}`, message })}\n`,
    );
    await session.hook('Stop', { context_window: { context_window_size: 200_000 } });
  };
  for (const percent of [69, 71, 80, 90, 95]) await fill(percent);
  await session.compact();
  sandbox.configure({ contextThresholds: [50] });
  for (const percent of [55, 99]) await fill(percent);
  const major = sandbox.json('log').filter(({ trigger }: { trigger: string }) => /context|compact/.test(trigger));
  expect(major.map(({ description }: { description: string }) => description).reverse()).toEqual([
    'Context 71% full',
    'Context 90% full',
    'Before compaction',
    'Context 55% full',
  ]);
});

test('with no checkpoints, earlier conversations are listed, read and resumed, and no file changes', async () => {
  const sandbox = new Sandbox();
  const session = await new ScriptedSession(sandbox.home, sandbox.project, async () => {}).start();
  await session.turn('Write it', () => session.write('a', 'first\n'));
  await session.turn('Change it', () => session.edit('a', 'first', 'second'), 'Changed.');
  const droid = join(sandbox.home, '.factory/sessions', sandbox.project.replaceAll('/', '-'), 'old.jsonl');
  sandbox.write(droid, fixtureText(sandbox, 'droid/session.jsonl'));
  const screen = await openScreen(sandbox);
  expect(screen.text).toMatch(/ old +please create a\.txt +\(no code\)/);
  expect(await screen.press('/create a.txt\r')).toMatch(/you +please create a\.txt *\n droid /);
  for (const key of 'pymB=') expect(await screen.press(key)).toContain('has no code and no');
  expect(await screen.press('/Changed.\r')).toMatch(
    /Changed\.[\s\S]*no code to\s+restore[\s\S]*─ a ─.*\n − first *\n \+ second/,
  );
  expect(await screen.press('c')).toContain('Edit a');
  expect(sandbox.json('projects')).toEqual([]);
  await screen.press('r\r');
  const { command, prompt } = sandbox.json('resume');
  expect([prompt, sandbox.files()]).toEqual(['Change it', { a: 'second\n' }]);
  expect(sandbox.read(join(session.transcript, `../${command[2]}.jsonl`))).toMatch(
    /^(?![\s\S]*Change it)[\s\S]*Write it/,
  );
});

test.each(['codex', 'gemini'] as const)("%s's recorded turns can be read whole", async (agent) => {
  const sandbox = new Sandbox();
  await replay(sandbox, RECORDINGS[agent]);
  const text = sandbox.ok('show', sandbox.checkpoints('stop')[0]?.id as string, '--level', 'full');
  expect(text).toMatch(
    /^## You\n\nplease create a\.txt\n\n## \w+\n\nWorking on it\.\n\n- (apply_patch|write_file): a\.txt\n\n## \w+\n\nDone: create a\.txt\n$/,
  );
});

test('after a rewind into a turn, the levels tell only of what is left of it', async () => {
  const sandbox = new Sandbox();
  const session = await sandbox.session();
  await session.turn('Both', () => session.write('kept', 'x').then(() => session.write('dropped', 'x')), 'All done.');
  sandbox.ok('restore', sandbox.checkpoints('pre-tool')[1]?.id as string, '--yes');
  for (const level of ['context', 'full'])
    expect(sandbox.ok('show', 'HEAD', '--level', level)).toMatch(/^(?![\s\S]*(dropped|All done))[\s\S]*kept/);
});

test('diff shows an ignored file that the agent edited after the first checkpoint', async () => {
  const sandbox = new Sandbox();
  sandbox.writeAll({ '.gitignore': '.env\n', '.env': 'K=0\n' });
  const first = sandbox.save();
  const session = await sandbox.session();
  await session.turn('Edit', () => session.write('.env', 'K=2\n'));
  expect(sandbox.ok('diff', first)).toContain('-K=0\n+K=2');
});

test('rows that grow one checkpoint at a time equal those built at once', async () => {
  const sandbox = new Sandbox();
  await playDemo(sandbox.host);
  const all = sandbox.checkpoints();
  const growing = new LiveRows();
  for (const index of all.keys()) {
    const known = all.slice(0, index + 1);
    expect(growing.of(sandbox.store, known)).toEqual(new LiveRows().of(sandbox.store, known));
  }
  expect(growing.of(sandbox.store, all).filter(({ rewound }) => rewound)).not.toHaveLength(0);
});
