// The real Codex and Gemini CLI, in tmux.
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, test } from 'vitest';
import { signalProcess } from '../../src/base/processes.ts';
import { type Anchor, adapterFor } from '../../src/operations/index.ts';
import { liveAgents } from '../../src/store/live-agents.ts';
import { Sandbox, until } from '../support/sandbox.ts';
import { type Pane, TmuxServer } from '../support/tmux.ts';
import { startOtherModel } from './mock-others.ts';

const AGENTS = {
  codex: {
    flags: '--no-daemon -a never',
    ready: /›.*\n[\s\S]*gpt-6/i,
    configure(sandbox: Sandbox, url: string) {
      const settings = `model = "gpt-6-sol"\nmodel_provider = "mock"\ncheck_for_update_on_startup = false\nsandbox_mode = "danger-full-access"
        approval_policy = "never"\nfeatures = { daemon_updates = false, plugins = false }\nanalytics = { enabled = false }
        [model_providers.mock]\nname = "mock"\nbase_url = "${url}/v1"\nenv_key = "MOCK_KEY"\nwire_api = "responses"
        [projects."${sandbox.project}"]\ntrust_level = "trusted"\n`;
      sandbox.write(join(sandbox.home, '.codex/config.toml'), settings);
      sandbox.env.MOCK_KEY = 'none';
      // It runs commands in a login shell, which sets a PATH of its own.
      sandbox.write(join(sandbox.home, '.bash_profile'), `export PATH=${sandbox.env.PATH}\n`);
    },
    ownRewind: ['Escape', 'Escape', 'Enter'],
    async firstStart(pane: Pane) {
      await pane.sees('Hooks need review');
      for (const key of ['Down', 'Enter']) await sleep(700).then(() => pane.press(key));
      await pane.seesNo('Hooks need review');
    },
  },
  gemini: {
    flags: '--approval-mode yolo',
    ready: /Type your message/,
    configure(sandbox: Sandbox, url: string) {
      const settings = {
        security: { auth: { selectedType: 'gemini-api-key' } },
        model: { name: 'gemini-2.5-flash' },
        privacy: { usageStatisticsEnabled: false },
        general: { enableAutoUpdate: false, enableAutoUpdateNotification: false },
      };
      sandbox.write(join(sandbox.home, '.gemini/settings.json'), JSON.stringify(settings));
      sandbox.write(
        join(sandbox.home, '.gemini/trustedFolders.json'),
        JSON.stringify({ [sandbox.project]: 'TRUST_FOLDER' }),
      );
      Object.assign(sandbox.env, { GEMINI_API_KEY: 'none', GOOGLE_GEMINI_BASE_URL: url });
    },
    ownRewind: ['/rewind', 'Enter', 'Up', 'Enter', 'Enter'],
    async firstStart() {},
  },
};

async function launch(name: keyof typeof AGENTS, flags = AGENTS[name].flags, before = '') {
  const agent = AGENTS[name];
  const sandbox = new Sandbox();
  const model = await startOtherModel(sandbox);
  sandbox.link(name, join(process.env.REWIND_TEST_BIN as string, name));
  agent.configure(sandbox, model.url);
  const said = sandbox.ok('init');
  // Codex's daemon outlives its pane.
  sandbox.onDispose(() => liveAgents(sandbox.store).map((running) => signalProcess(running, 'SIGKILL')));
  const pane = await new TmuxServer(sandbox).shell(140, 60);
  await agent.firstStart(pane.enter(`${before}${name} ${flags}`));
  return {
    sandbox,
    pane,
    said,
    /** Plays a turn, and returns what the model was shown before its prompt. */
    async turn(prompt: string) {
      const ended = sandbox.checkpoints('stop').length;
      await pane.sees(agent.ready);
      await sleep(1500);
      await pane.type(`[${prompt}]`).sees(`[${prompt}]`);
      await sleep(400).then(() => pane.press('Enter'));
      await until(
        () => sandbox.checkpoints('stop').length > ended,
        () => `turn ${prompt} to end:\n${pane.screen()}`,
      );
      await sleep(300);
      return model.history().slice(0, -1);
    },
    async rewind(...args: string[]) {
      pane.server.run('send-keys', '-R', '-t', pane.id);
      const { stdout, stderr } = await sandbox.start('rewind-tui', [...args, '--yes', '--json']).done;
      expect(JSON.parse(stdout || '{}').conversation?.resumed, stderr + pane.screen()).toBe(true);
      await until(
        () => liveAgents(sandbox.store).length > 0,
        () => `the agent to be known:\n${pane.screen()}`,
      );
      return stderr;
    },
  };
}

const turns = (...names: string[]) => names.flatMap((name) => [`[${name}]`, `finished ${name}`]);

describe.each(['codex', 'gemini'] as const)('%s', (name) => {
  test('under `run` it is rewound twice with no prompt between, and then from inside', {
    timeout: 240_000,
  }, async () => {
    const flags = AGENTS[name].flags.replace('--no-daemon', '');
    const { sandbox, pane, turn, rewind } = await launch(name, flags, 'env -u TMUX -u TMUX_PANE rewind-tui run ');
    for (const prompt of ['one', 'two', 'three']) await turn(prompt);
    expect(await rewind('back')).toContain(`${name} is running again in its terminal`);
    await rewind('back');
    expect(liveAgents(sandbox.store).at(-1)?.argv.join(' ')).toContain(AGENTS[name].flags);
    expect(await turn('four')).toEqual(turns('one'));

    const [before] = liveAgents(sandbox.store);
    // Gemini CLI gives the command a terminal, so it would ask.
    for (const text of ['!', `rewind-tui back${name === 'gemini' ? ' --yes' : ''}`])
      await sleep(700).then(() => pane.type(text));
    await sleep(700).then(() => pane.press('Enter'));
    await until(
      () => liveAgents(sandbox.store).some(({ session }) => session !== before?.session),
      () => `the restart:\n${pane.screen()}`,
    );
    expect(Object.keys(sandbox.files())).toEqual(['one.txt']);
    expect(await turn('five')).toEqual(turns('one'));
  });

  test('is rewound to a prompt, to a step, and to its start, with an undo between', { timeout: 240_000 }, async () => {
    const { sandbox, pane, turn, rewind } = await launch(name);
    const files = () => Object.keys(sandbox.files()).join(' ');
    for (const prompt of ['one', 'two', 'three']) await turn(prompt);
    expect(sandbox.checkpoints('stop').at(-1)?.usage).toBe(10);
    await rewind('back', '2');
    expect([files(), pane.server.run('show-buffer')]).toEqual(['one.txt', '[two]']);
    expect(liveAgents(sandbox.store).at(-1)?.argv.join(' ')).toContain(AGENTS[name].flags);
    expect(await turn('four')).toEqual(turns('one'));

    await rewind('undo');
    expect(await turn('five')).toEqual(turns('one', 'two', 'three'));
    expect(await rewind('restore', sandbox.checkpoints('pre-tool').at(-1)?.id as string)).toContain(
      'only be cut between turns',
    );
    await rewind('back');
    expect(files()).toBe('one.txt two.txt');
    expect(await turn('six')).toEqual(turns('one', 'two'));
    await rewind('back', '3');
    expect([files(), await turn('seven')]).toEqual(['', []]);
    expect(sandbox.json('status').problems).toEqual([]);
  });

  test('`log` says how its tests ended', { timeout: 240_000 }, async () => {
    const { sandbox, turn } = await launch(name);
    sandbox.write('test.sh', '#!/bin/sh\nexit $1\n', 0o755);
    for (const prompt of ['exit3', 'exit0']) await turn(prompt);
    expect(sandbox.ok('log')).toMatch(/\[exit0\] {2}tests passed\n.*\[exit3\] {2}tests failed\n/);
  });

  test('is rewound after its own rewind, and its sessions are listed', { timeout: 240_000 }, async () => {
    const { sandbox, pane, turn, rewind } = await launch(name);
    const { conversations } = adapterFor(name);
    const dropped = () => conversations.droppedPrompts?.(sandbox.checkpoints('stop').at(-1)?.anchor as Anchor);
    for (const prompt of ['one', 'two']) await turn(prompt);
    expect(dropped()).toEqual([]);
    // That leaves the prompt in the input box, and the last key clears it.
    for (const key of [...AGENTS[name].ownRewind, 'C-u']) {
      await sleep(900);
      if (key.startsWith('/')) pane.type(key);
      else pane.press(key);
    }
    expect(await turn('three')).toEqual(turns('one'));
    const second = sandbox.checkpoints('prompt')[1]?.anchor;
    expect(dropped()).toEqual([name === 'codex' ? { promptId: second?.promptId } : { hash: second?.hash }]);
    await turn('four');
    expect(dropped()).toEqual([]);
    const listed = conversations.list(sandbox.host, sandbox.project);
    const prompts = listed.flatMap(({ session }) => conversations.prompts(session));
    expect(prompts.map(({ text }) => text)).toEqual(['[one]', '[two]', '[three]', '[four]']);

    await rewind('back');
    expect(await turn('five')).toEqual(turns('one', 'three'));
    await rewind('back', '2');
    expect(await turn('six')).toEqual(turns('one'));
  });
});

test('Codex comes back in Plan mode to a prompt that was sent in it', { timeout: 240_000 }, async () => {
  const { pane, turn, rewind } = await launch('codex');
  await turn('one');
  await sleep(900);
  await pane.press('BTab').sees('Plan mode (shift+tab');
  await turn('two');
  await rewind('back');
  expect(await turn('three')).toEqual(turns('one'));
  expect(pane.screen().trimEnd().split('\n').at(-1)).toContain('Plan mode');
});

test('Codex takes the mode and the model that a start command gives it', { timeout: 240_000 }, async () => {
  const { sandbox, pane, turn } = await launch('codex');
  const { conversations, controller } = adapterFor('codex');
  await turn('one');
  const session = sandbox.checkpoints('stop').at(-1)?.anchor as Anchor;
  expect(conversations.latestSettings?.(session)).toEqual({ mode: 'never/danger-full-access', model: 'gpt-6-sol' });
  for (const mode of ['never/read-only', 'on-request/workspace-write']) {
    await sleep(400).then(() => pane.type('/quit'));
    await sleep(700).then(() => pane.press('Enter'));
    await until(() => liveAgents(sandbox.store).length === 0, 'Codex to quit');
    const settings = { mode, model: 'gpt-6-sol' };
    const to = { session: session.session, isNew: false, prompt: null, settings };
    const started = ['codex', '--no-daemon', '--dangerously-bypass-approvals-and-sandbox'];
    await sleep(1000);
    pane.server.run('send-keys', '-R', '-t', pane.id);
    pane.enter(controller.startCommand(started, to).argv.join(' '));
    await turn(mode.replace(/\W/g, ''));
    expect(conversations.latestSettings?.(session)).toEqual(settings);
  }
});

test('Codex in its shared daemon is recorded, and is never signalled or cut in place', async () => {
  const { sandbox, turn, said } = await launch('codex', '');
  expect(said).toContain('review');
  await turn('one');
  await turn('two');
  const [{ pid, reason }] = sandbox.json('status').sessions;
  expect(reason).toContain('shared daemon');
  expect(sandbox.refusal('back', '--in-place', '--yes')).toContain('offsets');
  expect(sandbox.json('back', '--yes').conversation).toMatchObject({
    resumed: false,
    resumeCommand: expect.stringMatching(/^codex -a never -s danger-full-access -m gpt-6-sol resume /),
  });
  expect([sandbox.json('status').sessions[0].pid, sandbox.read('two.txt')]).toEqual([pid, null]);
});
