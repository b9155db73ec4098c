import fs from 'node:fs';
import { join } from 'node:path';
import { parse } from 'jsonc-parser';
import { describe, expect, test } from 'vitest';
import { installLauncher, launcherFiles } from '../../../src/operations/setup/launcher.ts';
import { Sandbox } from '../../support/sandbox.ts';

const THEIRS = '{ "hooks": [{ "type": "command", "command": "say done" }] }';
const VARIANTS = {
  'an empty file': '',
  'one line': `{"model":"opus","hooks":{"Stop":[${THEIRS}]}}`,
  'a BOM and CRLF': `\ufeff{\r\n  "model": "opus",\r\n  "hooks": {\r\n    "Stop": [${THEIRS}]\r\n  }\r\n}\r\n`,
  'comments, tabs and trailing commas': `// mine\n{\n\t"model": "opus", // the best\n\t"hooks": {\n\t\t"Stop": [\n\t\t\t${THEIRS}, /* loud */\n\t\t],\n\t},\n}`,
  'an empty table of hooks': '{\n    "hooks": {}\n}\n',
};
const read = (sandbox: Sandbox, file: string) => parse((sandbox.read(file) ?? '').replace(/^\ufeff/, ''));
const claudeFile = (sandbox: Sandbox) => join(sandbox.home, '.claude/settings.json');
const isKeptIn = (original: string, text: string) =>
  new RegExp([...original].map((one) => one.replace(/[^\w]/, '\\$&')).join('[^]*?')).test(text);

describe.each(Object.entries(VARIANTS))('settings with %s', (_, original) => {
  test('init only adds, twice changes nothing, and uninstall gives back the bytes', () => {
    const sandbox = new Sandbox().withOwnCache();
    const file = claudeFile(sandbox);
    sandbox.write(file, original, 0o600);
    const backup = /Backup: ~(.*)/.exec(sandbox.ok('init'))?.[1];
    const installed = sandbox.read(file) as string;
    expect(sandbox.read(sandbox.home + backup)).toBe(original);
    expect(isKeptIn(original, installed)).toBe(true);
    expect(read(sandbox, file).hooks.Stop.at(-1).hooks[0].command).toMatch(/ claude >\/dev\/null 2>&1; exit 0$/);
    if (original.includes('\r')) expect(installed).not.toMatch(/[^\r]\n/);
    const everything = sandbox.state(sandbox.home);
    sandbox.ok('init');
    expect(sandbox.state(sandbox.home)).toEqual(everything);
    sandbox.ok('uninstall');
    expect([sandbox.read(file), fs.statSync(file).mode & 0o777]).toEqual([original, 0o600]);
    expect(sandbox.checkpoints()).toHaveLength(1);
  });

  test('uninstall keeps what the user has changed since', () => {
    const sandbox = new Sandbox();
    const file = claudeFile(sandbox);
    sandbox.write(file, original);
    const before = read(sandbox, file);
    sandbox.ok('init');
    sandbox.write(file, sandbox.read(file)?.replace('{', '{ "later": 1,') ?? '');
    sandbox.ok('uninstall');
    expect(read(sandbox, file)).toEqual({ later: 1, ...before });
  });
});

test('broken JSON names the file, the line and the cause, and nothing is written', () => {
  const sandbox = new Sandbox().withOwnCache();
  sandbox.write(join(sandbox.home, '.factory/hooks.json'), '{\n  "a": 1\n  "b": 2\n}');
  sandbox.write(claudeFile(sandbox), '{}');
  const before = sandbox.state(sandbox.home);
  expect(sandbox.refusal('init')).toContain('hooks.json, line 3: not valid JSON (comma expected)');
  expect(sandbox.state(sandbox.home)).toEqual(before);
});

test('a link into a dotfiles repository stays a link', () => {
  const sandbox = new Sandbox();
  const real = join(sandbox.home, 'dotfiles/claude.json');
  sandbox.write(real, '{}');
  fs.mkdirSync(join(sandbox.home, '.claude'));
  fs.symlinkSync(real, claudeFile(sandbox));
  sandbox.ok('init');
  expect([fs.readlinkSync(claudeFile(sandbox)), sandbox.read(real)]).toEqual([
    real,
    expect.stringContaining('hook.sh'),
  ]);
});

test('--dry-run writes nothing, --tier switches, and --scope project stays in the project', () => {
  const sandbox = new Sandbox().withOwnCache();
  expect(sandbox.refusal('init')).toContain('No supported agent');
  expect(sandbox.ok('init', '--agent', 'claude', '--tier', 'minimal', '--dry-run')).toContain('would add');
  expect(fs.readdirSync(sandbox.home)).toEqual(['project']);
  for (const tier of ['minimal', 'aggressive']) {
    sandbox.ok('init', '--agent', 'claude', '--scope', 'project', '--tier', tier);
    expect(sandbox.json('status')).toMatchObject({ tier, hooks: ['claude'] });
  }
  expect(sandbox.refusal('init', '--agent', 'claude', '--tier', 'huge')).toContain('minimal, balanced, aggressive');
  expect(sandbox.read(claudeFile(sandbox))).toBeNull();
  sandbox.ok('uninstall', '-C', sandbox.home);
  expect(Object.keys(sandbox.state())).toEqual(['.rewind.json']);
});

test("each of Droid's events goes into the file that supplies it, so none of the user's is overridden", () => {
  const sandbox = new Sandbox();
  const at = (name: string) => join(sandbox.home, '.factory', name);
  sandbox.write(at('settings.json'), `{ "hooks": { "Stop": [${THEIRS}] } }`);
  sandbox.write(at('hooks/hooks.json'), `{ "PreToolUse": [${THEIRS}] }`);
  sandbox.ok('init');
  expect(sandbox.read(at('hooks.json'))).toBeNull();
  expect(read(sandbox, at('settings.json')).hooks.Stop).toHaveLength(2);
  expect(read(sandbox, at('hooks/hooks.json'))).not.toHaveProperty('Stop');
  expect(read(sandbox, at('hooks/hooks.json')).PreToolUse).toHaveLength(2);
});

test('the installed line outlives its Node and its package, and is harmless without them', async () => {
  const sandbox = new Sandbox();
  sandbox.configure({ recorder: { enabled: false } });
  const fire = (session_id: string) =>
    sandbox.installedHook({ hook_event_name: 'SessionStart', session_id, cwd: sandbox.project });
  installLauncher(sandbox.host);
  const lose = (gone: string) => {
    const { node, packageRoot } = { ...sandbox.host, [gone]: '/nowhere' };
    sandbox.write(launcherFiles(sandbox.host).pointer, `${node}\n${packageRoot}\n0.0.1\n`);
  };
  for (const gone of ['node', 'packageRoot']) {
    lose(gone);
    await fire(gone);
  }
  lose('packageRoot');
  fs.rmSync(join(sandbox.bin, 'rewind-tui'));
  expect(await fire('no package')).toEqual({ status: 0, stdout: '', stderr: '' });
  expect(sandbox.checkpoints().map(({ anchor }) => anchor?.session)).toEqual(['node', 'packageRoot']);
  fs.rmSync(join(sandbox.home, '.local'), { recursive: true });
  expect(await fire('nothing')).toEqual({ status: 0, stdout: '', stderr: '' });
});

test('init suggests an alias for each agent that a rewind has to restart', () => {
  const said = new Sandbox().ok('init', '--agent', 'claude', '--agent', 'codex');
  expect(said.match(/alias .*/g)).toEqual(["alias codex='rewind-tui run codex'"]);
});
