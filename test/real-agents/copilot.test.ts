// The real Copilot CLI, in tmux.
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { adapterFor, type Checkpoint } from '../../src/operations/index.ts';
import { copilot } from './copilot-profile.ts';
import { DrivenAgent, turns } from './driven-agent.ts';
import { LONG, rewindStories } from './stories.ts';

rewindStories(copilot);

test('is cut between two calls of one message, and after a subagent', LONG, async () => {
  const agent = await DrivenAgent.start(copilot);
  const { sandbox, model } = agent;
  model.script('helper', [agent.write('helped')]);
  const task = { description: 'Help', name: 'help', prompt: '[helper]', agent_type: 'general-purpose', mode: 'sync' };
  await agent.turn('one', [['task', task]], [agent.write('a'), agent.write('b')]);
  const steps = sandbox.checkpoints('pre-tool');
  expect(sandbox.checkpoints('prompt')).toHaveLength(1);
  expect(steps.map(({ anchor }) => anchor?.subagent?.type)).toEqual(['general-purpose', undefined, undefined]);
  await agent.rewind('restore', (steps[2] as Checkpoint).id, '--conversation');
  expect(await agent.turn('two')).toEqual(['[one]', 'call', 'result', 'call', 'result']);
  expect(agent.sentWith('two')).not.toMatch(/"path":"[^"]*b\.txt/);
});

test('its plan goes with the conversation', LONG, async () => {
  const agent = await DrivenAgent.start(copilot);
  const { sandbox } = agent;
  const plan = () => join(dirname(agent.process?.transcript ?? ''), 'plan.md');
  await agent.turn('one', () => [['create', { path: plan(), file_text: '# Add a cache\n' }]]);
  await agent.turn('two', () => [['edit', { path: plan(), old_str: 'Add a cache', new_str: 'Rewrite it' }]]);
  expect(sandbox.read(plan())).toBe('# Rewrite it\n');
  expect(await agent.rewind('back')).not.toContain('outside the project');
  expect(sandbox.read(plan())).toBe('# Add a cache\n');
});

test('comes back without the permissions that the user has since taken away', LONG, async () => {
  const agent = await DrivenAgent.start(copilot);
  for (const name of ['one', 'two']) await agent.turn(name);
  await agent.submit('/allow-all off', () => agent.pane.screen().includes('Manual Approval for this session'));
  await agent.rewind('back');
  await agent.send('three', [copilot.shell('touch three.txt')]);
  await agent.until(() => agent.pane.screen().includes('Do you want to run'), 'the question');
  await agent.until(() => agent.sandbox.store.summary().sessions.at(-1)?.steps[0]?.isWaiting, 'the step to wait');
  expect(agent.files()).toBe('one.txt');
});

test('with no way to restart it, `/resume` moves it, and an old session says that it was rewound', LONG, async () => {
  const agent = await DrivenAgent.start(copilot, 'env -u TMUX -u TMUX_PANE ');
  for (const name of ['one', 'two']) await agent.turn(name);
  const old = agent.process?.session;
  const { stdout, stderr } = agent.sandbox.run('back', '--yes');
  const [command = ''] = /\/resume [\w-]+/.exec(stdout + stderr) ?? [];
  await agent.submit(command, () => !agent.pane.screen().includes('finished two'));
  expect(await agent.turn('three')).toEqual(turns('one'));

  await agent.submit('/exit', () => !agent.process);
  agent.pane.enter(`clear; copilot --yolo --resume ${old}`);
  await agent.until(() => agent.pane.screen().includes('finished two'), 'the old session');
  await agent.turn('four');
  await agent.pane.sees('This conversation was rewound');
});

test.each([
  ['and its own', ['copilot', 'claude']],
  ['alone', ['claude']],
])("with Claude Code's hooks in the project %s, each event is recorded once, as Copilot's", LONG, async (_, hooks) => {
  const agent = await DrivenAgent.prepare(copilot);
  const { sandbox, model } = agent;
  sandbox.ok('init', '--agent', 'claude', '--scope', 'project');
  if (!hooks.includes('copilot')) sandbox.ok('uninstall', '--agent', 'copilot');
  model.script('one', [agent.write('one')]);
  const { status, stderr } = await sandbox.start('copilot', ['--yolo', '-p', '[one]']).done;
  expect(status, stderr).toBe(0);
  const recorded = sandbox.checkpoints().flatMap(({ anchor, trigger }) => (anchor ? `${anchor.agent} ${trigger}` : []));
  expect(recorded.filter((event) => !event.includes('session-'))).toEqual(
    ['prompt', 'pre-tool', 'post-tool', 'stop'].map((trigger) => `copilot ${trigger}`),
  );
  expect(recorded.filter((event) => event.includes('session-end'))).toEqual(['copilot session-end']);
  const { conversations } = adapterFor('copilot');
  const listed = conversations.list(sandbox.host, sandbox.project);
  expect(listed.flatMap(({ session }) => conversations.prompts(session)).map(({ text }) => text)).toEqual(['[one]']);
});
