// Droid's terminal interface needs a vendor login, so the real one is driven through its headless JSON-RPC mode.

import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { expect, test } from 'vitest';
import { Timeline } from '../../src/model/timeline.ts';
import { Sandbox, until } from '../support/sandbox.ts';
import { type Call, MockModel } from './mock-model.ts';

async function setUp() {
  const sandbox = new Sandbox();
  const model = await MockModel.start(sandbox);
  sandbox.link('droid', process.env.REWIND_TEST_DROID as string);
  Object.assign(sandbox.env, {
    FACTORY_DROID_AUTO_UPDATE_ENABLED: 'false',
    FACTORY_DISABLE_KEYRING: '1',
    OTEL_SDK_DISABLED: 'true',
  });
  const settings = {
    cloudSessionSync: false,
    customModels: [{ model: 'mock', displayName: 'mock', provider: 'anthropic', baseUrl: model.url, apiKey: 'none' }],
    sessionDefaultSettings: { model: 'custom:mock-0' },
    hooks: { Stop: [{ hooks: [{ type: 'command', command: `echo ran >> ${sandbox.home}/own-hook` }] }] },
  };
  sandbox.write(join(sandbox.home, '.factory/settings.json'), JSON.stringify(settings));
  sandbox.write('old.txt', 'old\n');
  sandbox.ok('init');
  const checkpoints = (trigger: string) =>
    [...Timeline.of(sandbox.open().store).withForeign()].filter((one) => one.trigger === trigger).reverse();

  /** Opens a session, plays some prompts, and ends the process. */
  async function play(session: string | null, ...prompts: string[]): Promise<void> {
    const child = spawn('droid', ['exec', '--input-format', 'stream-jsonrpc', '--output-format', 'stream-jsonrpc'], {
      cwd: sandbox.project,
      env: sandbox.env,
      stdio: ['pipe', 'pipe', 'ignore'],
    });
    sandbox.onDispose(() => child.kill('SIGKILL'));
    const received: {
      id?: string;
      method?: string;
      error?: unknown;
      params?: { notification?: { newState?: string } };
    }[] = [];
    createInterface({ input: child.stdout }).on('line', (line) => received.push(JSON.parse(line)));
    const call = async (method: string, params: object) => {
      const id = `${method}-${received.length}`;
      child.stdin.write(
        `${JSON.stringify({ jsonrpc: '2.0', factoryApiVersion: '1.0.0', type: 'request', id, method: `droid.${method}`, params })}\n`,
      );
      expect(
        (await until(() => received.find((message) => message.id === id && !message.method), method, 40_000)).error,
      ).toBeUndefined();
    };
    if (session) await call('load_session', { sessionId: session });
    else
      await call('initialize_session', {
        machineId: 'test',
        cwd: sandbox.project,
        modelId: 'custom:mock-0',
        autonomyLevel: 'high',
      });
    for (const prompt of prompts) {
      const [ended, seen] = [checkpoints('stop').length, received.length];
      await call('add_user_message', { text: `[${prompt}]` });
      await until(
        () =>
          checkpoints('stop').length > ended &&
          received.slice(seen).some(({ params }) => params?.notification?.newState === 'idle'),
        `turn ${prompt}`,
        40_000,
      );
    }
    child.stdin.end();
    await once(child, 'exit');
  }

  const create = (path: string): Call => ['Create', { file_path: sandbox.path(path), content: `${path}\n` }];
  const execute = (command: string): Call => [
    'Execute',
    { command, summary: 'Run it', riskLevel: 'low', riskLevelReason: 'A test' },
  ];
  model.script('one', [create('a.txt')]);
  model.script('two', [execute('rm old.txt; exit 3')], [create('p.txt'), create('q.txt')]);
  const remembered = async (session: string) => {
    await play(session, 'probe');
    return model.history().slice(0, -1);
  };
  const files = () => Object.keys(sandbox.state()).sort();
  await play(null, 'one', 'two');
  const run = (prompt: string, command: string) => {
    model.script(prompt, [execute(command)]);
    return play(null, prompt);
  };
  return { sandbox, checkpoints, remembered, files, run };
}

const TURN_ONE = ['[one]', 'call Create', 'result Create', 'finished one'];

test("Droid's hooks record its turns, and its own hooks still run", async () => {
  const { sandbox, checkpoints } = await setUp();
  expect(sandbox.read(join(sandbox.home, 'own-hook'))).toBe('ran\nran\n');
  const shown = sandbox.json('show', checkpoints('prompt')[1]?.id as string);
  expect(shown).toMatchObject({ agent: 'droid', prompt: '[two]', reply: 'finished two' });
  // The deletion was made by a command that failed, for which Droid fires no hook.
  expect(shown.changes.map(({ path }: { path: string }) => path)).toEqual(['old.txt', 'p.txt', 'q.txt']);
  expect(sandbox.json('status').problems).toEqual([]);
});

test('Droid resumes a conversation that was cut at a prompt, inside a batch of calls, or at its start', async () => {
  const { sandbox, checkpoints, remembered, files } = await setUp();
  const restore = (id: string | undefined) => sandbox.json('restore', id as string, '--yes').conversation.session;
  const inBatch = restore(checkpoints('pre-tool').at(-1)?.id);
  expect(files()).toEqual(['a.txt', 'p.txt']);
  expect(await remembered(inBatch)).toEqual([
    ...TURN_ONE,
    '[two]',
    'call Execute',
    'result Execute',
    'call Create',
    'result Create',
  ]);

  const atPrompt = restore(checkpoints('prompt')[1]?.id);
  expect(files()).toEqual(['a.txt', 'old.txt']);
  expect(await remembered(atPrompt)).toEqual(TURN_ONE);

  const atStart = restore(checkpoints('prompt')[0]?.id);
  expect(files()).toEqual(['old.txt']);
  expect(await remembered(atStart)).toEqual([]);
});

test('Droid resumes a conversation that was cut in place, and again after the undo', async () => {
  const { sandbox, checkpoints, remembered, files } = await setUp();
  const { session } = sandbox.json('back', '--in-place', '--yes').conversation;
  expect(session).toBe(checkpoints('prompt')[0]?.anchor?.session);
  expect(await remembered(session)).toEqual(TURN_ONE);
  sandbox.ok('undo', '--yes');
  expect(files()).toEqual(['a.txt', 'p.txt', 'q.txt']);
  expect((await remembered(session)).at(-1)).toBe('finished two');
});

test("`log` says how Droid's tests ended, though it sends no hook for a failure", async () => {
  const { sandbox, run } = await setUp();
  sandbox.write('test.sh', '#!/bin/sh\nexit $1\n', 0o755);
  await run('passing', './test.sh 0');
  await run('failing', './test.sh 3');
  expect(sandbox.ok('log')).toMatch(/\[failing\] {2}tests failed\n.*\[passing\] {2}tests passed\n/);
});
