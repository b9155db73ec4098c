// What comes back with an agent: its mode, its model and its task list.
import fs from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import type { InPlaceEditing } from '../../../src/adapters/agents/conversation-store.ts';
import { adapterFor } from '../../../src/adapters/agents/registry.ts';
import { sessionId } from '../../../src/store/ids.ts';
import { Sandbox } from '../../support/sandbox.ts';
import { PlayedClaude } from './played.ts';

test.each([
  ['claude --model haiku --verbose', {}, 'claude --model haiku --verbose --resume s'],
  [
    'claude --model=haiku --permission-mode acceptEdits --effort max --verbose',
    { mode: 'plan', model: 'claude-sonnet-4-5[1m]', effort: 'low' },
    'claude --verbose --permission-mode plan --model claude-sonnet-4-5[1m] --effort low --resume s',
  ],
  [
    'claude --dangerously-skip-permissions',
    { mode: 'plan' },
    'claude --permission-mode plan --allow-dangerously-skip-permissions --resume s',
  ],
  ['claude --model opusplan', { model: 'claude-sonnet-5-6' }, 'claude --model opusplan --resume s'],
  [
    'claude --model haiku',
    { model: '--dangerously-skip-permissions', effort: 'auto' },
    'claude --model haiku --resume s',
  ],
  [
    'codex --dangerously-bypass-approvals-and-sandbox -m old --search',
    { mode: 'on-request/read-only', model: 'new' },
    'codex --search -a on-request -s read-only -m new resume s',
  ],
  ['codex -a never', { mode: 'reviewed/workspace-write' }, 'codex --approve-for-me resume s'],
  ['droid --auto high', { mode: 'auto-low' }, 'droid --auto low --resume s'],
  ['droid --auto high', { mode: 'spec' }, 'droid --use-spec --resume s'],
])('`%s` with %j is started as `%s`', (started, settings, expected) => {
  const argv = started.split(' ');
  const to = { session: sessionId('s'), isNew: false, prompt: null, settings };
  expect(
    adapterFor(argv[0] as string)
      .controller.startCommand(argv, to)
      .argv.join(' '),
  ).toBe(expected);
});

test.each([
  ['claude', 'plan', 'default', 'plan'],
  ['claude', 'bypassPermissions', 'acceptEdits', 'acceptEdits'],
  ['claude', 'bypassPermissions', 'from-the-future', 'default'],
  ['codex', 'never/read-only', 'on-request/danger-full-access', 'on-request/read-only'],
  ['droid', 'auto-high', 'off', 'off'],
])('%s: of %s and %s, %s is the stricter', (agent, a, b, stricter) => {
  const { controller } = adapterFor(agent);
  expect([controller.stricterMode?.(a, b), controller.stricterMode?.(b, a)]).toEqual([stricter, stricter]);
});

test("Claude Code's latest settings are those changed since its last reply", () => {
  const sandbox = new Sandbox();
  const session = new PlayedClaude(sandbox);
  const latest = () => session.store.latestSettings?.(session.ref);
  const command = (name: string, args: string, answer: string) => {
    session.add('user', `<command-name>/${name}</command-name>\n<command-args>${args}</command-args>`);
    session.add('user', `<local-command-stdout>${answer}</local-command-stdout>`);
  };
  session.put({ type: 'permission-mode', permissionMode: 'acceptEdits' });
  session.turn('one');
  expect(latest()).toEqual({});
  command('model', 'sonnet[1m]', 'Set model to `Sonnet 5.6` and saved as your default for new sessions');
  command('effort', 'low', 'Set effort level to low (saved as your default for new sessions)');
  command('model', 'opus', 'Kept model as `Sonnet 5.6`');
  session.put({ type: 'permission-mode', permissionMode: 'plan' });
  expect(latest()).toEqual({ mode: 'plan', model: 'sonnet[1m]', effort: 'low' });
  sandbox.write(join(sandbox.home, '.claude/settings.json'), '{"model":"haiku"}');
  command('model', '', 'Set model to `Haiku` and saved as your default for new sessions');
  expect(latest()?.model).toBe('haiku');
});

test('a mode that Claude Code only repeats, or exits with unchanged, is possible but not certain', () => {
  const session = new PlayedClaude(new Sandbox());
  const latest = () => session.store.latestSettings?.(session.ref);
  session.put({ type: 'permission-mode', permissionMode: 'default' });
  session.turn('one');
  session.put({ type: 'cost-state' });
  expect(latest()).toEqual({ possibleMode: 'default' });
  session.turn('two');
  expect(latest()).toEqual({});
  session.put({ type: 'permission-mode', permissionMode: 'default' });
  expect(latest()).toEqual({ possibleMode: 'default' });
});

describe("Claude Code's task list", () => {
  const THEN = {
    '1.json': { id: '1', subject: 'Sand', status: 'in_progress', blocks: ['2'], blockedBy: [] },
    '2.json': { id: '2', subject: 'Paint', status: 'pending', blocks: [], blockedBy: ['1'] },
    '9.json': { id: '9', subject: "A teammate's", blocks: [], blockedBy: [] },
    '.highwatermark': 3,
  };

  function withTasks() {
    const sandbox = new Sandbox();
    const session = new PlayedClaude(sandbox);
    const folder = (id: string) => join(sandbox.home, '.claude/tasks', id);
    const create = (id: string, subject: string) => session.call('TaskCreate', { subject }, { task: { id } });
    session.ask('one');
    for (const [index, subject] of ['Sand', 'Paint', 'Mistake'].entries()) create(String(index + 1), subject);
    session.call('TaskUpdate', { taskId: '1', status: 'in_progress', addBlocks: ['2', '3'] });
    session.call('TaskUpdate', { taskId: '3', status: 'deleted' });
    session.call('TaskUpdate', { taskId: '2', status: 'completed' }, { success: false });
    session.ask('two');
    session.call('TaskUpdate', { taskId: '1', status: 'completed' });
    session.call('TaskUpdate', { taskId: '2', status: 'deleted' });
    create('4', 'Varnish');
    const now = { '1.json': { id: '1', status: 'completed' }, '4.json': { id: '4' }, '9.json': THEN['9.json'] };
    for (const [name, task] of Object.entries(now))
      sandbox.write(join(folder(session.ref.session), name), JSON.stringify(task));
    const tasksOf = (id: string) =>
      Object.fromEntries(
        fs.readdirSync(folder(id)).map((name) => [name, JSON.parse(sandbox.read(join(folder(id), name)) ?? '')]),
      );
    return { sandbox, session, now, tasksOf };
  }

  test('is in a fork as it was at that prompt', async () => {
    const { session, now, tasksOf } = withTasks();
    expect(tasksOf((await session.fork(session.before('two'))).session)).toEqual(THEN);
    expect(tasksOf(session.ref.session)).toEqual(now);
  });

  test('goes back with a cut in place, and returns with the backup', async () => {
    const { sandbox, session, now, tasksOf } = withTasks();
    const inPlace = session.store.inPlace as InPlaceEditing;
    fs.appendFileSync(session.ref.transcript, '{"half a li');
    const whole = sandbox.read(session.ref.transcript);
    const tree = inPlace.backUp(sandbox.store, session.ref);
    await inPlace.truncate(session.open(), session.before('two'));
    expect(tasksOf(session.ref.session)).toEqual(THEN);
    await inPlace.putBack(sandbox.store, { ...session.ref, file: 'backup', tree });
    expect([tasksOf(session.ref.session), sandbox.read(session.ref.transcript)]).toEqual([now, whole]);
  });
});
