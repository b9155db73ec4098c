// What the real Claude Code keeps beside its transcript, and what it counts as a turn.
import { spawn } from 'node:child_process';
import fs from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { until } from '../support/sandbox.ts';
import { ClaudeBench } from './claude-bench.ts';
import { bash, ClaudeUser, turnOf, write } from './claude-user.ts';
import { type Call, newTextIn } from './mock-model.ts';

test('its plan and its memory go back with the conversation, and return with an undo', async () => {
  const user = await ClaudeUser.start();
  const { sandbox, terminal, model } = user;
  const memory = join(sandbox.home, '.claude/projects', sandbox.project.replace(/\W/g, '-'), 'memory/MEMORY.md');
  let plan = '';
  await terminal.switchMode('plan');
  for (const name of ['cache', 'rewrite']) {
    const remember: Call =
      name === 'cache'
        ? write(memory, '- tabs\n')
        : ['Edit', { file_path: memory, old_string: 'tabs', new_string: 'spaces' }];
    model.script(
      name,
      (request) => {
        plan = request.match(/\/[\w./-]+\/plans\/[\w-]+\.md/g)?.at(-1) as string;
        return [write(plan, `# ${name}\n`)];
      },
      [remember],
    );
    await terminal.send(`[${name}]`);
    await terminal.pane.sees(`finished ${name}`);
  }
  await terminal.rests(model.last.receivedAt);
  await terminal.send('/back');
  await terminal.pane.sees('takes it back');
  expect([sandbox.read(plan), sandbox.read(memory)]).toEqual(['# cache\n', '- tabs\n']);
  await user.rewind(['undo']);
  expect([sandbox.read(plan), sandbox.read(memory)]).toEqual(['# rewrite\n', '- spaces\n']);
});

test('a subagent that has finished can still be sent a message after a rewind and a restart', async () => {
  const user = await ClaudeUser.start({}, false);
  const { sandbox, model } = user;
  await user.lateSubagent('study', user.write('study.txt'), () => {});
  await user.turn('two', user.write('two.txt'));
  await user.rewind(['back']);
  const to = sandbox.checkpoints().find(({ anchor }) => anchor?.subagent)?.anchor?.subagent?.id;
  model.script('ask', [['SendMessage', { to, summary: 'Go on', message: 'AND WHAT ELSE' }]]);
  await user.terminal.send('[ask]');
  const request = await user.terminal.waitFor('the subagent to be asked', () =>
    model.requestsFor('study-subagent').find((each) => newTextIn(each).join().includes('AND WHAT ELSE')),
  );
  expect(model.history(request)).toEqual(turnOf('study-subagent', 'Write'));
});

test('a question is a step, which can be answered again', async () => {
  const user = await ClaudeUser.start();
  const { sandbox, terminal, model } = user;
  const ask = (question: string): Call[] => {
    const options = ['Red', 'Blue'].map((label) => ({ label: `${label} ${question}`, description: 'It' }));
    return [
      [
        'AskUserQuestion',
        { questions: [{ question: `Which ${question}?`, header: 'Pick', multiSelect: false, options }] },
      ],
    ];
  };
  model.script('design', ask('door'), ask('roof'));
  await terminal.send('[design]');
  await terminal.choose('Red door');
  await terminal.choose('Blue roof');
  await terminal.pane.sees('finished design');
  const [, second] = sandbox.checkpoints('pre-tool');
  expect(second?.description).toBe('AskUserQuestion Which roof?');
  await user.rewind(['restore', second?.id as string]);
  expect((await user.look()).history).toEqual(['[design]', 'call AskUserQuestion', 'result AskUserQuestion']);
});

test('a blocked prompt is no turn, and a paste comes back as it was typed', async () => {
  const bench = await ClaudeBench.create();
  const { sandbox } = bench;
  const guard = { hooks: [{ type: 'command', command: 'if grep -q refused; then echo no >&2; exit 2; fi' }] };
  sandbox.write('.claude/settings.json', JSON.stringify({ hooks: { UserPromptSubmit: [guard] } }));
  await bench.launchFromShell();
  const pasted = Array.from({ length: 30 }, (_, line) => `line ${line}`).join('\n');
  bench.model.script('one', [bench.write('one.txt', 'one')]);
  await bench.pane.type('[one] see ').paste(pasted).sees('Pasted text');
  await bench.pane.type(' now').sees('] now');
  await bench.pane.press('Enter').sees('finished one');
  await until(() => bench.checkpoints('stop').length === 1);
  await bench.send('[refused]');
  await until(() => /\[refused\].*\(rewound\)/.test(sandbox.ok('log')), 'the prompt to be taken out');
  expect(sandbox.json('back', '--dry-run').conversationPlan).toMatchObject({
    prompt: `[one] see ${pasted} now`,
    dropsTurns: [expect.any(String)],
  });
});

test("a teammate's work goes back with the turn that started it", async () => {
  const bench = await ClaudeBench.create();
  const { sandbox, model } = bench;
  bench.configure({ teammateMode: 'tmux', env: { ...bench.secrets, CLAUDE_CODE_EXPERIMENTAL_AGENT_TEAMS: '1' } });
  await bench.launchFromShell();
  await bench.turn('one');
  model.script('team', [
    ['Agent', { description: 'Mate', prompt: '[mate]', subagent_type: 'general-purpose', name: 'builder' }],
  ]);
  model.script('mate', [bash('echo m > mate.txt')]);
  await bench.send('[team]');
  const screens = () =>
    bench.tmux
      .panes()
      .map((pane) => pane.screen())
      .join('\n');
  await until(() => sandbox.read('mate.txt') && screens().includes('finished mate'), screens);
  expect(sandbox.json('status').sessions).toHaveLength(1);
  await bench.rewind('back');
  expect(sandbox.read('mate.txt')).toBeNull();
  await until(() => bench.tmux.panes().length === 1, 'the teammate to end');
});

test("the sandbox's placeholders are never captured", async () => {
  const bench = await ClaudeBench.create();
  const { sandbox } = bench;
  bench.configure({ sandbox: { enabled: true, enableWeakerNestedSandbox: true } });
  await bench.launchFromShell();
  await bench.turn('serve', [['Bash', { command: 'sleep 100', description: 'Serve', run_in_background: true }]]);
  await until(() => fs.existsSync(sandbox.path('.bashrc')), 'a placeholder');
  await bench.turn('two', [bench.write('two.txt', 'two')]);
  expect(Object.keys(sandbox.captured()).sort()).toEqual(['keep.txt', 'old.txt', 'two.txt']);
  expect(await bench.rewind('back', '2')).toMatchObject({ written: [], deleted: ['two.txt'], kept: [] });
});

test.each([
  ['claude-vscode', /open vscode:\/\/anthropic\.claude-code\/open\?session=[\da-f-]{36}&prompt=%5Btwo%5D/],
  ['claude-desktop', /run `claude --desktop --resume [\da-f-]{36}`/],
])('run as %s runs it, a rewind tells how to open the session there', async (entrypoint, advice) => {
  const bench = await ClaudeBench.create();
  const { sandbox, model } = bench;
  const flags = ['--input-format', 'stream-json', '--output-format', 'stream-json', '--verbose'];
  const env = { ...sandbox.env, ...bench.secrets, CLAUDE_CODE_ENTRYPOINT: entrypoint };
  const agent = spawn('claude', flags, { cwd: sandbox.project, env, stdio: ['pipe', 'ignore', 'ignore'] });
  sandbox.onDispose(() => agent.kill('SIGKILL'));
  for (const [index, name] of ['one', 'two'].entries()) {
    model.script(name, [bench.write(`${name}.txt`, name)]);
    agent.stdin.write(`${JSON.stringify({ type: 'user', message: { role: 'user', content: `[${name}]` } })}\n`);
    await until(() => bench.checkpoints('stop').length > index, `turn ${name} to end`);
  }
  await until(() => !sandbox.json('status').sessions[0].working);
  expect(sandbox.ok('back', '--yes')).toMatch(advice);
  expect(sandbox.read('two.txt')).toBeNull();
});
