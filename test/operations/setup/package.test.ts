// The package as a user gets it, installed outside the checkout.
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { ROOT, Sandbox } from '../../support/sandbox.ts';

/** Only npm's own settings come from outside, so that it finds its registry and its cache. */
function npm(sandbox: Sandbox, cwd: string, ...args: string[]) {
  const env = {
    ...JSON.parse(process.env.REWIND_TEST_NPM ?? '{}'),
    PATH: `${sandbox.env.PATH}:${dirname(process.execPath)}`,
  };
  const result = sandbox.exec('npm', [...args, '--no-audit', '--no-fund'], { cwd, env });
  expect(result.status, result.stderr).toBe(0);
  expect(result.stderr).not.toContain('EBADENGINE');
  return result.stdout;
}

function packed(sandbox: Sandbox): string {
  // npm 11 prints a list, and npm 12 an object.
  const [{ filename, files }] = Object.values(
    JSON.parse(npm(sandbox, ROOT, 'pack', '--json', '--pack-destination', sandbox.folder)),
  );
  const others = files
    .map(({ path }: { path: string }) => path)
    .filter((path: string) => !/^(dist|hooks|themes)\//.test(path));
  expect(others.sort()).toEqual(['LICENSE', 'README.md', 'config.schema.json', 'package.json']);
  return join(sandbox.folder, filename);
}

function repository(sandbox: Sandbox): string {
  const copy = join(sandbox.folder, 'source');
  const listed = execFileSync('git', ['-c', 'safe.directory=*', 'ls-files', '-zco', '--exclude-standard'], {
    cwd: ROOT,
    encoding: 'utf8',
  });
  for (const path of listed.split('\0').filter((one) => one && fs.existsSync(join(ROOT, one))))
    fs.cpSync(join(ROOT, path), join(copy, path));
  for (const args of [
    ['init', '-q'],
    ['add', '-A'],
    ['commit', '-qm', 'Copy'],
  ])
    sandbox.git('-C', copy, ...args);
  return `git+file://${copy}`;
}

/** `.ci/run` installs each of them, with the Node that npm 12 needs. */
function useNpm(sandbox: Sandbox, version: number): void {
  const cli = join(ROOT, `.npms/node_modules/npm-${version}/bin/npm-cli.js`);
  sandbox.link('npm', cli);
  if (version === 12) sandbox.link('node', join(ROOT, '.npms/node22/bin/node'));
  expect(npm(sandbox, sandbox.home, '--version')).toMatch(new RegExp(`^${version}\\.`));
}

const hasNpms = Boolean(process.env.CI) || fs.existsSync(join(ROOT, '.npms'));

test.runIf(hasNpms).each([
  [11, 'the tarball', packed, []],
  [11, 'a git URL', repository, []],
  [12, 'the tarball', packed, []],
  [12, 'a git URL', repository, ['--allow-git=all']],
])(
  'installed by npm %i from %s, it runs init, a hook, restore and demo',
  { timeout: 300_000 },
  async (version, _, source, flags) => {
    const sandbox = new Sandbox().withOwnCache();
    const prefix = join(sandbox.folder, 'a prefix');
    useNpm(sandbox, version);
    npm(sandbox, sandbox.home, 'install', '--global', '--prefix', prefix, ...flags, source(sandbox));
    expect(fs.lstatSync(join(prefix, 'lib/node_modules/rewind-tui')).isDirectory()).toBe(true);
    sandbox.link('rewind-tui', join(prefix, 'bin/rewind-tui'));
    sandbox.write('a', 'first');
    sandbox.ok('init', '--agent', 'claude');
    expect(sandbox.read(join(sandbox.home, '.local/share/rewind-tui/installed'))).toContain(prefix);
    const { command } = JSON.parse(sandbox.read(join(sandbox.home, '.claude/settings.json')) ?? '').hooks
      .UserPromptSubmit[0].hooks[0];
    const input = JSON.stringify({
      hook_event_name: 'UserPromptSubmit',
      session_id: 's',
      cwd: sandbox.project,
      prompt: 'Hello',
    });
    await sandbox.start('/bin/sh', ['-c', command], { input }).done;
    sandbox.write('a', 'second');
    expect(sandbox.ok('restore', 'HEAD', '--code', '--everything', '--yes')).toContain('before "Hello"');
    expect(sandbox.read('a')).toBe('first');
    expect(sandbox.ok('demo')).toContain('Add rate limiting');
    expect(sandbox.json('projects')).toHaveLength(1);
  },
);
