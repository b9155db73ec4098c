// `doctor` and `status` when the hooks are installed, and yet nothing, or not the right thing, would be recorded.
import fs from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { ScriptedSession } from '../../../src/apps/demo/scripted-session.ts';
import { MINUTE } from '../../../src/base/durations.ts';
import { readStatus } from '../../../src/operations/index.ts';
import type { Finding } from '../../../src/operations/setup/doctor/finding.ts';
import { killAndWait, ROOT, Sandbox } from '../../support/sandbox.ts';

function installed(agent = 'claude', env: Record<string, string> = {}): Sandbox {
  const sandbox = new Sandbox();
  for (const [name, value] of Object.entries(env)) sandbox.env[name] = value.replace(/^~/, sandbox.home);
  sandbox.ok('init', '--agent', agent);
  return sandbox;
}

const problems = (sandbox: Sandbox): string[] => readStatus(sandbox.host).problems;
const settingsIn = (sandbox: Sandbox, file: string) => JSON.parse(sandbox.read(join(sandbox.home, file)) as string);

function troubles(sandbox: Sandbox): string[] {
  const findings: Finding[] = JSON.parse(sandbox.run('doctor', '--json').stdout).findings;
  return findings
    .filter(({ level, check }) => level !== 'ok' && check !== 'tmux')
    .map(({ level, message }) => `${level}: ${message}`);
}

describe('hooks that are turned off', () => {
  test.each([
    ['claude', '.claude/settings.local.json', '{ "disableAllHooks": true }', 'disableAllHooks'],
    ['droid', '../.factory/settings.json', '{ "hooks": { "hooksDisabled": true } }', 'hooksDisabled'],
    ['gemini', '.gemini/settings.json', '{ "hooksConfig": { "enabled": false } }', 'hooksConfig.enabled'],
    [
      'gemini',
      '.gemini/settings.json',
      '{ "hooksConfig": { "disabled": ["/bin/sh \\"/x/rewind-tui/hook.sh\\" gemini"] } }',
      'hooksConfig.disabled',
    ],
    ['codex', '../.codex/config.toml', 'model = "m"\n[features] # mine\nhooks = false\n', 'features.hooks'],
    ['codex', '../.codex/config.toml', 'features = { plugins = true, hooks = false }\n', 'features.hooks'],
    [
      'codex',
      '../.codex/config.toml',
      '[hooks.state."HOME/.codex/hooks.json:pre_tool_use:0:0"]\nenabled = false\n',
      'pre_tool_use:0:0.enabled',
    ],
  ])('%s: by %s, with %j', (agent, file, text, setting) => {
    const sandbox = installed(agent);
    expect(problems(sandbox)).toEqual([]);
    sandbox.write(file, text.replace('HOME', sandbox.home));
    expect(problems(sandbox)).toEqual([expect.stringContaining(`${setting}" in ~/`)]);
    expect(troubles(sandbox)).toEqual([expect.stringMatching(/^problem: .* turns them off/)]);
  });

  test('a later file can turn them on again', () => {
    const sandbox = installed();
    sandbox.writeAll({
      '.claude/settings.json': '{ "disableAllHooks": true }',
      '.claude/settings.local.json': '{ "disableAllHooks": false }',
    });
    expect(problems(sandbox)).toEqual([]);
  });
});

test.each([
  ['claude', 'CLAUDE_CONFIG_DIR', 'settings.json'],
  ['droid', 'FACTORY_HOME_OVERRIDE', '.factory/hooks.json'],
  ['codex', 'CODEX_HOME', 'hooks.json'],
  ['gemini', 'GEMINI_CLI_HOME', '.gemini/settings.json'],
])('%s: a folder that %s has moved is named, and init goes there', (agent, variable, file) => {
  const sandbox = installed(agent);
  sandbox.env[variable] = join(sandbox.home, 'work');
  expect(problems(sandbox)).toEqual([expect.stringContaining(`${variable} has moved`)]);
  sandbox.ok('init', '--agent', agent);
  expect([sandbox.read(join(sandbox.home, 'work', file)), problems(sandbox)]).toEqual([
    expect.stringContaining('hook.sh'),
    [],
  ]);
});

test('a hook that is listed twice is named, unless the agent merges the two', () => {
  const [claude, droid] = [installed(), installed('droid')];
  claude.ok('init', '--agent', 'claude', '--scope', 'project');
  droid.ok('init', '--agent', 'droid', '--scope', 'project');
  expect([problems(claude), problems(droid)]).toEqual([[], [expect.stringMatching(/listed twice, in .* and /)]]);
  const settings = settingsIn(claude, '.claude/settings.json');
  settings.hooks.Stop.push(settings.hooks.Stop[0]);
  claude.write('../.claude/settings.json', JSON.stringify(settings));
  expect(troubles(claude)).toEqual([expect.stringContaining('for Stop is listed twice')]);
});

test('a store that cannot be written is a problem, although no hook could leave word of it', () => {
  const sandbox = installed();
  sandbox.dropPrivileges();
  sandbox.exec('chmod', ['-R', 'a-w', join(sandbox.home, '.local/share/rewind-tui')]);
  expect(sandbox.json('status').problems).toEqual([expect.stringContaining('cannot be written')]);
  expect(troubles(sandbox)).toContainEqual(expect.stringMatching(/^problem: .* cannot be written/));
});

describe('the recorder', () => {
  test('one that keeps dying is named, until one has ended in good order', async () => {
    const sandbox = installed();
    for (let deaths = 0; deaths < 3; deaths++) {
      expect(problems(sandbox)).toEqual([]);
      const { pid } = sandbox.json('start');
      await killAndWait(pid);
    }
    expect(problems(sandbox)).toEqual([expect.stringContaining('failed 3 times')]);
    sandbox.ok('start');
    sandbox.ok('stop');
    expect(problems(sandbox)).toEqual([]);
  });

  test('doctor finds that none can start, and leaves nothing of its trial behind', () => {
    const sandbox = installed();
    expect([troubles(sandbox), sandbox.workers()]).toEqual([[], []]);
    sandbox.link('mkfifo', '/usr/bin/false');
    expect(troubles(sandbox)).toEqual([expect.stringContaining('no recorder started: mkfifo failed')]);
  });

  test.each([
    ['cannot hand an event over', 'return', 'not through the recorder'],
    ['hangs once it reaches one', '[ -p "$home/routes$PWD/.recorder/calls" ] && sleep 600; return', 'did not end'],
  ])('doctor finds a launcher that %s', (_, fault, message) => {
    const sandbox = installed();
    const copy = join(sandbox.folder, 'package');
    fs.cpSync(join(ROOT, 'hooks'), join(copy, 'hooks'), { recursive: true });
    fs.cpSync(join(ROOT, 'dist'), join(copy, 'dist'), { recursive: true });
    const [launcher, pointer] = [
      join(copy, 'hooks/launcher.sh'),
      join(sandbox.home, '.local/share/rewind-tui/installed'),
    ];
    sandbox.write(launcher, sandbox.read(launcher)?.replace('hand_over() {', () => `hand_over() {\n${fault}`) ?? '');
    sandbox.write(pointer, sandbox.read(pointer)?.replace(`\n${ROOT}\n`, `\n${copy}\n`) ?? '');
    expect(troubles(sandbox)).toEqual([expect.stringContaining(message)]);
  });
});

describe('an agent that has run while no hook arrived', () => {
  const unheard = (sandbox: Sandbox) => new ScriptedSession(sandbox.home, sandbox.project, async () => {}).start();

  test('is named, until a session of it is heard again', async () => {
    const sandbox = installed();
    await (await sandbox.session()).turn('Heard');
    expect(problems(sandbox)).toEqual([]);
    await (await unheard(sandbox)).turn('Unheard');
    expect(problems(sandbox)).toEqual([
      expect.stringMatching(/Claude Code had a prompt here .*no hook arrived.*sandbox/),
    ]);
    expect(troubles(sandbox)).toEqual([expect.stringMatching(/^problem: .*no hook arrived/)]);
    await (await sandbox.session()).turn('Heard again');
    expect(problems(sandbox)).toEqual([]);
  });

  test('is named when the hooks stop in the middle of a session', async () => {
    const sandbox = installed();
    let isHeard = true;
    const fire = async (payload: Record<string, unknown>) => isHeard && sandbox.fire(payload);
    sandbox.skew = -5 * MINUTE;
    const session = await new ScriptedSession(sandbox.home, sandbox.project, fire).start();
    await session.turn('Heard');
    [sandbox.skew, isHeard] = [0, false];
    await session.turn('Unheard');
    expect(problems(sandbox)).toEqual([expect.stringContaining('no hook arrived')]);
  });

  test('is not named for what came before init, for a fork that a rewind made, or where recording is off', async () => {
    const sandbox = new Sandbox();
    await (await unheard(sandbox)).turn('Before');
    sandbox.ok('init', '--agent', 'claude');
    expect(problems(sandbox)).toEqual([]);
    const session = await sandbox.session();
    for (const prompt of ['One', 'Two']) await session.turn(prompt, () => session.write(prompt, prompt));
    sandbox.ok('back', '--yes');
    expect(problems(sandbox).join()).not.toContain('no hook arrived');
    sandbox.configure({ enabled: false });
    await (await unheard(sandbox)).turn('Off');
    expect(problems(sandbox).join()).not.toContain('no hook arrived');
  });
});

describe('the hook line and the program agree on the data folder', () => {
  function prompt(sandbox: Sandbox, env: Record<string, string> = {}): number {
    sandbox.configure({ recorder: { enabled: false } });
    const { command } = settingsIn(sandbox, '.claude/settings.json').hooks.UserPromptSubmit[0].hooks[0];
    const input = JSON.stringify({
      hook_event_name: 'UserPromptSubmit',
      session_id: 's',
      cwd: sandbox.project,
      prompt: 'Go',
    });
    sandbox.exec('/bin/sh', ['-c', command], { input, env });
    return sandbox.checkpoints('prompt').length;
  }

  test('when XDG_DATA_HOME is relative, and so counts for nothing', () => {
    const sandbox = installed('claude', { XDG_DATA_HOME: 'data' });
    expect([prompt(sandbox), troubles(sandbox), sandbox.checkpoints().length]).toEqual([1, [], 2]);
  });

  test("when the agent lacks the variable that the user's shell has", () => {
    const sandbox = installed('claude', { XDG_DATA_HOME: '~/Library/Application Support' });
    expect([prompt(sandbox, { XDG_DATA_HOME: '' }), troubles(sandbox)]).toEqual([1, []]);
  });

  test('or else that is named, and init mends the line', () => {
    const sandbox = installed();
    sandbox.env.XDG_DATA_HOME = 'data';
    expect(problems(sandbox)).toEqual([expect.stringContaining('leads to data/rewind-tui')]);
    sandbox.ok('init');
    expect([prompt(sandbox), problems(sandbox)]).toEqual([1, []]);
  });
});

test('Codex gets no timeout that it would warn of, also in place of an earlier one', () => {
  const sandbox = installed('codex');
  const file = join(sandbox.home, '.codex/hooks.json');
  const fresh = sandbox.read(file) as string;
  const { hooks } = JSON.parse(fresh);
  expect(['SessionEnd', 'Interrupt', 'Stop'].map((event) => hooks[event][0].hooks[0].timeout)).toEqual([3, 3, 10]);
  sandbox.write(file, fresh.replaceAll('"timeout": 3', '"timeout": 10'));
  expect(troubles(sandbox)).toEqual([expect.stringContaining('(timeout)')]);
  sandbox.ok('init');
  expect(sandbox.read(file)).toBe(fresh);
});
