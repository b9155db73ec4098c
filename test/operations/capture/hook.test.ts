import fs from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { LiveRows } from '../../../src/operations/inspect/live-rows.ts';
import { onBothPaths } from '../../support/both-paths.ts';
import { RECORDINGS, replay } from '../../support/fixtures.ts';
import { Sandbox } from '../../support/sandbox.ts';

const SILENT = { status: 0, stdout: '', stderr: '' };

onBothPaths('a bad payload prints nothing, exits 0, and is recorded with its cause', async ({ sandbox, begin }) => {
  await begin();
  const cases = {
    '': 'is empty',
    '{"a":': 'not valid JSON',
    '[]': 'not a JSON object',
    '{"hook_event_name":"Stop"}': '"session_id"',
  };
  for (const [payload, cause] of Object.entries(cases)) {
    expect(await sandbox.installedHook(payload)).toEqual(SILENT);
    expect(sandbox.json('status').problems.at(-1)).toContain(cause);
  }
  expect(sandbox.checkpoints().at(-1)?.trigger).toBe('session-start');
});

onBothPaths('with a broken config, hooks go on with the defaults and say so', async ({ sandbox, begin }) => {
  const session = await begin();
  sandbox.write('.rewind.json', '{\n  "tier": oops\n}');
  await session.prompt('Still recorded');
  expect(sandbox.checkpoints('prompt')).toHaveLength(1);
  expect(sandbox.json('status').problems).toEqual([expect.stringContaining('.rewind.json, line 2')]);
});

test('`hook` exits 0 even when it is called wrongly', () => {
  const sandbox = new Sandbox();
  const input = JSON.stringify({ hook_event_name: 'SessionStart', session_id: 's', cwd: sandbox.project });
  expect(sandbox.exec('rewind-tui', ['hook', '--agent', 'nobody'], { input })).toEqual(SILENT);
  expect(sandbox.ok('status')).toContain('There is no agent "nobody"');
  expect(sandbox.run('hook', '--wrong').status).toBe(0);
  expect(sandbox.exec('rewind-tui', ['hook', '--agent', 'claude'], { input })).toEqual(SILENT);
  expect(sandbox.checkpoints()).toHaveLength(1);
});

test('`enabled false` turns one project off', async () => {
  const sandbox = new Sandbox();
  sandbox.ok('config', 'set', 'enabled', 'false');
  await sandbox.session();
  expect(sandbox.json('projects')).toEqual([]);
  expect(sandbox.read(join(sandbox.home, '.config/rewind-tui/config.json'))).toBeNull();
});

test('hooks installed at two scopes record each event once', async () => {
  const sandbox = new Sandbox();
  const fire = sandbox.fire.bind(sandbox);
  const session = await sandbox.session();
  sandbox.fire = (payload) => fire(payload).then(() => fire(payload));
  await session.turn('Write', () => session.write('a', 'a'));
  expect(
    sandbox
      .checkpoints()
      .map(({ trigger }) => trigger)
      .join(' '),
  ).toBe('session-start prompt pre-tool post-tool stop');
});

test.each(Object.entries(RECORDINGS))('the recording %s reads as a timeline', async (_, recording) => {
  const sandbox = new Sandbox();
  await replay(sandbox, recording);
  const rows = new LiveRows().of(sandbox.store, sandbox.checkpoints()).reverse();
  expect(rows.map(({ kind, title, remark }) => [kind, title, remark].filter(Boolean).join(' | '))).toMatchSnapshot();
});

test('a folder with no repository stays turned off when it is renamed', async () => {
  const sandbox = new Sandbox({ git: false });
  sandbox.save();
  sandbox.ok('config', 'set', 'enabled', 'false');
  const cwd = `${sandbox.project}-renamed`;
  fs.renameSync(sandbox.project, cwd);
  await sandbox.fire({ hook_event_name: 'UserPromptSubmit', session_id: 's', prompt: 'Private', cwd });
  const run = (...args: string[]) => sandbox.exec('rewind-tui', args, { cwd }).stdout;
  expect([JSON.parse(run('log', '--json')).length, run('config', 'get', 'enabled')]).toEqual([1, 'false\n']);
});

test.each([
  '{ "enabled": false',
  '{ "enabled": false, "tier": 3 }',
  '{enabled: false}',
  "{'enabled': false}",
  '{"enabled": False}',
  '{"enabled" false}',
  '{“enabled”: false}',
  "// It's off\n{ enabled = false }",
])('recording stays off with %s', async (text) => {
  const sandbox = new Sandbox();
  sandbox.write('.rewind.json', text);
  await (await sandbox.session()).turn('Private');
  expect(sandbox.json('projects')).toEqual([]);
});
