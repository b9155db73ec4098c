import fs from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { until } from '../support/sandbox.ts';
import { ClaudeBench } from './claude-bench.ts';

const TURN_ONE = ['[one]', 'call Write', 'result Write', 'finished one'];
const TURN_TWO = ['[two]', 'call Bash', 'result Bash', 'call Write', 'result Write', 'finished two'];
const TURN_THREE = ['[three]', 'call Write', 'result Write', 'finished three'];

async function threeTurns(bench: ClaudeBench) {
  const states = [bench.sandbox.state()];
  await bench.turn('one', [bench.write('a.txt', 'one\n')]);
  states.push(bench.sandbox.state());
  await bench.turn('two', [bench.bash('rm old.txt')], [bench.write('b.txt', 'two\n')]);
  states.push(bench.sandbox.state());
  await bench.turn('three', [bench.write('c.txt', 'three\n')]);
  return [...states, bench.sandbox.state()];
}

test('keys in the browser rewind three turns to the second, and take that back', async () => {
  const bench = await ClaudeBench.withoutMod();
  const flags = [
    '--effort',
    'low',
    '--disallowedTools',
    'WebFetch',
    'WebSearch',
    '--append-system-prompt',
    "it's $(two) words;",
  ];
  await bench.launchFromShell(...flags);
  const browser = await bench.openBrowser();
  const states = await threeTurns(bench);
  expect(states[2]).not.toHaveProperty(['old.txt']);

  await browser.hasSelected('[three]');
  await browser.sees('claude idle · context 0%');
  await browser.press('j', 'j').hasSelected('[two]');
  await browser.sees('finished two', 'old.txt');
  await browser.press('r').sees('restore old.txt', 'delete c.txt', 'Drops 2 turns, and restarts claude in pane 0');
  const { pid } = bench;
  const confirmed = Date.now();
  browser.press('Enter');
  await bench.ready(pid);
  await until(() => bench.draft === '[two]', 'the undone prompt');
  process.stdout.write(`From confirming to Claude Code taking input: ${Date.now() - confirmed} ms\n`);

  await browser.sees('claude is running again in pane 0', '[two] (rewound)');
  expect(bench.sandbox.state()).toEqual(states[1]);
  const settings = ['--permission-mode', 'default', '--model', bench.model.last.model, ...flags.slice(0, 2)];
  expect(bench.commandLine.slice(0, -2)).toEqual(['claude', ...flags.slice(2), ...settings, '--resume']);
  expect(await bench.remembered()).toEqual(TURN_ONE);
  expect(bench.model.last.tools?.map(({ name }) => name)).not.toContain('WebFetch');
  // Locks and temporary files come and go while the recorder runs, so a reading may have to start again.
  const stored = await until(() => bench.sandbox.state(bench.sandbox.store.folder), 'the store to be read');
  expect(JSON.stringify(stored)).not.toContain(bench.secrets.ANTHROPIC_API_KEY);

  const second = bench.pid;
  await browser.press('u').sees('Undo the last rewind', 'leaving 1 turn behind');
  browser.press('Enter');
  await bench.ready(second);
  expect(bench.sandbox.state()).toEqual(states[3]);
  expect(await bench.remembered()).toEqual([...TURN_ONE, ...TURN_TWO, ...TURN_THREE]);
});

test('a rewind into the middle of a turn keeps the calls before it, also among parallel ones', async () => {
  const bench = await ClaudeBench.create();
  await bench.launchFromShell();
  await bench.turn(
    'one',
    [bench.bash('echo made > made.txt')],
    ['x', 'y', 'z'].map((name) => bench.write(`${name}.txt`, name)),
  );
  const [, , , third] = bench.checkpoints('pre-tool');
  await bench.rewind('restore', third?.id as string);
  expect(['made.txt', 'x.txt', 'y.txt', 'z.txt'].map((path) => bench.sandbox.read(path))).toEqual([
    'made\n',
    'x',
    'y',
    null,
  ]);
  expect(await bench.remembered()).toEqual([
    '[one]',
    'call Bash',
    'result Bash',
    'call Write',
    'call Write',
    'result Write',
    'result Write',
  ]);
  expect(JSON.stringify(bench.model.last.messages)).not.toMatch(/z\.txt|interrupted/);

  await bench.rewind('restore', bench.checkpoints('pre-tool')[0]?.id as string);
  expect(bench.sandbox.read('made.txt')).toBeNull();
  expect(await bench.remembered()).toEqual(['[one]']);
});

test("the first prompt gives a fresh session, when the agent is its pane's own command", async () => {
  const bench = await ClaudeBench.withoutMod();
  const before = bench.sandbox.state();
  bench.model.script('one', [bench.write('a.txt', 'one\n')]);
  await bench.launchAsPane('--effort', 'low', '[one]');
  await until(() => bench.checkpoints('stop').length === 1, 'the first turn');
  await bench.rewind('back');
  expect(bench.sandbox.state()).toEqual(before);
  await until(() => bench.draft === '[one]', 'the undone prompt');
  expect(bench.commandLine).not.toContain('[one]');
  expect(bench.tmux.run('show-options', '-p', '-t', bench.pane.id)).toBe('');

  await bench.rewind('undo');
  await bench.rewind('redo');
  expect(await bench.remembered()).toEqual([]);
});

test('--in-place cuts the transcript itself, and undo puts it back', async () => {
  const bench = await ClaudeBench.create();
  await bench.launchFromShell();
  const states = await threeTurns(bench);
  const session = bench.checkpoints('prompt')[0]?.anchor?.session;
  const { conversation } = await bench.rewind('back', '2', '--in-place');
  expect(conversation).toMatchObject({ session, resumed: true });
  expect(fs.readFileSync(conversation.transcript, 'utf8')).not.toContain('finished two');
  expect(await bench.remembered()).toEqual(TURN_ONE);

  await bench.rewind('undo');
  expect(bench.sandbox.state()).toEqual(states[3]);
  expect(await bench.remembered()).toEqual([...TURN_ONE, ...TURN_TWO, ...TURN_THREE]);
});

test('branch, try A, switch back, try B, compare, merge, undo', async () => {
  const bench = await ClaudeBench.create();
  const { sandbox } = bench;
  const turnOf = (name: string) => [`[${name}]`, 'call Write', 'result Write', `finished ${name}`];
  const tryWay = async (name: string, remembered: string[]) => {
    await bench.turn(name, [bench.write(`${name}.txt`, name)]);
    expect(bench.model.history()).toEqual([...remembered.flatMap(turnOf), ...turnOf(name).slice(0, -1)]);
    expect(Object.keys(sandbox.files()).sort()).toEqual(
      [...remembered, name, 'keep', 'old'].map((one) => `${one}.txt`).sort(),
    );
  };
  await bench.launchFromShell();
  await tryWay('one', []);
  await bench.rewind('branch', 'create', 'a');
  await tryWay('a', ['one']);
  await bench.rewind('branch', 'switch', 'main');
  await tryWay('b', ['one']);
  await bench.rewind('branch', 'switch', 'a');
  await tryWay('a2', ['one', 'a']);
  await bench.rewind('branch', 'switch', 'main');
  expect(sandbox.ok('diff', 'main', 'a', '--stat')).toMatch(/added +a\.txt[\s\S]*deleted +b\.txt/);

  const [before, requests] = [sandbox.state(), bench.model.requests.length];
  await bench.rewind('branch', 'merge', 'a');
  await bench.pane.sees('I have merged the work of "a"', 'It concluded: "finished a2"');
  expect([sandbox.read('a2.txt'), sandbox.read('b.txt'), bench.model.requests.length]).toEqual(['a2', 'b', requests]);
  sandbox.ok('undo', '--yes');
  expect(sandbox.state()).toEqual(before);
  bench.pane.press('C-c');
  await bench.pane.seesNo('I have merged');
  await tryWay('b2', ['one', 'b']);
});

test('rewinding twice follows the chain of sessions', async () => {
  const bench = await ClaudeBench.create();
  await bench.launchFromShell();
  const states = await threeTurns(bench);
  await bench.rewind('back');
  await bench.turn('four', [bench.write('d.txt', 'four\n')]);
  expect(bench.model.history()).toEqual([...TURN_ONE, ...TURN_TWO, '[four]', 'call Write', 'result Write']);
  await bench.rewind('back', '2');
  expect(bench.sandbox.state()).toEqual(states[1]);
  expect(await bench.remembered()).toEqual(TURN_ONE);
});

const WAYS = [
  ['moved', ClaudeBench.create],
  ['restarted', ClaudeBench.withoutMod],
] as const;

test.each(WAYS)(
  'one confirmation is enough while it keeps writing, and nothing lands once it is %s',
  async (way, create) => {
    const bench = await create();
    await bench.launchFromShell();
    const browser = await bench.openBrowser();
    await bench.turn('one', [bench.write('a.txt', 'one\n')]);
    const before = bench.sandbox.state();
    bench.model.script('loop', [
      bench.bash('for i in $(seq 300); do echo $i >> keep.txt; echo $i > n$i.txt; sleep 0.2; done'),
    ]);
    await bench.send('[loop]');
    await until(() => bench.sandbox.read('n2.txt'), 'the loop to start');
    await browser.sees('claude running Bash');
    await browser.hasSelected('Bash  for i in');
    await browser.sees('r rewind the turn');
    await browser.press('r').sees('stops claude in mid-turn');
    await sleep(700);
    const { pid } = bench;
    browser.press('Enter');
    await browser.sees(way === 'moved' ? 'claude is on that session' : 'claude is running again');
    await bench.ready(way === 'moved' ? undefined : pid);
    await sleep(1000);
    expect(bench.sandbox.state()).toEqual(before);
    expect(await bench.remembered()).toEqual(TURN_ONE);
  },
);

test('a restart with a permission dialog open does not run the tool', async () => {
  const bench = await ClaudeBench.withoutMod(['Write']);
  await bench.launchFromShell();
  await bench.turn('one', [bench.write('a.txt', 'one\n')]);
  const outside = `${bench.sandbox.home}/approved`;
  bench.model.script('ask', [bench.bash(`touch ${outside}`)]);
  await bench.send('[ask]');
  await bench.pane.sees('Do you want to proceed?');
  await bench.rewind('back');
  expect(await bench.remembered()).toEqual(TURN_ONE);
  expect(fs.existsSync(outside)).toBe(false);
});

test.each(WAYS)("a rewind outlives the model's command that began it, when the agent is %s", async (way, create) => {
  const bench = await create();
  await bench.launchFromShell();
  await bench.turn('one', [bench.write('a.txt', 'one\n')]);
  const before = bench.sandbox.state();
  const { pid } = bench;
  bench.model.script('self', [bench.write('b.txt', 'two\n')], [bench.bash('rewind-tui back --yes')]);
  await bench.send('[self]');
  await bench.pane.sees('Rewound to before "[self]"');
  expect(bench.pid === pid).toBe(way === 'moved');
  expect(bench.sandbox.state()).toEqual(before);
  expect(await bench.remembered()).toEqual(TURN_ONE);
});

test('code only leaves an idle agent running, with its whole conversation', async () => {
  const bench = await ClaudeBench.create();
  await bench.launchFromShell();
  const before = bench.sandbox.state();
  await bench.turn('one', [bench.write('a.txt', 'one\n')]);
  const { pid } = bench;
  bench.sandbox.ok('back', '--code', '--yes');
  expect(bench.sandbox.state()).toEqual(before);
  expect(bench.pid).toBe(pid);
  expect(await bench.remembered()).toEqual(TURN_ONE);
});

test('turns from before and after a compaction can both be resumed', async () => {
  const bench = await ClaudeBench.create();
  await bench.launchFromShell();
  await bench.turn('one', [bench.write('a.txt', 'one\n')]);
  await bench.turn('two');
  await bench.send('/compact');
  await bench.pane.sees('Compacted');
  await bench.turn('three');
  await bench.turn('four');
  await bench.rewind('back');
  const afterCompaction = await bench.remembered();
  expect(afterCompaction.slice(-2)).toEqual(['[three]', 'finished three']);
  expect(afterCompaction).not.toContain('[one]');
  await bench.rewind('back', '3');
  expect(await bench.remembered()).toEqual(TURN_ONE);
});

test('without tmux nothing is signalled, and `resume` starts the rewound conversation', async () => {
  const bench = await ClaudeBench.withoutMod();
  const { sandbox } = bench;
  // The pane is only a terminal here: neither the agent nor its hooks can tell that it is tmux.
  const secrets = Object.entries(bench.secrets).map((pair) => pair.join('='));
  bench.pane = await bench.tmux.shell(160, 50, [
    'env',
    '-u',
    'TMUX',
    '-u',
    'TMUX_PANE',
    'PS1=$ ',
    ...secrets,
    'bash',
    '--norc',
    '--noprofile',
  ]);
  bench.pane.enter('claude --effort low');
  await bench.ready();
  const states = await threeTurns(bench);
  const { pid } = bench;
  expect(sandbox.json('status').sessions).toMatchObject([
    { resumable: false, reason: expect.stringContaining('not running in tmux') },
  ]);
  expect(sandbox.run('back', '--in-place', '--yes')).toMatchObject({
    status: 1,
    stderr: expect.stringContaining('Quit claude'),
  });

  expect(sandbox.json('back', '2', '--yes').conversation.resumed).toBe(false);
  expect(sandbox.state()).toEqual(states[1]);
  expect(bench.pid).toBe(pid);
  expect(sandbox.ok('status')).toMatch(/Type `\/resume [\w-]{36}` in claude, or quit it and run `rewind-tui resume`/);
  await bench.turn('stray');
  expect(sandbox.ok('status')).toContain('got a prompt in the session that was left behind');

  await bench.send('/exit');
  await until(() => bench.pane.format('#{pane_current_command}') === 'bash', 'the agent to quit');
  bench.pane.enter('clear; rewind-tui resume');
  await bench.ready(pid);
  await until(() => bench.draft === '[two]', 'the undone prompt');
  expect(bench.commandLine.join(' ')).toMatch(/^claude --permission-mode default --model \S+ --effort low --resume /);
  expect(sandbox.json('status').problems).toEqual([]);
  expect(await bench.remembered()).toEqual(TURN_ONE);
});
