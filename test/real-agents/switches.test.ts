// What `status` says of an agent's settings, held against whether the real agent then runs our hooks.
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { Sandbox } from '../support/sandbox.ts';
import { copilot } from './copilot-profile.ts';
import { MockModel } from './mock-model.ts';
import { startOtherModel } from './mock-others.ts';
import { pi } from './pi-profile.ts';

const linkBin = (sandbox: Sandbox, name: string) =>
  sandbox.link(name, join(process.env.REWIND_TEST_BIN as string, name));

/** Each sets an agent up in a folder of its own, and returns the arguments that play one prompt. */
const AGENTS = {
  async claude(sandbox: Sandbox) {
    sandbox.link('claude', process.env.REWIND_TEST_CLAUDE as string);
    Object.assign(sandbox.env, {
      CLAUDE_CONFIG_DIR: join(sandbox.home, 'work'),
      ANTHROPIC_BASE_URL: (await MockModel.start(sandbox)).url,
      ANTHROPIC_API_KEY: 'none',
      CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
    });
    return ['-p', '[one]'];
  },
  async droid(sandbox: Sandbox) {
    sandbox.link('droid', process.env.REWIND_TEST_DROID as string);
    Object.assign(sandbox.env, {
      FACTORY_HOME_OVERRIDE: join(sandbox.home, 'work'),
      FACTORY_DROID_AUTO_UPDATE_ENABLED: 'false',
      FACTORY_DISABLE_KEYRING: '1',
      OTEL_SDK_DISABLED: 'true',
    });
    const model = {
      model: 'mock',
      displayName: 'mock',
      provider: 'anthropic',
      baseUrl: (await MockModel.start(sandbox)).url,
      apiKey: 'none',
    };
    sandbox.write('../work/.factory/settings.json', JSON.stringify({ cloudSessionSync: false, customModels: [model] }));
    return ['exec', '--model', 'custom:mock-0', '[one]'];
  },
  async codex(sandbox: Sandbox) {
    linkBin(sandbox, 'codex');
    Object.assign(sandbox.env, { CODEX_HOME: join(sandbox.home, 'work'), MOCK_KEY: 'none' });
    const { url } = await startOtherModel(sandbox);
    sandbox.write(
      '../work/config.toml',
      `model = "gpt-6-sol"\nmodel_provider = "mock"\nsandbox_mode = "danger-full-access"\nanalytics = { enabled = false }
      [model_providers.mock]\nname = "mock"\nbase_url = "${url}/v1"\nenv_key = "MOCK_KEY"\nwire_api = "responses"\n`,
    );
    return ['exec', '--disable', 'plugins', '[one]'];
  },
  async copilot(sandbox: Sandbox) {
    copilot.configure(sandbox, (await MockModel.start(sandbox)).url);
    sandbox.env.COPILOT_HOME = join(sandbox.home, 'work');
    sandbox.write('../work/config.json', JSON.stringify({ trustedFolders: [sandbox.project] }));
    return ['-p', '[one]'];
  },
  async pi(sandbox: Sandbox) {
    sandbox.env.PI_CODING_AGENT_DIR = join(sandbox.home, 'work');
    pi.configure(sandbox, (await MockModel.start(sandbox)).url);
    return ['-p', '[one]'];
  },
  async gemini(sandbox: Sandbox) {
    linkBin(sandbox, 'gemini');
    const { url } = await startOtherModel(sandbox);
    Object.assign(sandbox.env, {
      GEMINI_CLI_HOME: join(sandbox.home, 'work'),
      GEMINI_API_KEY: 'none',
      GOOGLE_GEMINI_BASE_URL: url,
    });
    sandbox.writeAll({
      '../work/.gemini/settings.json': JSON.stringify({
        security: { auth: { selectedType: 'gemini-api-key' } },
        model: { name: 'gemini-2.5-flash' },
        privacy: { usageStatisticsEnabled: false },
      }),
      '../work/.gemini/trustedFolders.json': JSON.stringify({ [sandbox.project]: 'TRUST_FOLDER' }),
    });
    return ['--yolo', '-p', '[one]'];
  },
};

const OFF = 'turns them off';
const SILENT = 'no hook arrived';
const TRUSTING = '--dangerously-bypass-hook-trust';

interface Case {
  readonly agent: keyof typeof AGENTS;
  /** Added to each file. */
  readonly files?: Record<string, string>;
  readonly flag?: string;
  readonly problem?: string;
}

function added(present: string | null, text: string): string {
  if (!text.startsWith('{')) return `${present ?? ''}${text}`;
  return JSON.stringify({ ...JSON.parse(present ?? '{}'), ...JSON.parse(text) });
}

const CASES: Case[] = [
  { agent: 'claude', files: { '.claude/settings.local.json': '{"disableAllHooks":true}' }, problem: OFF },
  {
    agent: 'claude',
    files: {
      '.claude/settings.json': '{"disableAllHooks":true}',
      '.claude/settings.local.json': '{"disableAllHooks":false}',
    },
  },
  { agent: 'claude', flag: '--setting-sources=project', problem: SILENT },
  { agent: 'droid' },
  { agent: 'droid', files: { '.factory/settings.json': '{"hooksDisabled":true}' } },
  { agent: 'droid', files: { '.factory/settings.json': '{"hooks":{"hooksDisabled":true}}' }, problem: OFF },
  { agent: 'droid', files: { '../work/.factory/hooks.json': '{"hooksDisabled":true}' }, problem: OFF },
  {
    agent: 'droid',
    files: {
      '.factory/hooks.json': '{"hooksDisabled":false}',
      '../work/.factory/hooks.json': '{"hooksDisabled":true}',
    },
  },
  { agent: 'droid', files: { '.factory/hooks.json': '{"hooksDisabled":true}' }, problem: OFF },
  { agent: 'codex', flag: TRUSTING },
  { agent: 'codex', problem: SILENT },
  { agent: 'codex', flag: TRUSTING, files: { '../work/config.toml': '[features]\nhooks = false\n' }, problem: OFF },
  {
    agent: 'codex',
    flag: TRUSTING,
    files: { '../work/config.toml': '[hooks.state."HOME/work/hooks.json:user_prompt_submit:0:0"]\nenabled = false\n' },
    problem: OFF,
  },
  { agent: 'copilot' },
  { agent: 'copilot', files: { '../work/settings.json': '{"disableAllHooks":true}' } },
  { agent: 'copilot', files: { '.github/copilot/settings.json': '{"disableAllHooks":true}' }, problem: OFF },
  { agent: 'copilot', files: { '.github/copilot/settings.local.json': '{"disableAllHooks":true}' }, problem: OFF },
  { agent: 'pi' },
  { agent: 'pi', flag: '--no-extensions', problem: SILENT },
  { agent: 'gemini' },
  { agent: 'gemini', files: { '.gemini/settings.json': '{"hooksConfig":{"enabled":false}}' }, problem: OFF },
];

test.each(CASES.map((one) => [JSON.stringify(one), one] as const))(
  '%s',
  { timeout: 120_000 },
  async (_, { agent, files = {}, flag, problem }) => {
    const sandbox = new Sandbox();
    const args = await AGENTS[agent](sandbox);
    // The line must also lead to a data folder that is not the usual one.
    sandbox.env.XDG_DATA_HOME = join(sandbox.home, 'my data');
    sandbox.configure({ recorder: { enabled: false } });
    sandbox.ok('init', '--agent', agent);
    for (const [file, text] of Object.entries(files))
      sandbox.write(file, added(sandbox.read(file), text.replace('HOME', sandbox.home)));
    const { status, stdout, stderr } = await sandbox.start(agent, [...args, ...(flag ? [flag] : [])], {
      env: { XDG_DATA_HOME: '' },
    }).done;
    expect(status, stdout + stderr).toBe(0);
    expect(stdout + stderr).not.toMatch(/timeout/i);
    // `droid exec` has no event for the prompt on its command line.
    expect(sandbox.checkpoints(agent === 'droid' ? 'stop' : 'prompt')).toHaveLength(problem ? 0 : 1);
    expect(sandbox.json('status').problems).toEqual(problem ? [expect.stringContaining(problem)] : []);
  },
);
