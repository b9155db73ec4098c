import { spawn } from 'node:child_process';
import fs from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { hashPrompt } from '../../../src/adapters/agents/payload.ts';
import { adapterFor } from '../../../src/adapters/agents/registry.ts';
import { ScriptedSession } from '../../../src/apps/demo/scripted-session.ts';
import { VARIABLES } from '../../../src/operations/recorder/call.ts';
import { ROOT, Sandbox } from '../../support/sandbox.ts';
import { PlayedClaude, PlayedCodex } from './played.ts';

test.each([
  ['claude', 'Stop', 'done', 'Turn ended'],
  ['claude', 'Interrupt', 'interrupted', 'Turn interrupted'],
  ['claude', 'StopFailure', 'failed', 'Turn ended by an API error'],
  ['codex', 'Stop', 'done', 'Turn ended'],
  ['codex', 'Interrupt', 'interrupted', 'Turn interrupted'],
  ['droid', 'Stop', 'done', 'Turn ended'],
  ['gemini', 'AfterAgent', 'done', 'Turn ended'],
])('%s: %s ends a turn as %s', (agent, name, ending, description) => {
  const event = adapterFor(agent).events.parse({ hook_event_name: name, session_id: 'one' }, {});
  expect(event).toMatchObject({ trigger: 'stop', ending, description });
});

test('the launcher passes on the variables that the adapters ask for, in the order that the recorder reads them', () => {
  const launcher = fs.readFileSync(join(ROOT, 'hooks/launcher.sh'), 'utf8');
  const sent = /"\$package" (.*?) end >&8/s.exec(launcher)?.[1] ?? '';
  expect(sent.match(/[A-Z_]+/g)).toEqual(VARIABLES);
});

const parse = (agent: string, name: string, fields: object = {}, env = {}) =>
  adapterFor(agent).events.parse({ hook_event_name: name, session_id: 'one', ...fields }, env);
const BASH = { tool_name: 'Bash', tool_input: { command: 'make' } };

test("an event has the settings that its payload has, unless they are a subagent's", () => {
  const fields = { ...BASH, permission_mode: 'plan', model: 'claude-sonnet-4-5[1m]', effort: { level: 'low' } };
  expect(parse('claude', 'PreToolUse', fields)?.settings).toEqual({ mode: 'plan', model: fields.model, effort: 'low' });
  expect(parse('claude', 'UserPromptSubmit', { permission_mode: 'plan' })?.settings).toStrictEqual({ mode: 'plan' });
  expect(parse('claude', 'PreToolUse', { ...fields, agent_id: 'helper' })?.settings).toBeUndefined();
  expect(parse('droid', 'Stop', { permission_mode: 'auto-low' })?.settings).toEqual({ mode: 'auto-low' });
});

test("Codex's mode comes from its rollout, since a payload calls a read-only session one that bypasses permissions", () => {
  const session = new PlayedCodex(new Sandbox());
  const fields = { transcript_path: session.ref.transcript, permission_mode: 'bypassPermissions', model: 'gpt' };
  session.add('turn_context', { approval_policy: 'never', sandbox_policy: { type: 'read-only' } });
  expect(parse('codex', 'UserPromptSubmit', fields)?.settings).toEqual({ mode: 'never/read-only', model: 'gpt' });
  expect(parse('codex', 'Stop', fields)?.settings).toEqual({ model: 'gpt' });
});

test('a finished call says how long it ran', () => {
  expect(parse('claude', 'PostToolUseFailure', { ...BASH, duration_ms: 0 })?.duration).toBe(0);
  expect(parse('claude', 'PostToolUse', { ...BASH, duration_ms: 40 })?.duration).toBe(40);
  expect(parse('claude', 'PostToolUse', BASH)?.duration).toBeUndefined();
});

test.each([
  ['claude', 'PreToolUse', BASH, undefined],
  ['claude', 'PreToolUse', { ...BASH, tool_input: { run_in_background: true } }, true],
  ['claude', 'PostToolUse', { ...BASH, tool_response: { backgroundTaskId: 'b1', timedOutAfterMs: 1000 } }, true],
  ['claude', 'PreToolUse', { ...BASH, tool_name: 'Monitor' }, true],
  ['gemini', 'BeforeTool', { tool_name: 'run_shell_command', tool_input: { is_background: true } }, true],
  ['droid', 'PreToolUse', { tool_name: 'Execute', tool_input: { fireAndForget: true } }, true],
])('%s: %s with %j runs in the background: %s', (agent, name, fields, isBackground) => {
  expect(parse(agent, name, fields)?.tool).toMatchObject({ kind: 'shell', isBackground });
});

const dialog = (details: object) => ({ notification_type: 'ToolPermission', details });

test.each([
  ['claude', 'PermissionRequest', BASH, { name: 'Bash', command: 'make' }],
  ['codex', 'PermissionRequest', BASH, { name: 'Bash', command: 'make' }],
  ['gemini', 'Notification', dialog({ type: 'exec', command: 'make' }), { name: 'run_shell_command', command: 'make' }],
  [
    'gemini',
    'Notification',
    dialog({ type: 'edit', title: 'Confirm Write: a', filePath: '/a' }),
    { name: 'write_file', files: ['/a'] },
  ],
  [
    'gemini',
    'Notification',
    dialog({ type: 'edit', title: 'Confirm Edit: a', filePath: '/a' }),
    { name: 'replace', files: ['/a'] },
  ],
  ['gemini', 'Notification', dialog({ type: 'mcp', serverName: 'db', toolName: 'drop' }), { name: 'mcp_db_drop' }],
])('%s: %s with %j asks for permission', (agent, name, fields, tool) => {
  expect(parse(agent, name, fields)).toMatchObject({ trigger: 'permission', tool });
});

test.each(['claude', 'codex', 'droid', 'gemini'])('%s: a resumed session continues no other', (agent) => {
  const continues = (source: string) => parse(agent, 'SessionStart', { source })?.isContinuation;
  expect(['startup', 'resume', 'clear', 'fork'].filter(continues)).toEqual(['clear', 'fork']);
});

test.each([
  ['claude', '/mend login page', '/mend login page'],
  ['claude', '<ide_opened_file>a.ts</ide_opened_file>\n<ide_selection>x\ny</ide_selection>\nfix it', 'fix it'],
  ['claude', 'what is <ide_selection>x</ide_selection>?', 'what is <ide_selection>x</ide_selection>?'],
  ['claude', '<task-notification>\n<task-id>b1</task-id>', undefined],
  ['claude', '<teammate-message teammate_id="a">Done</teammate-message>', undefined],
  ['codex', '# Context from my IDE setup:\n\n## Active file: a.ts\n\n## My request for Codex:\nfix it', 'fix it'],
])('%s: of the prompt %j, a person typed %j', (agent, prompt, typed) => {
  expect(parse(agent, 'UserPromptSubmit', { prompt })).toMatchObject({ trigger: 'prompt', prompt: typed });
});

test('scheduled prompts are known by their whole text, also those that are cut short or outlast the session', () => {
  const sandbox = new Sandbox();
  const session = new PlayedClaude(sandbox);
  const long = 'check the build '.repeat(100);
  session.call('CronCreate', { cron: '* * * * *', prompt: long });
  sandbox.write('.claude/scheduled_tasks.json', JSON.stringify({ tasks: [{ prompt: 'nightly' }] }));
  const env = { CLAUDE_PROJECT_DIR: sandbox.project };
  const session_crons = [{ prompt: 'tick' }, { prompt: `${long.slice(0, 1000)}… [+600 chars]` }];
  const stop = parse('claude', 'Stop', { transcript_path: session.ref.transcript, session_crons }, env);
  expect(stop?.scheduled).toEqual(['tick', long, 'nightly'].map(hashPrompt));
  expect(parse('claude', 'UserPromptSubmit', { prompt: 'nightly' }, env)).toMatchObject({ prompt: undefined });
});

test('Copilot CLI: a prompt in Plan mode is recorded as typed, and a report as no prompt', () => {
  const promptOf = (prompt: string) => parse('copilot', 'UserPromptSubmit', { prompt })?.prompt;
  expect(promptOf('[[PLAN]] I want a plan. Please:\n1. Think\n\nMy request: add a page')).toBe('add a page');
  expect(promptOf('<system_notification>\nA command has exited.')).toBeUndefined();
});

test('Copilot CLI: a patch names its files, and a command that was sent to the background has not ended', () => {
  const patch = { tool_name: 'Edit', tool_input: '*** Begin Patch\n*** Add File: p.txt\n+p\n*** End Patch\n' };
  expect(parse('copilot', 'PreToolUse', patch)?.tool).toMatchObject({ name: 'apply_patch', files: ['p.txt'] });
  const tool_result = { text_result_for_llm: '<command with shellId: 0 moved to background by the user.>' };
  expect(parse('copilot', 'PostToolUse', { ...BASH, tool_result })?.tool?.isBackground).toBe(true);
});

test("Copilot CLI: a session's start that arrives after its first prompt does not end that turn", async () => {
  const sandbox = new Sandbox();
  const common = { session_id: 'one', cwd: sandbox.project, prompt: 'Build it', source: 'new', ...BASH };
  for (const name of ['UserPromptSubmit', 'SessionStart', 'PreToolUse'])
    await sandbox.fire({ ...common, hook_event_name: name }, 'copilot');
  const [prompt, ...others] = sandbox.checkpoints();
  expect(others.map(({ trigger, turn }) => [trigger, turn])).toEqual([['pre-tool', prompt?.id]]);
});

test('Pi: a skill is recorded as its command, and a path as Pi reads it', () => {
  const prompt = '<skill name="mend" location="/skills/mend.md">\nDo it well.\n</skill>\n\nlogin page';
  expect(parse('pi', 'prompt', { prompt })?.prompt).toBe('/skill:mend login page');
  const call = { tool_name: 'write', tool_input: { path: '@~/notes.md' } };
  expect(parse('pi', 'tool_call', call, { HOME: '/home/dev' })?.tool?.files).toEqual(['/home/dev/notes.md']);
});

test('a command still owns its changes when a call beside it has begun and ended', async () => {
  const sandbox = new Sandbox();
  const fire = (hook_event_name: string, fields: object) =>
    sandbox.fire({ hook_event_name, session_id: 'one', cwd: sandbox.project, ...fields }, 'pi');
  const write = { tool_call_id: 'second', tool_name: 'write', tool_input: { path: 'written' } };
  await fire('prompt', { prompt: 'Build it' });
  await fire('tool_call', { tool_call_id: 'first', tool_name: 'bash', tool_input: { command: 'make' } });
  await fire('tool_call', write);
  sandbox.writeAll({ made: '', written: '' });
  await fire('tool_result', write);
  const [command, edit] = sandbox.checkpoints('pre-tool');
  const owners = sandbox
    .checkpoints()
    .at(-1)
    ?.authors?.map(({ step, paths }) => [paths.join(), step]);
  expect(Object.fromEntries(owners ?? [])).toEqual({ made: command?.id, written: edit?.id });
});

test("a queued prompt is a turn also when its turn's last hook comes before its records", async () => {
  const sandbox = new Sandbox();
  const session = await new ScriptedSession(sandbox.home, sandbox.project, (payload) => sandbox.fire(payload)).start();
  await session.prompt('one');
  await session.hook('UserPromptSubmit', { prompt: 'two' });
  await session.reply('Finished one.');
  const last = JSON.parse(fs.readFileSync(session.transcript, 'utf8').trim().split('\n').at(-1) ?? '');
  const records = [
    { type: 'user', uuid: 'asked', parentUuid: last.uuid, promptId: 'second', message: { content: 'two' } },
    { type: 'assistant', uuid: 'said', parentUuid: 'asked', message: { content: [{ type: 'text', text: 'Yes.' }] } },
  ];
  const lines = records.map((record) => JSON.stringify(record)).join('\n');
  spawn('/bin/sh', ['-c', 'sleep 0.3; echo "$1" >>"$0"', session.transcript, lines], { env: sandbox.env });
  await session.hook('Stop', { prompt_id: 'second' });
  expect(sandbox.checkpoints('prompt').flatMap(({ prompt }) => prompt ?? [])).toEqual(['one', 'two']);
});
