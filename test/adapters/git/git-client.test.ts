// simple-git refuses or drops much of an environment by default. The user's git must work as it does in their shell.
import fs from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { GitClient } from '../../../src/adapters/git/git-client.ts';
import { ROOT, Sandbox } from '../../support/sandbox.ts';

const MAIN = { refspecs: ['HEAD:refs/heads/main'] };

function withRemote() {
  const sandbox = new Sandbox();
  sandbox.write('a.txt', 'a');
  sandbox.commit();
  const remote = join(sandbox.folder, 'remote.git');
  sandbox.git('init', '--quiet', '--bare', remote);
  const clientWith = (env: Record<string, string> = {}) =>
    new GitClient({ ...sandbox.host, env: { ...sandbox.host.env, ...env } }, sandbox.project);
  return { sandbox, remote, clientWith, head: sandbox.git('rev-parse', 'HEAD').trim() };
}

test("the user's ssh command, helpers and settings reach git, and nothing is printed about them", () => {
  const { sandbox, remote } = withRemote();
  const [ssh, seen] = [join(sandbox.folder, 'ssh'), join(sandbox.folder, 'seen')];
  // It stands in for ssh, and runs the remote's side here.
  sandbox.write(ssh, `#!/bin/sh\nenv >'${seen}'\nfor last; do :; done\nexec sh -c "git \${last#git-}"\n`, 0o755);
  const settings = { 'url.host:.insteadOf': 'short:', 'credential.helper': '!true', 'protocol.ext.allow': 'never' };
  const env = {
    GIT_SSH_COMMAND: ssh,
    GIT_SSH_VARIANT: 'simple',
    GIT_ASKPASS: 'ask',
    SSH_ASKPASS: 'ask',
    EDITOR: 'edit',
    VISUAL: 'edit',
    PAGER: 'page',
    GIT_PROXY_COMMAND: 'proxy',
    GIT_TEMPLATE_DIR: sandbox.folder,
    GIT_CONFIG_GLOBAL: '/dev/null',
    ...Object.fromEntries(
      Object.entries(settings).flatMap(([key, value], index) => [
        [`GIT_CONFIG_KEY_${index}`, key],
        [`GIT_CONFIG_VALUE_${index}`, value],
      ]),
    ),
  };
  sandbox.git('remote', 'add', 'origin', `short:${remote}`);
  sandbox.write('b.txt', 'b');
  sandbox.save();
  // Git itself keeps these two from ssh. That they arrived shows in the short address and the commit working.
  const gitOnly = {
    GIT_CONFIG_COUNT: '3',
    GIT_CONFIG_PARAMETERS: "'user.name=Ann' 'user.email=ann@example.com' 'core.editor=edit'",
  };
  for (const command of ['publish', 'push', 'pull', 'sync']) {
    fs.rmSync(seen, { force: true });
    const args = [join(ROOT, 'dist/cli.js'), command];
    const { status, stderr } = sandbox.exec(process.execPath, args, { env: { ...env, ...gitOnly } });
    const unexpected = stderr.replace('origin has no new commits.\n', '').replace(/^This is the first sync .*\n/, '');
    expect({ command, status, stderr: unexpected }).toEqual({
      command,
      status: 0,
      stderr: '',
    });
    if (command === 'publish') continue;
    const passed = sandbox.read(seen)?.split('\n');
    expect(passed).toEqual(expect.arrayContaining(Object.entries(env).map(([name, value]) => `${name}=${value}`)));
  }
  expect(sandbox.git('ls-remote', remote)).toMatch(/refs\/heads\/rewind\/main\n.*refs\/rewind-tui\//);
});

test("the user's hooks run, and may abbreviate git's options", async () => {
  const { sandbox, remote, clientWith, head } = withRemote();
  sandbox.write('.git/hooks/pre-push', '#!/bin/sh\ngit status --porc >/dev/null && touch .git/ran\n', 0o755);
  expect(await clientWith().push(remote, MAIN)).toEqual({ ok: true });
  expect(sandbox.read('.git/ran')).toBe('');
  expect(sandbox.git('ls-remote', remote, 'main')).toContain(head);
});

test('a push that would drop commits is told from one that cannot be made', async () => {
  const { sandbox, remote, clientWith } = withRemote();
  await clientWith().push(remote, MAIN);
  sandbox.git('commit', '--quiet', '--amend', '-m', 'Another');
  expect(await clientWith().push(remote, MAIN)).toMatchObject({ ok: false, isRejected: true });
  expect(await clientWith().push(`${remote}-gone`, MAIN)).toMatchObject({ ok: false, isRejected: false });
});

test('a ref moves only from where it was seen', async () => {
  const { clientWith, head } = withRemote();
  const client = clientWith();
  const create = () => client.moveRef('refs/heads/new', { from: undefined, to: head, reason: 'test' });
  await create();
  expect(await client.commitOf('new')).toBe(head);
  await expect(create()).rejects.toThrow(/^git failed: .*already exists/);
});

test('a command that fails without a word has still failed, and a missing git is named', async () => {
  const { sandbox, clientWith } = withRemote();
  const bin = join(sandbox.folder, 'other-bin');
  await expect(clientWith({ PATH: bin }).remotes()).rejects.toThrow('git is not installed.');
  sandbox.write(join(bin, 'git'), '#!/bin/sh\nexit 3\n', 0o755);
  await expect(clientWith({ PATH: bin }).remotes()).rejects.toThrow('git failed: exit status 3');
});

test('simple-git is in no bundle that hooks run', () => {
  const hasIt = (name: string) => fs.readFileSync(join(ROOT, `dist/lib/${name}.js`), 'latin1').includes('simple-git');
  expect(['hook', 'worker', 'cli'].filter(hasIt)).toEqual(['cli']);
});
