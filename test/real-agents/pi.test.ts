// The real Pi. Its extension moves it, so these tests hide tmux from it where that could matter.
import fs from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { dataFolder } from '../../src/base/host.ts';
import { adapterFor } from '../../src/operations/index.ts';
import { DrivenAgent, turns } from './driven-agent.ts';
import { pi } from './pi-profile.ts';
import { LONG, rewindStories } from './stories.ts';

const WITHOUT_TMUX = 'env -u TMUX -u TMUX_PANE ';

rewindStories(pi);

test('with neither tmux nor `run`, the same process is moved, with the prompt filled in', LONG, async () => {
  const agent = await DrivenAgent.start(pi, WITHOUT_TMUX);
  const { sandbox, pane } = agent;
  for (const name of ['one', 'two', 'three']) await agent.turn(name);
  const before = agent.process;
  expect(await agent.rewind('back')).toContain('pi is on that session, with the prompt ready to edit');
  await pane.sees(/─\n\[three\] *\n─/);
  expect(agent.process?.pid).toBe(before?.pid);
  expect(agent.process?.session).not.toBe(before?.session);
  expect(fs.statSync(join(dataFolder(sandbox.host), 'plugins')).mode & 0o777).toBe(0o700);

  await agent.submit('!rewind-tui back', () => agent.files() === 'one.txt');
  await pane.sees('`rewind-tui undo` takes it back', /─\n\[two\] *\n─/);
  expect(await agent.turn('four')).toEqual(turns('one'));

  const session = agent.process?.session;
  await agent.rewind('back', '--in-place');
  expect([await agent.turn('five'), agent.process?.session]).toEqual([turns('one'), session]);
  await agent.submit('/quit', () => !agent.process);
  expect(fs.readdirSync(join(dataFolder(sandbox.host), 'plugins'))).toEqual([]);

  sandbox.ok('back', '--yes');
  pane.enter('clear; rewind-tui resume');
  await agent.until(() => agent.process, 'Pi to start');
  expect(await agent.turn('six')).toEqual(turns('one'));
});

test('a prompt that is typed during a turn is a turn of its own', LONG, async () => {
  const agent = await DrivenAgent.start(pi);
  const { sandbox, model } = agent;
  await agent.send('one', [pi.shell('touch one.txt; until [ -e ../go ]; do sleep 0.1; done')]);
  await agent.until(() => agent.files() === 'one.txt', 'the command to begin');
  model.script('steer', [agent.write('steer')]);
  await agent.submit('[steer]', () => agent.pane.screen().includes('Steering: [steer]'));
  sandbox.write('../go', '');
  await agent.until(() => sandbox.checkpoints('stop').length === 1, 'the turn to end');
  await agent.rewind('back');
  expect([agent.files(), await agent.turn('two')]).toEqual(['one.txt', ['[one]', 'call', 'result']]);
});

test('installed twice it records once, and with a broken hook or no package it works as before', LONG, async () => {
  const agent = await DrivenAgent.prepare(pi);
  const { sandbox, model } = agent;
  const play = async (name: string) => {
    model.script(name, [agent.write(name)]);
    const result = await sandbox.start('pi', ['--approve', '-p', `[${name}]`]).done;
    expect(result).toEqual({ status: 0, stdout: `finished ${name}\n`, stderr: '' });
    return sandbox.checkpoints().flatMap(({ anchor, trigger }) => (anchor ? trigger : []));
  };
  sandbox.ok('init', '--agent', 'pi', '--scope', 'project');
  const recorded = await play('one');
  expect(recorded).toEqual(['session-start', 'prompt', 'pre-tool', 'post-tool', 'stop', 'session-end']);
  const { conversations } = adapterFor('pi');
  const [listed] = conversations.list(sandbox.host, sandbox.project);
  expect(listed && conversations.prompts(listed.session).map(({ text }) => text)).toEqual(['[one]']);

  sandbox.write(join(dataFolder(sandbox.host), 'hook.sh'), 'echo "{not JSON" >&9; exit 2\n');
  expect(await play('two')).toEqual(recorded);
  sandbox.write(join(dataFolder(sandbox.host), 'installed'), `${process.execPath}\n${sandbox.home}/gone\n0.1.0\n`);
  expect(await play('three')).toEqual(recorded);
  expect(agent.files()).toMatch(/one.txt three.txt two.txt$/);
});
