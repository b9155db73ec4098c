// Ways in which setting up could fail, or record nothing in silence. Each ends in recording, or in a sentence.
import fs from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { describeWith } from '../../support/needs.ts';
import { ROOT, Sandbox } from '../../support/sandbox.ts';

const settingsOf = (sandbox: Sandbox) => join(sandbox.home, '.claude/settings.json');

/** Sends a prompt through the line that is installed. */
function sendPrompt(sandbox: Sandbox, prompt: string): void {
  const { command } = JSON.parse(sandbox.read(settingsOf(sandbox)) as string).hooks.UserPromptSubmit[0].hooks[0];
  const input = JSON.stringify({ hook_event_name: 'UserPromptSubmit', session_id: 's', cwd: sandbox.project, prompt });
  expect(sandbox.exec('/bin/sh', ['-c', command], { input })).toEqual({ status: 0, stdout: '', stderr: '' });
}

const prompts = (sandbox: Sandbox) => sandbox.checkpoints('prompt').map(({ description }) => description);

function copyPackage(to: string): string {
  for (const name of ['package.json', 'dist', 'hooks', 'themes'])
    fs.cpSync(join(ROOT, name), join(to, name), { recursive: true });
  return join(to, 'dist/cli.js');
}

/** With no `rewind-tui` on the PATH, and no recorder to outlive its package. */
function withoutCommand(): Sandbox {
  const sandbox = new Sandbox();
  sandbox.configure({ recorder: { enabled: false } });
  fs.rmSync(join(sandbox.bin, 'rewind-tui'));
  return sandbox;
}

test('after `npx rewind-tui init`, the hooks outlast its cache, and go with `uninstall`', () => {
  const sandbox = withoutCommand();
  const cache = join(sandbox.home, '.npm/_npx');
  const cli = copyPackage(join(cache, 'c572/node_modules/rewind-tui'));
  expect(sandbox.exec('node', [cli, 'init', '--agent', 'claude']).stdout).toContain('npm install -g');
  fs.rmSync(cache, { recursive: true });
  sendPrompt(sandbox, 'one');
  expect(prompts(sandbox)).toEqual(['one']);
  sandbox.exec('node', [join(ROOT, 'dist/cli.js'), 'uninstall']);
  expect(fs.existsSync(join(sandbox.home, '.local/share/rewind-tui/package'))).toBe(false);
});

test.each([
  ['10', 'global/5/.pnpm/rewind-tui@1/node_modules/rewind-tui', false],
  ['12', 'store/v11/links/rewind-tui/37/node_modules/rewind-tui', true],
])('the hooks end once pnpm %s has removed its link to the package', (_, place, startsByLink) => {
  const sandbox = withoutCommand();
  const [real, link] = [place, 'global/5/node_modules/rewind-tui'].map((path) => join(sandbox.home, 'pnpm', path));
  copyPackage(real);
  fs.mkdirSync(join(link, '..'), { recursive: true });
  fs.symlinkSync(real, link);
  sandbox.exec('node', [join(startsByLink ? link : real, 'dist/cli.js'), 'init', '--agent', 'claude']);
  sendPrompt(sandbox, 'one');
  fs.rmSync(link);
  sendPrompt(sandbox, 'two');
  expect(prompts(sandbox)).toEqual(['one']);
});

test("a new container that has the agent's settings, and no data folder, records from its first prompt", () => {
  const sandbox = new Sandbox();
  sandbox.configure({ recorder: { enabled: false } });
  sandbox.ok('init', '--agent', 'claude');
  fs.rmSync(join(sandbox.home, '.local'), { recursive: true, maxRetries: 5 });
  for (const prompt of ['one', 'two']) sendPrompt(sandbox, prompt);
  expect(prompts(sandbox)).toEqual(['one', 'two']);
});

test('settings that cannot be written are named, the other agents are set up, and --print gives a way on', () => {
  const sandbox = new Sandbox();
  const store = join(sandbox.folder, 'nix');
  sandbox.write(join(store, 'settings.json'), '{ "model": "opus" }\n');
  fs.mkdirSync(join(sandbox.home, '.claude'));
  fs.symlinkSync(join(store, 'settings.json'), settingsOf(sandbox));
  sandbox.dropPrivileges();
  fs.chmodSync(store, 0o555);
  const { status, stdout } = sandbox.run('init', '--agent', 'claude', '--agent', 'codex');
  expect([status, stdout]).toEqual([
    1,
    expect.stringMatching(/settings\.json cannot be written.*--print.*--scope project/),
  ]);
  expect(sandbox.read(join(sandbox.home, '.codex/hooks.json'))).toContain('hook.sh');

  const [{ file, text }] = sandbox.json('init', '--agent', 'claude', '--print').files;
  expect([file, JSON.parse(text).model]).toEqual([settingsOf(sandbox), 'opus']);
  fs.writeFileSync(file, text);
  sendPrompt(sandbox, 'one');
  expect(sandbox.ok('log')).toContain('one');
  expect(sandbox.ok('init', '--agent', 'claude')).toContain('already');
});

test('`init` says so when settings from an organisation turn the hooks off', () => {
  const sandbox = new Sandbox();
  sandbox.write(join(sandbox.home, '.claude/remote-settings.json'), '{ "allowManagedHooksOnly": true }');
  expect(sandbox.ok('init')).toMatch(
    /"allowManagedHooksOnly" in .*remote-settings\.json turns them off.*start --watch/,
  );
});

describeWith('unshare', "Codex's requirements", () => {
  test.each(['allow_managed_hooks_only = true', '[features]\nhooks = false'])('%s is named', (requirement) => {
    const sandbox = new Sandbox();
    sandbox.write(join(sandbox.folder, 'etc/codex/requirements.toml'), requirement);
    const script = `mount --bind ${sandbox.folder}/etc /etc && rewind-tui init --agent codex`;
    const { stdout, stderr } = sandbox.exec('unshare', ['--map-root-user', '--mount', 'sh', '-c', script]);
    expect(stdout, stderr).toContain('in /etc/codex/requirements.toml turns them off');
  });
});

test('an old Node is told which one is needed, and a hook still exits 0', () => {
  const sandbox = new Sandbox();
  sandbox.write('old.cjs', "Object.defineProperty(process.versions, 'node', { value: '18.20.5' });");
  const run = (command: string) => sandbox.exec('node', ['-r', './old.cjs', join(ROOT, 'dist/cli.js'), command]);
  expect(run('log')).toMatchObject({
    status: 1,
    stderr: expect.stringMatching(/^rewind-tui: It needs Node 20\.19[^\n]*\n$/),
  });
  expect(run('hook').status).toBe(0);
});

test('--help lists the daily commands, and `help --all` every one', () => {
  const sandbox = new Sandbox();
  const listed = (...args: string[]) => sandbox.ok(...args).match(/^ {2}(?!rewind-tui)[a-z]+/gm) ?? [];
  expect(listed('--help')).toHaveLength(10);
  expect(sandbox.ok('help')).toContain('help --all');
  expect(listed('help', '--all').length).toBeGreaterThan(35);
  expect(sandbox.ok('help', 'bisect')).toContain('--good');
  expect(sandbox.run('bisct').stderr).toContain('Did you mean bisect?');
});
