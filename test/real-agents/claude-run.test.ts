// The real Claude Code on a bare pseudo-terminal, with no tmux anywhere.
import fs from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { processInfo } from '../../src/base/processes.ts';
import { shellLine } from '../../src/base/text.ts';
import { until } from '../support/sandbox.ts';
import { ClaudeBench } from './claude-bench.ts';
import { PseudoTerminal } from './pseudo-terminal.ts';

const FLAGS = ['--disallowedTools', 'WebFetch', 'Bash(git push *)', '--append-system-prompt', 'avoid --verbose, $(ok)'];
const turnOf = (name: string) => [`[${name}]`, 'call Write', 'result Write', `finished ${name}`];

async function launch(bench: ClaudeBench, ...command: string[]) {
  const { sandbox, model } = bench;
  sandbox.write(join(sandbox.bin, 'tmux.new'), '#!/bin/sh\nexit 127\n', 0o755);
  fs.renameSync(join(sandbox.bin, 'tmux.new'), join(sandbox.bin, 'tmux'));
  const terminal = new PseudoTerminal(sandbox);
  const secrets = Object.entries(bench.secrets).map((pair) => pair.join('='));
  terminal.type(`${shellLine(['env', ...secrets, ...command])}\r`);

  const status = () =>
    JSON.parse(sandbox.read(join(sandbox.home, `.claude/sessions/${bench.pid}.json`)) ?? '{}').status;
  const rests = () => until(() => status() === 'idle', 'the agent to be idle');
  /** Keys that follow one another at once are taken for a paste. */
  async function type(...texts: string[]): Promise<void> {
    for (const text of texts) await sleep(250).then(() => terminal.type(text));
  }
  /** Sends what is typed, and returns what the model was shown with it. */
  async function submit(...texts: string[]): Promise<string[]> {
    const [ended, asked] = [bench.checkpoints('stop').length, model.requests.length];
    await type(...texts, '\r');
    await until(() => bench.checkpoints('stop').length > ended, 'the turn to end');
    await rests();
    return model.history(model.requests[asked]);
  }
  async function started(replacing?: number): Promise<void> {
    await until(() => bench.pid !== undefined && bench.pid !== replacing, 'a new agent');
    await rests();
    await terminal.sees('❯');
  }
  await started();
  const turn = (name: string) => {
    model.script(name, [bench.write(`${name}.txt`, name)]);
    return submit(`[${name}]`);
  };
  const written = () => ['one', 'two', 'three'].filter((name) => sandbox.read(`${name}.txt`) !== null);
  return { bench, sandbox, model, terminal, type, submit, started, turn, written };
}

test('under `run` it is rewound from inside and from a browser, and has its flags and prompt', async () => {
  const claude = await launch(await ClaudeBench.withoutMod(), 'rewind-tui', 'run', 'claude', ...FLAGS);
  const { bench, sandbox, model, terminal, written } = claude;
  const expectFlags = () => {
    expect(bench.commandLine.slice(0, FLAGS.length + 1)).toEqual(['claude', ...FLAGS]);
    expect(model.last.tools?.map(({ name }) => name)).not.toContain('WebFetch');
  };
  for (const name of ['one', 'two']) await claude.turn(name);
  await claude.type('\x1b[Z');
  await claude.turn('three');

  const first = bench.pid;
  await claude.type('!', 'rewind-tui back', '\r');
  terminal.forget();
  await claude.started(first);
  await terminal.sees('deleted 1 file', '`rewind-tui undo` takes it back');
  expect(written()).toEqual(['one', 'two']);
  // Enter alone sends the prompt that has come back.
  expect(await claude.submit()).toEqual([...turnOf('one'), ...turnOf('two'), '[three]']);
  expectFlags();
  expect(bench.commandLine.join(' ')).toContain('--permission-mode acceptEdits');

  const second = bench.pid;
  const browser = new PseudoTerminal(sandbox).type('rewind-tui\r');
  await browser.sees('[three]', 'claude idle');
  for (const key of ['/', '[two]', '\r', 'r']) await sleep(200).then(() => browser.type(key));
  await browser.sees('delete two.txt', 'restarts claude in its terminal');
  await sleep(700);
  browser.type('\r');
  await browser.sees('claude is running again in its terminal');
  await claude.started(second);
  expect(written()).toEqual(['one']);
  expect(await claude.submit()).toEqual([...turnOf('one'), '[two]']);
  expectFlags();
  expect(bench.commandLine.join(' ')).toContain('--permission-mode default');
  expect(sandbox.exec('grep', ['-rlD', 'skip', bench.secrets.ANTHROPIC_API_KEY as string, '../.local']).stdout).toBe(
    '',
  );

  terminal.forget().type('\x1a');
  await terminal.sees('Stopped');
  expect(processInfo(bench.pid as number)?.isStopped).toBe(true);
  await terminal.forget().type('fg; echo "ended $?"\r').sees('❯');
  expect(await claude.turn('three')).toEqual([...turnOf('one'), ...turnOf('two'), '[three]']);
  await claude.type('/exit', '\r');
  await terminal.sees('ended 0');
});

test('started plainly, it is moved by /back and from a browser elsewhere, and keeps its process', async () => {
  const claude = await launch(await ClaudeBench.create(), 'claude', ...FLAGS);
  const { bench, sandbox, terminal, written } = claude;
  for (const name of ['one', 'two', 'three']) await claude.turn(name);
  const { pid } = bench;
  await claude.type('/back', '\r');
  await terminal.sees('`/back undo` takes it back');
  expect(written()).toEqual(['one', 'two']);
  expect(await claude.submit()).toEqual([...turnOf('one'), ...turnOf('two'), '[three]']);

  const browser = new PseudoTerminal(sandbox).type('rewind-tui\r');
  await browser.sees('[three]', 'claude idle');
  for (const key of ['/', '[two]', '\r', 'r']) await sleep(200).then(() => browser.type(key));
  await browser.sees('delete two.txt', 'takes claude there as it runs');
  await sleep(700);
  await browser.type('\r').sees('claude is on that session');
  expect(written()).toEqual(['one']);
  expect([await claude.submit(), bench.pid]).toEqual([[...turnOf('one'), '[two]'], pid]);

  // Nothing can restart it here, so the plan has to say that the looser mode stays.
  await claude.type('\x1b[Z');
  await until(() => sandbox.ok('back', '--dry-run').includes('permission mode acceptEdits, where it had default'));
  await claude.type('/back', '\r');
  await terminal.sees('permission mode acceptEdits', 'Go ahead?');
  expect(written()).toEqual(['one', 'two']);
});

test('with neither tmux nor `run` nor the mod, the command on the clipboard switches it', async () => {
  const claude = await launch(await ClaudeBench.withoutMod(), 'claude', ...FLAGS);
  const { bench, sandbox, terminal, written } = claude;
  for (const name of ['one', 'two']) await claude.turn(name);
  const { pid } = bench;
  async function backAndPaste(): Promise<string> {
    terminal.forget();
    await claude.submit('!', 'rewind-tui back');
    const [, encoded = ''] = /\]52;c;([\w+/=]+)/.exec(terminal.output) ?? [];
    const command = Buffer.from(encoded, 'base64').toString();
    await terminal.sees(command, 'keeps its present permission mode');
    await claude.type(`\x1b[200~${command}\x1b[201~`, '\r');
    await until(() => sandbox.json('status').problems.length === 0, 'the switch to be seen');
    return command;
  }

  expect(await backAndPaste()).toMatch(/^\/resume [\da-f-]{36}$/);
  expect(written()).toEqual(['one']);
  await terminal.sees('The undone prompt was: [two]');
  expect(await claude.turn('three')).toEqual([...turnOf('one'), '[three]']);
  await backAndPaste();
  expect(await backAndPaste()).toBe('/clear');
  expect([written(), await claude.turn('two'), bench.pid]).toEqual([[], ['[two]'], pid]);
  expect(sandbox.json('sessions')).toMatchObject([{ turns: 1 }]);
  expect(sandbox.json('status').problems).toEqual([]);
});

test('a session in the background is recognised, and the command that is named stops it', async () => {
  const claude = await launch(await ClaudeBench.create(), 'rewind-tui', 'run', 'claude', ...FLAGS);
  const { bench, sandbox, terminal, written } = claude;
  sandbox.onDispose(() => sandbox.exec('claude', ['daemon', 'stop', '--any']));
  for (const name of ['one', 'two']) await claude.turn(name);
  const { pid } = bench;
  await claude.type('/bg', '\r');
  await terminal.sees('backgrounded');
  await claude.started(pid);
  expect(sandbox.json('status').sessions).toMatchObject([{ reason: expect.stringContaining('background session') }]);

  const [, id = ''] = /`claude stop (\w+)`/.exec(sandbox.ok('back', '--yes')) ?? [];
  expect(written()).toEqual(['one']);
  expect(sandbox.exec('claude', ['stop', id]).status).toBe(0);
  await until(() => bench.pid === undefined, 'the background session to end');
  const secrets = Object.entries(bench.secrets).map((pair) => pair.join('='));
  terminal.forget().type(`${shellLine(['env', ...secrets, 'rewind-tui', 'resume'])}\r`);
  await claude.started();
  expect(bench.commandLine).toEqual(expect.arrayContaining(['WebFetch', 'Bash(git push *)']));
  expect(await claude.submit()).toEqual([...turnOf('one'), '[two]']);
  expect(sandbox.json('status').sessions).toMatchObject([{ resumable: true }]);
});
