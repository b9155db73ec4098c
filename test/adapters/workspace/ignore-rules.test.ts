// Nothing that the user's git ignores leaves by `publish` or `sync`, and capture reads rules as git does.
import fs from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { IgnoreRules, matchingLine } from '../../../src/store/ignore-rules.ts';
import { Sandbox } from '../../support/sandbox.ts';

const keptByGit = (sandbox: Sandbox): string[] =>
  sandbox.git('ls-files', '-zco', '--exclude-standard').split('\0').filter(Boolean).sort();

function remoteOf(sandbox: Sandbox, ...flags: string[]) {
  sandbox.env.EMAIL = 'test@example.com';
  const remote = join(sandbox.folder, 'remote.git');
  sandbox.git('init', '-q', '--bare', ...flags, remote);
  return { remote, everything: () => sandbox.git('-C', remote, 'cat-file', '--batch-all-objects', '--batch') };
}

const NAMES = ['Icon', 'Icon\r', 'last', 'last\r', 'a.txt', 'é.txt', '日.txt', 'à', 'É.md', 'é.md', 'prod.PEM', '\t'];

test.each([
  ['Icon\r\r\nlast\r', false],
  ['Icon[\r]\r\n\t\n', false],
  ['?.txt\n', false],
  ['??.txt\nà\n', false],
  ['[é].txt\n[!a][!a][!a].txt\n', false],
  ['*.pem\nicon\né.MD\n', true],
  ['*.pem\nicon\n', false],
])('the rules %j, with core.ignoreCase %s, leave what they leave in git', (rules, ignoresCase) => {
  const sandbox = new Sandbox();
  sandbox.git('config', 'core.ignoreCase', String(ignoresCase));
  for (const folder of ['.', 'ü']) {
    sandbox.write(`${folder}/in/.gitignore`, rules);
    for (const name of NAMES) sandbox.write(`${folder}/in/${name}`, '');
  }
  sandbox.save();
  expect(Object.keys(sandbox.captured()).sort()).toEqual(keptByGit(sandbox));
});

test('a snapshot of release 0.1.0 is still read by the matching that it was taken with', () => {
  const ignores = (excludes: string) =>
    IgnoreRules.NONE.enter('', { excludes, gitignore: '?.txt' }).ignores('é.txt', false);
  expect([ignores('node_modules/'), ignores(matchingLine(false))]).toEqual([true, false]);
});

test('a tracked file is captured although a rule matches it in another case', () => {
  const sandbox = new Sandbox();
  sandbox.writeAll({ '.gitignore': '*.pem\n', 'public.PEM': 'public' });
  sandbox.commit();
  sandbox.git('config', 'core.ignoreCase', 'true');
  sandbox.save();
  expect(sandbox.captured()['public.PEM']).toBe('public');
});

/** Each makes git ignore `Keys/prod.PEM`, given a file of rules that says so. */
const SETUPS: Record<string, (sandbox: Sandbox, rules: string) => void> = {
  'core.ignoreCase': (sandbox) => {
    sandbox.git('config', 'core.ignoreCase', 'true');
    sandbox.write('.git/info/exclude', 'keys/\n');
  },
  GIT_CONFIG_GLOBAL: (sandbox, rules) => {
    sandbox.env.GIT_CONFIG_GLOBAL = join(sandbox.home, 'work.gitconfig');
    sandbox.git('config', '--global', 'core.excludesFile', rules);
  },
  GIT_CONFIG_COUNT: ({ env }, rules) => {
    Object.assign(env, { GIT_CONFIG_COUNT: '1', GIT_CONFIG_KEY_0: 'core.excludesFile', GIT_CONFIG_VALUE_0: rules });
  },
  'an included file that has changed': (sandbox, rules) => {
    sandbox.write(join(sandbox.home, 'included'), `[core]\nexcludesFile = ${rules}\n`);
  },
  'a setting, when the folder has become a link': (sandbox, rules) => {
    sandbox.env.GIT_CONFIG_PARAMETERS = `'core.excludesFile=${rules}'`;
    sandbox.remove('Keys');
    fs.symlinkSync(sandbox.home, sandbox.path('Keys'));
  },
};

test.each(Object.keys(SETUPS))('what git ignores by %s is neither published nor synced', async (name) => {
  const sandbox = new Sandbox();
  const { remote, everything } = remoteOf(sandbox);
  sandbox.write(join(sandbox.home, '.gitconfig'), '[include]\npath = included\n');
  sandbox.write(join(sandbox.home, 'rules'), '*.PEM\n');
  sandbox.write('tracked.PEM', 'old');
  sandbox.commit();
  const session = await sandbox.session();
  await session.turn('Write', async () => {
    await session.write('Keys/prod.PEM', 'planted-secret');
    await session.write(':(odd) name', 'public code');
    await session.write('tracked.PEM', 'tracked anyway');
  });
  SETUPS[name]?.(sandbox, join(sandbox.home, 'rules'));
  sandbox.ok('publish', 'HEAD', '-b', 'out');
  expect(sandbox.git('diff', '--name-only', 'main', 'out')).toBe(':(odd) name\ntracked.PEM\n');
  sandbox.ok('sync', remote, '--with-conversation', '--yes');
  expect(everything()).toMatch(/public code/);
  expect(everything()).toMatch(/tracked anyway/);
  expect(everything()).not.toContain('planted-secret');
  expect(sandbox.git('--git-dir=.git', 'cat-file', '--batch-all-objects', '--batch')).not.toContain('planted-secret');
});

test('sync asks git in a nested repository, and in a project that has none', () => {
  const sandbox = new Sandbox({ git: false });
  const { remote, everything } = remoteOf(sandbox);
  sandbox.git('init', '-q', 'inner');
  sandbox.writeAll({ 'a.key': 'planted', 'cle\u0301': 'planted', 'inner/b.own': 'planted', 'b.own': 'public code' });
  sandbox.save();
  for (const [file, rules] of Object.entries({ global: '*.key\nclé\n', own: '*.own\n' }))
    sandbox.write(join(sandbox.home, file), rules);
  sandbox.env.GIT_CONFIG_GLOBAL = join(sandbox.home, 'work.gitconfig');
  sandbox.git('config', '--global', 'core.excludesFile', join(sandbox.home, 'global'));
  sandbox.write(join(sandbox.home, 'inner.gitconfig'), '[core]\nexcludesFile = ~/own\n');
  sandbox.git('config', '--global', 'includeIf.gitdir:inner/.path', 'inner.gitconfig');
  sandbox.ok('sync', remote);
  expect(everything()).toContain('public code');
  expect(everything()).not.toContain('planted');
});

test('when git cannot say what it ignores, nothing is sent', () => {
  const sandbox = new Sandbox();
  const { remote, everything } = remoteOf(sandbox);
  sandbox.write('a', 'a');
  sandbox.save();
  const git = fs.readlinkSync(join(sandbox.bin, 'git'));
  fs.rmSync(join(sandbox.bin, 'git'));
  sandbox.write(join(sandbox.bin, 'git'), `#!/bin/sh\n[ "$1" = check-ignore ] && exit 128\nexec ${git} "$@"\n`, 0o755);
  expect(sandbox.refusal('sync', remote)).toContain('could not say which files it ignores');
  expect(sandbox.refusal('publish', 'HEAD', '-b', 'out')).toContain('could not say which files it ignores');
  expect(everything()).toBe('');
});

test('a SHA-256 remote is refused by name, empty or not', () => {
  const sandbox = new Sandbox({ git: false });
  sandbox.git('init', '-q', '--object-format=sha256', '--initial-branch=main');
  const { remote } = remoteOf(sandbox, '--object-format=sha256');
  sandbox.git('remote', 'add', 'origin', remote);
  sandbox.write('a', 'a');
  sandbox.save();
  expect(sandbox.refusal('sync')).toContain('is a SHA-256 repository');
  // Commits are made by the user's own git, so they can go there.
  sandbox.ok('publish', 'HEAD', '-b', 'out');
  sandbox.ok('push');
  expect(sandbox.refusal('sync')).toContain('is a SHA-256 repository');
});
