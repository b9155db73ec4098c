// Prompts that are typed into the real Claude Code while it is at work.
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { transact } from '../../src/operations/core/transaction.ts';
import { until } from '../support/sandbox.ts';
import { openScreen } from '../support/screen.tsx';
import { ClaudeBench } from './claude-bench.ts';
import { type Call, newTextIn, type Step } from './mock-model.ts';

const FILES = ['early', 'late', 'two', 'three'];
const TOOLS = ['Read', 'Write', 'Edit', 'Bash', 'Agent', 'EnterWorktree'];

class Scene {
  readonly bench: ClaudeBench;

  constructor(bench: ClaudeBench) {
    this.bench = bench;
  }

  static async start(): Promise<Scene> {
    const bench = await ClaudeBench.create(TOOLS);
    await bench.launchFromShell();
    return new Scene(bench);
  }

  /** It writes `early`, waits for `release`, and writes `late`. */
  get slowCommand(): Call {
    return this.bench.bash('touch early; until [ -e ../go ]; do sleep 0.1; done; touch late');
  }

  /** The model thinks until `release`. */
  slowAnswer(...calls: Call[]): Step {
    return () => until(() => this.bench.sandbox.read('../go') !== null, 'the release').then(() => calls);
  }

  async begin(...steps: Step[]): Promise<void> {
    this.bench.model.script('one', ...steps);
    await this.bench.send('[one]');
    await until(() => this.bench.model.requestsFor('one').length > 0, 'the first request');
  }

  async beginCommand(...later: Step[]): Promise<void> {
    await this.begin([this.slowCommand], ...later);
    await until(() => this.files().includes('early'), 'the command to begin');
  }

  async queue(name: string, ...steps: Step[]): Promise<void> {
    const hooks = this.bench.checkpoints('prompt').length;
    this.bench.model.script(name, ...steps);
    await this.bench.send(`[${name}]`);
    await until(() => this.bench.checkpoints('prompt').length > hooks, "the queued prompt's hook");
    await until(() => this.bench.draft !== `[${name}]`, 'the prompt to be queued');
  }

  async release(last: string): Promise<void> {
    const { sandbox, pane } = this.bench;
    sandbox.write('../go', '');
    await pane.sees(`finished ${last}`);
    // The agent shows its answer before it runs the hook, and counts as idle between two turns.
    await until(() => this.prompts().includes(`[${last}]`), 'the last turn to be recorded');
    await until(() => !sandbox.ok('status').includes('working'), 'the agent to be idle');
  }

  files(): string[] {
    return FILES.filter((name) => this.bench.sandbox.read(name) !== null);
  }

  prompts(): string[] {
    return this.bench.checkpoints('prompt').flatMap(({ prompt }) => prompt ?? []);
  }
}

test('queued during a command, it goes back without the rest of that command', async () => {
  const scene = await Scene.start();
  const { bench } = scene;
  await scene.beginCommand();
  await scene.queue('two', [bench.write('two', '')]);
  expect(bench.sandbox.ok('back', '--dry-run')).toMatch(/before "\[one\]"[\s\S]*queue is dropped/);
  await scene.release('two');
  await bench.rewind('back');
  expect([scene.files(), bench.draft]).toEqual([['early', 'late'], '[two]']);
  expect(await bench.remembered()).toEqual(['[one]', 'call Bash', 'result Bash']);
});

test('queued while the model thinks, it does not own the calls that were on their way', async () => {
  const scene = await Scene.start();
  const { bench } = scene;
  await scene.begin(scene.slowAnswer(bench.write('early', ''), bench.bash('touch late')));
  await scene.queue('two');
  await scene.queue('three', [bench.write('three', '')]);
  await scene.release('three');
  expect(scene.prompts()).toEqual(['[one]', '[two]', '[three]']);
  await bench.rewind('back', '2');
  expect([scene.files(), bench.draft]).toEqual([['early', 'late'], '[two]']);
  expect(await bench.remembered()).toEqual(['[one]', 'call Write', 'call Bash', 'result Write', 'result Bash']);
});

test.each([
  ['makes a change', ['two']],
  ['only answers', []],
])('queued as the turn ends, it is one turn, which %s', async (_, written) => {
  const scene = await Scene.start();
  const { bench } = scene;
  await scene.begin([bench.write('early', '')], scene.slowAnswer());
  await until(() => bench.model.requestsFor('one').length === 2, 'the last request');
  await scene.queue('two', ...written.map((name) => [bench.write(name, '')]));
  await scene.release('two');
  expect([scene.prompts(), scene.files()]).toEqual([
    ['[one]', '[two]'],
    ['early', ...written],
  ]);
  expect(bench.sandbox.ok('status')).not.toContain('never arrived');
  await bench.rewind('back');
  expect([scene.files(), bench.draft]).toEqual([['early'], '[two]']);
  expect(await bench.remembered()).toEqual(['[one]', 'call Write', 'result Write', 'finished one']);
});

test.each([
  ['a command', ['call Bash', 'result Bash']],
  ['the model', []],
])('sent by an Esc that stops %s, the last prompt goes back without the one before it', async (_, calls) => {
  const scene = await Scene.start();
  const { bench } = scene;
  await (calls.length > 0 ? scene.beginCommand() : scene.begin(scene.slowAnswer()));
  await scene.queue('two');
  await scene.queue('three', [bench.write('three', '')]);
  bench.pane.press('Escape');
  await bench.pane.sees('finished three');
  await scene.release('three');
  expect(scene.prompts()).toEqual(['[one]', '[two]', '[three]']);
  await bench.rewind('back');
  expect([scene.files().includes('three'), bench.draft]).toEqual([false, '[three]']);
  expect(await bench.remembered()).toEqual(['[one]', ...calls, '[two]']);
});

test("written while the Esc's hook waits for the store, neither prompt is missed", async () => {
  const scene = await Scene.start();
  const { bench } = scene;
  await scene.beginCommand();
  await scene.queue('two');
  await scene.queue('three', scene.slowAnswer(bench.write('three', '')));
  await sleep(500);
  await transact(bench.sandbox.open(), async () => {
    bench.pane.press('Escape');
    await sleep(800);
  });
  await scene.release('three');
  expect(scene.prompts()).toEqual(['[one]', '[two]', '[three]']);
});

test('a comment that is made while a prompt waits goes with the next one that is typed', async () => {
  const scene = await Scene.start();
  const { bench } = scene;
  await bench.turn('zero', [bench.write('a.txt', 'a\n')]);
  await scene.beginCommand();
  await scene.queue('two');
  await (await openScreen(bench.sandbox, { columns: 140 })).press('viWhy this name?\r\r\r');
  await scene.release('two');
  await bench.turn('three');
  expect(newTextIn(bench.model.last).join()).toContain('a.txt: Why this name?');
});

test('taken out of the queue unsent, it is no turn', async () => {
  const scene = await Scene.start();
  const { bench } = scene;
  await scene.beginCommand([bench.write('three', '')]);
  await scene.queue('two');
  bench.pane.press('Up');
  await until(() => bench.draft === '[two]', 'the prompt to come back');
  await scene.release('one');
  await bench.turn('next');
  expect(scene.prompts()).toEqual(['[one]', '[next]']);
  await bench.rewind('back', '2');
  expect(scene.files()).toEqual([]);
});

test("a subagent's work belongs to the queued prompt that asked for it", async () => {
  const scene = await Scene.start();
  const { bench } = scene;
  await scene.beginCommand();
  bench.model.script('helper', [bench.write('two', '')]);
  const task = { description: 'Help', prompt: '[helper]', subagent_type: 'general-purpose', run_in_background: false };
  await scene.queue('two', [['Agent', task]]);
  await scene.release('two');
  await until(() => scene.files().includes('two'), "the subagent's file");
  const turn = bench.checkpoints('prompt').find(({ prompt }) => prompt === '[two]');
  expect(bench.checkpoints('pre-tool').at(-1)).toMatchObject({ anchor: { subagent: {} }, turn: turn?.id });
  await bench.rewind('back');
  expect(scene.files()).toEqual(['early', 'late']);
});

test('a queued prompt that goes on in a worktree is taken back there too', async () => {
  const scene = await Scene.start();
  const { bench } = scene;
  const inWorktree = () => bench.sandbox.read('.claude/worktrees/feat/two');
  await scene.beginCommand();
  await scene.queue('two', [['EnterWorktree', { name: 'feat' }]], [bench.bash('touch two')]);
  await scene.release('two');
  expect(inWorktree()).toBe('');
  await bench.rewind('back');
  expect([scene.files(), inWorktree(), bench.draft]).toEqual([['early', 'late'], null, '[two]']);
  expect(await bench.remembered()).toEqual(['[one]', 'call Bash', 'result Bash']);
});

test('queued in the turn of a plan that was accepted with "clear context"', async () => {
  const bench = await ClaudeBench.create(TOOLS);
  const scene = new Scene(bench);
  const { sandbox, model } = bench;
  const settings = join(sandbox.home, '.claude/settings.json');
  sandbox.write(
    settings,
    JSON.stringify({ ...JSON.parse(sandbox.read(settings) ?? ''), showClearContextOnPlanAccept: true }),
  );
  await bench.launchFromShell('--permission-mode', 'plan');
  const planFile = (request: string) => request.match(/\/[\w./-]+\/plans\/[\w-]+\.md/g)?.at(-1);
  model.script('work', [scene.slowCommand]);
  await scene.begin(
    (request) => [['Write', { file_path: planFile(request), content: '[work]' }]],
    [['ExitPlanMode', {}]],
  );
  await bench.pane.sees('1. Yes, clear context');
  // A dialog ignores keys for its first moments.
  while (bench.pane.screen().includes('1. Yes, clear context')) await sleep(500).then(() => bench.pane.press('1'));
  await until(() => scene.files().includes('early'), 'the command to begin');
  await scene.queue('two', [bench.write('two', '')]);
  await scene.release('two');
  await bench.rewind('back');
  expect([scene.files(), bench.draft]).toEqual([['early', 'late'], '[two]']);
  expect(await bench.remembered()).toEqual(['[work]', 'call Bash', 'result Bash']);
});
