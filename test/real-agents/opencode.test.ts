// The real opencode, in both of its versions.
import { describe, expect, test } from 'vitest';
import type { Checkpoint } from '../../src/operations/index.ts';
import { DrivenAgent, turns } from './driven-agent.ts';
import { opencode } from './opencode-profile.ts';
import { LONG, rewindStories } from './stories.ts';

describe.each([1, 2] as const)('version %i', (version) => {
  const profile = opencode(version);
  rewindStories(profile);

  test('a queued prompt goes back without the work that the model did before it got it', LONG, async () => {
    const agent = await DrivenAgent.start(profile);
    const { sandbox, model } = agent;
    const slow = profile.shell('touch early; until [ -e ../go ]; do sleep 0.1; done; touch late');
    await agent.send('one', [slow]);
    await agent.until(() => agent.files() === 'early', 'the command to begin');
    await agent.send('two');
    sandbox.write('../go', '');
    await agent.until(() => model.requestsFor('two').length === 2, 'the last request');
    await agent.until(() => sandbox.checkpoints().at(-1)?.trigger === 'stop', 'the turn to end');
    expect(sandbox.checkpoints('prompt').flatMap(({ prompt }: Checkpoint) => prompt ?? [])).toEqual(['[one]', '[two]']);
    await agent.rewind('back');
    expect([agent.files(), await agent.turn('three')]).toEqual(['early late', ['[one]', 'call', 'result']]);
  });

  test('is moved with the prompt filled in, and once it has quit, is forked without a window', LONG, async () => {
    const agent = await DrivenAgent.start(profile, 'env -u TMUX -u TMUX_PANE ');
    const { sandbox, pane } = agent;
    for (const name of ['one', 'two', 'three']) await agent.turn(name);
    const before = agent.process;
    expect(sandbox.refusal('back', '--in-place', '--yes')).toContain('never writes');
    await agent.rewind('back');
    await pane.seesNo('finished three');
    await pane.sees('finished two', '[three]');
    expect(agent.process?.pid).toBe(before?.pid);

    await agent.submit('/exit', () => !agent.process);
    const { stdout, stderr } = await sandbox.start('rewind-tui', ['back', '--yes']).done;
    expect([agent.files(), stdout + stderr]).toEqual(['one.txt', expect.stringContaining('rewind-tui resume')]);
    pane.enter('clear; rewind-tui resume');
    await agent.until(() => pane.screen().includes('finished one'), 'the session');
    expect(await agent.turn('four')).toEqual(turns('one'));
  });

  test("records a subagent's steps, and is rewound to both sides of a compaction", LONG, async () => {
    const agent = await DrivenAgent.start(profile);
    const { sandbox, model } = agent;
    model.script('helper', [agent.write('helped')]);
    const task = { description: 'Help', prompt: '[helper]', [version === 1 ? 'subagent_type' : 'agent']: 'general' };
    await agent.turn('one', [[version === 1 ? 'task' : 'subagent', task]]);
    expect(sandbox.checkpoints('prompt')).toHaveLength(1);
    expect(sandbox.checkpoints('pre-tool').map(({ anchor }) => anchor?.subagent?.type)).toEqual(['general']);

    await agent.turn('two');
    await agent.submit('/compact', () => sandbox.checkpoints('compact').length > 0);
    await agent.until(() => agent.pane.screen().includes('Compaction'), 'the compaction');
    await agent.turn('three');
    const afterCompaction = await agent.turn('four');
    await agent.rewind('back');
    expect(await agent.turn('five')).toEqual(afterCompaction);
    await agent.rewind('restore', (sandbox.checkpoints('prompt')[1] as Checkpoint).id);
    expect([agent.files(), await agent.turn('six')]).toEqual(['helped.txt', turns('one')]);
  });

  test('installed twice it records a headless turn once, and with no package it works as before', LONG, async () => {
    const agent = await DrivenAgent.prepare(profile);
    const { sandbox, model } = agent;
    const play = async (name: string) => {
      model.script(name, [agent.write(name)]);
      const { status, stdout, stderr } = await sandbox.start('opencode', ['run', `[${name}]`]).done;
      expect([status, stdout], stderr).toEqual([0, expect.stringContaining(`finished ${name}`)]);
    };
    const recorded = () => sandbox.checkpoints().flatMap(({ anchor, trigger }) => (anchor ? trigger : []));
    sandbox.ok('init', '--agent', 'opencode', '--scope', 'project');
    await play('one');
    await agent.until(() => recorded().includes('stop'), 'the turn to end');
    expect(recorded()).toEqual(['prompt', 'pre-tool', 'post-tool', 'stop']);

    if (version === 2) sandbox.exec('opencode', ['service', 'stop']);
    sandbox.write('../.local/share/rewind-tui/installed', `${process.execPath}\n${sandbox.home}/gone\n0.1.0\n`);
    await play('two');
    expect([recorded().length, sandbox.read('two.txt')]).toEqual([4, 'text\n']);
  });

  test('an edit is a step that names its file, so an ignored one comes back', LONG, async () => {
    const agent = await DrivenAgent.prepare(profile);
    const { sandbox } = agent;
    sandbox.writeAll({ '.gitignore': 'dist\n', 'dist/a.txt': 'old\n' });
    agent.pane.enter('opencode');
    const file = { [version === 1 ? 'filePath' : 'path']: sandbox.path('dist/a.txt') };
    await agent.turn('one', [['read', file]], [['edit', { ...file, oldString: 'old', newString: 'new' }]]);
    expect([sandbox.read('dist/a.txt'), sandbox.checkpoints('pre-tool').length]).toEqual(['new\n', 1]);
    await agent.rewind('back');
    expect(sandbox.read('dist/a.txt')).toBe('old\n');
  });

  test('a command that waits for permission is known to wait', LONG, async () => {
    const agent = await DrivenAgent.prepare(profile);
    agent.sandbox.write('opencode.json', JSON.stringify({ permission: { bash: 'ask' } }));
    agent.pane.enter('opencode');
    await agent.send('one', [profile.shell('touch one.txt')]);
    await agent.until(() => agent.sandbox.store.summary().sessions.at(-1)?.steps[0]?.isWaiting, 'the step to wait');
    await agent.rewind('back');
    expect([await agent.turn('two'), agent.files()]).toEqual([[], 'opencode.json two.txt']);
  });
});
