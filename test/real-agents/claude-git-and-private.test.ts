// The real Claude Code with MCP, with history from before `init`, on a second machine, and at length.
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { effort, PATIENCE, seededRandom } from '../support/effort.ts';
import { ClaudeBench } from './claude-bench.ts';

const turnOf = (name: string) => [`[${name}]`, 'call Write', 'result Write', `finished ${name}`];

test('it calls the MCP tools', async () => {
  const bench = await ClaudeBench.create(['Write', 'mcp__rewind']);
  const { sandbox } = bench;
  expect(sandbox.exec('claude', ['mcp', 'add', '--scope', 'user', 'rewind', '--', 'rewind-tui', 'mcp']).status).toBe(0);
  await bench.launchFromShell();
  await bench.turn('warm');
  const call = (tool: string, input: object) => [[`mcp__rewind__${tool}`, input] as const];
  await bench.turn(
    'save',
    call('save', { summary: 'Before the experiment', context: 'Next: try it', tags: ['safe'] }),
    [bench.write('a.txt', 'experiment\n')],
  );
  const ref = sandbox.checkpoints('manual').at(-1)?.id;
  const { pid } = bench;
  await bench.turn(
    'use',
    call('list', {}),
    call('search', { query: 'safe' }),
    call('diff', { from: ref }),
    call('resume', { ref }),
    call('restore', { ref }),
    call('restore', { ref, confirm: true }),
  );
  expect(JSON.stringify(bench.model.last.messages)).toMatch(
    /#safe.*#safe.*\+experiment.*Next: try it.*Nothing has been changed.*Deleted 1 file/,
  );
  expect([sandbox.read('a.txt'), bench.pid]).toEqual([null, pid]);
});

test('a conversation begun in one home is resumed in another, under its paths', async () => {
  const [first, second] = [await ClaudeBench.create(), await ClaudeBench.create()];
  const remote = join(first.sandbox.folder, 'remote.git');
  first.sandbox.git('init', '-q', '--bare', remote);
  await first.launchFromShell();
  for (const name of ['one', 'two']) await first.turn(name, [first.write(`${name}.txt`, name)]);
  const { origin } = first.sandbox.json('sync', remote, '--with-conversation', '--yes');
  second.sandbox.ok('sync', remote);
  await second.launchFromShell();
  await second.turn('local');
  await second.rewind('restore', `${origin}/main`);
  expect(second.sandbox.files()).toEqual(first.sandbox.files());
  expect(await second.remembered()).toEqual([...turnOf('one'), ...turnOf('two')]);
  const shown = JSON.stringify(second.model.last.messages);
  expect([shown.includes(second.sandbox.path('one.txt')), shown.includes(first.sandbox.project)]).toEqual([
    true,
    false,
  ]);
  await second.rewind('undo');
  expect(await second.remembered()).toEqual(['[local]', 'finished local']);
});

test('a worktree resumes a fork of the conversation in its own folder, without its thinking', async () => {
  const bench = await ClaudeBench.create();
  const { sandbox } = bench;
  bench.model.thinks = true;
  await bench.launchFromShell();
  await bench.turn('one', [bench.write('one.txt', 'one')]);
  expect(JSON.stringify(bench.model.last.messages)).toContain('Let me see.');
  const { path, conversation } = sandbox.json('worktree', 'add', 'other');
  await sandbox.start('claude', ['--resume', conversation.session, '-p', '[there]'], { cwd: path, env: bench.secrets })
    .done;
  expect(bench.model.history()).toEqual([...turnOf('one'), '[there]']);
  expect(JSON.stringify(bench.model.last.messages)).toContain(join(path, 'one.txt'));
  const answers = bench.model.last.messages.filter(({ role }) => role === 'assistant');
  expect(answers.map(({ content }) => content)).toMatchObject([[{ type: 'tool_use' }], [{ text: 'finished one' }]]);
  expect([sandbox.ok('log', '-C', path).includes('[there]'), sandbox.ok('log').includes('[there]')]).toEqual([
    true,
    false,
  ]);
});

test('rewound again and again at random points, it resumes with the right history', { timeout: PATIENCE }, async () => {
  const bench = await ClaudeBench.create();
  const random = seededRandom();
  const points: { id: string; history: string[]; files: object }[] = [];
  let history: string[] = [];
  await bench.launchFromShell();
  for (let round = 0; round < effort(3, 50); round++) {
    for (const name of [`a${round}`, `b${round}`]) {
      const [before, seen] = [bench.sandbox.state(), bench.sandbox.checkpoints().length];
      await bench.turn(name, [bench.write(`${name}.txt`, name)]);
      const whole = [...history, ...turnOf(name)];
      expect(bench.model.history()).toEqual(whole.slice(0, -1));
      for (const [index, trigger] of ['prompt', 'pre-tool', 'post-tool', 'stop'].entries()) {
        const id = bench.sandbox
          .checkpoints()
          .slice(seen)
          .find((one) => one.trigger === trigger)?.id as string;
        points.push({
          id,
          history: whole.slice(0, history.length + ([0, 1, 3, 4][index] as number)),
          files: index < 2 ? before : bench.sandbox.state(),
        });
      }
      history = whole;
    }
    // Any point of any attempt so far, but the present one.
    const point = points[Math.floor(random() * (points.length - 1))] as (typeof points)[number];
    await bench.rewind('restore', point.id);
    expect(bench.sandbox.state()).toEqual(point.files);
    history = point.history;
  }
  expect(await bench.remembered()).toEqual(history);
});
