// Commands typed into the real Claude Code with `!`, in tmux.
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { until } from '../support/sandbox.ts';
import { ClaudeBench } from './claude-bench.ts';
import { newTextIn } from './mock-model.ts';

async function typeCommand({ pane }: ClaudeBench, command: string): Promise<void> {
  await sleep(300).then(() => pane.press('C-e', 'C-u'));
  for (const text of ['!', command]) await sleep(300).then(() => pane.type(text));
  await sleep(300).then(() => pane.press('Enter'));
}

/** The model answers a command's output, which ends like a turn. */
async function runCommand(bench: ClaudeBench, command: string): Promise<string> {
  const [ended, asked] = [bench.checkpoints('stop').length, bench.model.requests.length];
  await typeCommand(bench, command);
  await until(
    () => bench.checkpoints('stop').length > ended,
    () => `the command to end:\n${bench.pane.screen()}`,
  );
  return bench.model.requests.slice(asked).flatMap(newTextIn).join('\n');
}

async function restartBy(bench: ClaudeBench, command: string): Promise<void> {
  const { pid } = bench;
  await typeCommand(bench, command);
  await bench.ready(pid);
}

async function afterTwoTurns(create = ClaudeBench.create): Promise<ClaudeBench> {
  const bench = await create();
  await bench.launchFromShell();
  for (const name of ['one', 'two']) await bench.turn(name, [bench.write(`${name}.txt`, name)]);
  return bench;
}

test('`back` and `undo` need no --yes, and say what they did once the agent is back', async () => {
  const bench = await afterTwoTurns(ClaudeBench.withoutMod);
  const { sandbox, pane, model } = bench;
  await restartBy(bench, 'rewind-tui back');
  await pane.sees('deleted 1 file', '`rewind-tui undo` takes it back');
  expect([sandbox.read('two.txt'), bench.draft]).toEqual([null, '[two]']);

  await restartBy(bench, 'rewind-tui undo');
  await pane.sees('wrote 1 file', '`rewind-tui redo` repeats it');
  expect([sandbox.read('two.txt'), (await bench.remembered()).at(-1)]).toEqual(['two', 'finished two']);
  expect(JSON.stringify(model.last.messages)).not.toContain('repeats it');
});

test('with the mod, they move it as they end, and the model is not asked to answer them', async () => {
  const bench = await afterTwoTurns();
  const { sandbox, pane, model, pid } = bench;
  const asked = model.requests.length;
  await typeCommand(bench, 'rewind-tui back');
  await pane.sees('Rewound to before "[two]". rewind-tui deleted 1 file');
  await until(() => bench.draft === '[two]', 'the undone prompt');
  await typeCommand(bench, 'rewind-tui undo');
  await pane.sees('rewind-tui wrote 1 file');
  expect([sandbox.read('two.txt'), bench.pid, model.requests.length]).toEqual(['two', pid, asked]);
  expect((await bench.remembered()).at(-1)).toBe('finished two');
});

test('once it is back, it also says what went back in git, and what could not come back', async () => {
  const bench = await ClaudeBench.withoutMod();
  bench.sandbox.writeAll({ '.gitignore': 'node_modules/\n', 'node_modules/a.js': '' });
  await bench.launchFromShell();
  await bench.turn('one', [bench.bash('rm -r node_modules; git branch side')]);
  await restartBy(bench, 'rewind-tui back --git --yes');
  await bench.pane.sees(/Taken back in git: the branch side\.\s+Could\s+not\s+come\s+back:\s+node_modules/);
});

test('a plan with a warning waits for --yes, and code alone goes back with no restart', async () => {
  const bench = await afterTwoTurns();
  const { sandbox, pid } = bench;
  sandbox.write('keep.txt', 'mine\n');
  expect(await runCommand(bench, 'rewind-tui back --everything')).toMatch(/Your own edits go back too[\s\S]*Add --yes/);
  expect([sandbox.read('keep.txt'), sandbox.read('two.txt')]).toEqual(['mine\n', 'two']);
  expect(await runCommand(bench, 'rewind-tui back --code')).toContain('Deleted 1 file');
  expect([sandbox.read('keep.txt'), sandbox.read('two.txt'), bench.pid]).toEqual(['mine\n', null, pid]);
});

test("the model's own command is not taken for the user's, even just after one", async () => {
  const bench = await afterTwoTurns();
  const { sandbox, model, pid } = bench;
  // With this tier no hook tells of the model's command.
  sandbox.ok('config', 'set', 'tier', 'minimal');
  // Claude Code writes its transcript a moment late. A real model takes longer than that to answer.
  model.script('two', [], [], () => sleep(500).then(() => [bench.bash('rewind-tui back')]));
  await typeCommand(bench, 'true');
  await until(
    () => newTextIn(model.last).join().includes('Add --yes'),
    () => `the refusal:\n${bench.pane.screen()}`,
  );
  expect([sandbox.read('two.txt'), bench.pid]).toEqual(['two', pid]);
});

test('a command in the background leaves the agent at rest, and a subagent does not', async () => {
  const bench = await afterTwoTurns();
  const { model } = bench;
  await bench.turn('serve', [['Bash', { command: 'sleep 100', description: 'Serve', run_in_background: true }]]);
  expect(await runCommand(bench, 'rewind-tui status')).toContain('idle');

  model.script('held', () => new Promise(() => {}));
  model.script('spawn', [['Agent', { description: 'Subtask', prompt: '[held]', subagent_type: 'general-purpose' }]]);
  await bench.send('[spawn]');
  await bench.pane.sees('finished spawn');
  await sleep(1000);
  expect(await runCommand(bench, 'rewind-tui status')).toContain('working');
});

test.each([
  ['restarted', ClaudeBench.withoutMod],
  ['moved', ClaudeBench.create],
])('a turn that worked in two projects goes back in both, and the agent says so once it is %s', async (way, create) => {
  const bench = await create();
  const { sandbox } = bench;
  const other = join(sandbox.home, 'other');
  sandbox.git('init', '-q', other);
  sandbox.write(join(other, 'b'), 'before\n');
  const settings = join(sandbox.home, '.claude/settings.json');
  const { permissions } = JSON.parse(sandbox.read(settings) as string);
  bench.configure({ permissions: { ...permissions, additionalDirectories: [other] } });
  await bench.launchFromShell();
  const { pane } = bench;
  await bench.turn('one');
  bench.model.script('two', [bench.bash(`echo here > keep.txt; cd ${other}`)], [bench.bash('echo after > b')]);
  await bench.send('[two]');
  await pane.sees('finished two');
  const files = () => [sandbox.read('keep.txt'), sandbox.read(join(other, 'b'))];

  await typeCommand(bench, 'rewind-tui back');
  await pane.sees(/Add --yes[\s\S]*finished two/);
  expect(files()).toEqual(['here\n', 'after\n']);
  const { pid } = bench;
  await typeCommand(bench, 'rewind-tui back --yes');
  await pane.sees('Rewound to before "[two]". rewind-tui wrote 2 files');
  expect(bench.pid === pid).toBe(way === 'moved');
  expect(files()).toEqual(['keep\n', 'before\n']);

  // What a killed process leaves is counted once it is a second old.
  await sleep(1100);
  const leftovers = [sandbox.project, other].map((folder) => sandbox.json('gc', '-C', folder, '--dry-run').leftovers);
  expect(leftovers).toEqual([0, 0]);
});
