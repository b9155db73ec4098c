import fs from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { describeWith } from '../../support/needs.ts';
import { Sandbox } from '../../support/sandbox.ts';

async function working(prepare: (sandbox: Sandbox) => void = () => {}) {
  const sandbox = new Sandbox();
  sandbox.write(join(sandbox.home, '.gitconfig'), '[user]\nname = Own Name\nemail = own@example.com\n');
  sandbox.write('a', 'base\n');
  prepare(sandbox);
  sandbox.commit('Base');
  const session = await sandbox.session();
  const add = (name: string) => session.turn(`Add ${name}`, () => session.write(name, `${name}\n`));
  const log = (branch = 'rewind/main') => sandbox.git('log', '--format=%s', branch).trim().split('\n').reverse();
  return { sandbox, session, add, log };
}

describe('publish', () => {
  test("one commit a turn, on the commit where the work began, touching nothing of the user's; again only what is new", async () => {
    const { sandbox, session, add, log } = await working();
    await add('one');
    await session.turn('Only a question');
    sandbox.write('mine', 'mine');
    await add('two');
    const untouched = () => [
      sandbox.state(),
      sandbox.read('.git/HEAD'),
      fs.readFileSync(sandbox.path('.git/index')),
      sandbox.git('rev-parse', 'main'),
    ];
    const before = untouched();
    const { commits } = sandbox.json('publish', 'HEAD');
    expect([log(), untouched()]).toEqual([['Base', 'Add one', 'Changes between turns', 'Add two'], before]);
    expect(sandbox.git('log', '-1', '--format=%an %ce', 'rewind/main')).toBe('Own Name own@example.com\n');
    expect(sandbox.json('show', commits[0].checkpoint).pins).toHaveLength(1);
    expect(sandbox.ok('show', sandbox.checkpoints('prompt')[0]?.id as string)).toContain(
      `${commits[0].commit} on rewind/main`,
    );
    expect(sandbox.ok('publish', 'HEAD')).toContain('nothing new');
    await add('wrong');
    sandbox.ok('back', '--code', '--yes');
    await add('three');
    expect(sandbox.json('publish', 'HEAD', '--no-pin').commits).toMatchObject([{ subject: 'Add three' }]);
    expect(sandbox.json('show', 'HEAD').pins).toEqual([]);
  });

  test('a merge is one commit, with none for the way to the other branch and back', async () => {
    const { sandbox, add, log } = await working();
    await add('one');
    sandbox.ok('branch', 'create', 'other', '--yes');
    await add('two');
    sandbox.ok('branch', 'switch', 'main', '--yes');
    sandbox.ok('branch', 'merge', 'other', '--yes');
    sandbox.ok('publish', 'HEAD');
    expect(log()).toEqual(['Base', 'Add one', 'Merged other']);
  });

  test("after git's HEAD has moved, it goes on from there if that has the branch's commits, and else refuses", async () => {
    const { sandbox, add, log } = await working();
    await add('one');
    sandbox.ok('publish', 'HEAD');
    sandbox.git('reset', '--quiet', 'rewind/main');
    sandbox.write('mine', 'mine');
    sandbox.commit('Mine');
    await add('two');
    sandbox.ok('publish', 'HEAD');
    expect(log()).toEqual(['Base', 'Add one', 'Mine', 'Add two']);
    sandbox.commit('My own copy of two');
    await add('three');
    expect(sandbox.refusal('publish', 'HEAD')).toContain('was published on another');
  });

  test.each(['--skip-worktree', '--assume-unchanged'])('a local edit under %s stays out', async (flag) => {
    const { sandbox, add } = await working();
    sandbox.git('update-index', flag, 'a');
    sandbox.write('a', 'password\n');
    await add('one');
    sandbox.ok('publish', 'HEAD');
    expect(sandbox.git('diff', '--name-only', 'main', 'rewind/main')).toBe('one\n');
  });

  test("a template gives your own edits no agent, and a file that is too large for git's tree is named", async () => {
    const { sandbox, add, log } = await working();
    sandbox.writeAll({ mine: 'mine', 'video.mp4': Buffer.alloc(26 << 20) });
    await add('one');
    const { stderr } = sandbox.run('publish', '--message-template', '{subject} [{agent}]');
    expect(log()).toEqual(['Base', 'Changes between turns []', 'Add one [claude]']);
    expect(stderr).toContain('Left out for its size, so commit it with git: video.mp4.');
  });

  test('a range, --compact and a template; and what is refused', async () => {
    const { sandbox, add, log } = await working();
    for (const name of ['one', 'two', 'three']) await add(name);
    const [one, two] = sandbox.checkpoints('stop').map(({ id }) => id);
    sandbox.ok('publish', `${one}..${two}`, '-b', 'range', '--message-template', '{agent}: {subject}');
    expect(log('range')).toEqual(['Base', 'Work before this range', 'claude: Add two']);
    sandbox.ok('publish', 'HEAD', '-b', 'all', '--compact');
    expect([log('all').length, sandbox.git('log', '-1', '--format=%b', 'all').trim()]).toEqual([
      2,
      '- Add one\n- Add two\n- Add three',
    ]);
    sandbox.git('update-ref', 'refs/heads/theirs', sandbox.git('commit-tree', '-m', 'Theirs', 'HEAD^{tree}').trim());
    const refusals = [
      ['HEAD -b main', 'checked out'],
      ['HEAD -b theirs', 'not published from here'],
      ['HEAD -b a..b', 'cannot name'],
      [`${two}..${one}`, 'backwards'],
    ];
    for (const [words = '', cause] of refusals)
      expect(sandbox.refusal('publish', ...words.split(' '))).toContain(cause);
    expect(sandbox.run('publish', 'HEAD', '--message-template', '{typo}').stderr).toContain('no field {typo}');
  });

  test('the tree is the one that git add makes: line endings, filters, links, modes, submodules and ignored files', async () => {
    const { sandbox, session } = await working((own) => {
      own.writeAll({
        '.gitattributes': '*.txt text\n*.big filter=upper\n',
        '.gitignore': '.env\nlifted\n*.log\n',
        '.rewindignore': '!lifted\n',
        'sub/inner': 'x',
        gone: 'x',
        'kept.log': 'x',
      });
      own.git('config', 'filter.upper.clean', 'tr a-z A-Z');
      for (const args of [
        ['init', '-q'],
        ['add', '.'],
        ['commit', '-qm', 'Inner'],
      ])
        own.git('-C', 'sub', ...args);
      own.git('add', '-f', 'kept.log');
    });
    await session.turn('Work', async () => {
      await session.write('.env', 'secret');
      await session.shell('work', () => {
        sandbox.writeAll({
          'crlf.txt': 'a\r\nb\r\n',
          'x.big': 'lower',
          lifted: 'secret',
          later: 'secret',
          'sub/inner': 'changed',
          'kept.log': 'changed',
          '-名 $x': '',
        });
        sandbox.write('run', '#!/bin/sh', 0o700);
        fs.symlinkSync('a', sandbox.path('link'));
        sandbox.remove('gone');
      });
    });
    sandbox.write('.git/info/exclude', 'later\n');
    sandbox.ok('publish', 'HEAD');
    sandbox.git('add', '-A');
    expect(sandbox.git('ls-tree', '-r', 'rewind/main')).toBe(
      sandbox.git('ls-tree', '-r', sandbox.git('write-tree').trim()),
    );
    expect(sandbox.git('show', 'rewind/main:x.big')).toBe('LOWER');
  });

  test('neither a rewound prompt nor a file that has been ignored since it was published gets in', async () => {
    const { sandbox, add } = await working();
    await add('.env');
    sandbox.ok('publish', 'HEAD');
    await add('secret');
    const next = await sandbox.session('process', sandbox.json('back', '--yes').conversation.session);
    sandbox.write('.env', 'secret');
    await next.turn('Add a rule', () => next.write('.git/info/exclude', '.env\n').then(() => next.write('b', 'b')));
    await next.turn('Add c', () => next.write('c', 'c'));
    expect(sandbox.json('publish', 'HEAD', '--compact').commits).toHaveLength(1);
    expect(sandbox.git('log', '-p', 'rewind/main')).not.toContain('secret');
  });

  test("clean-up keeps where publishing stopped, and a worktree's work goes on its own commit", async () => {
    const { sandbox, add, log } = await working();
    sandbox.write(join(sandbox.json('worktree', 'add', 'b').path, 'feature'), 'f');
    await add('one');
    sandbox.ok('publish', 'HEAD', '--no-pin');
    await add('two');
    sandbox.configure({ retention: { checkpoints: 1, days: 0, alwaysDays: 0 } });
    sandbox.ok('gc');
    sandbox.ok('publish', 'HEAD');
    expect(log()).toEqual(['Base', 'Add one', 'Add two']);
    sandbox.commit('Later');
    sandbox.ok('publish', 'ws:b', '-b', 'out');
    expect(log('out')).toEqual(['Base', 'The worktree b']);
  });

  test('a file that was skipped is not shown as deleted, and a failing filter publishes nothing', async () => {
    const { sandbox, add } = await working((own) => {
      own.configure({ limits: { fileMegabytes: 0.001 } });
      own.writeAll({ big: 'x'.repeat(5000), '.gitattributes': 'two filter=broken\n' });
    });
    await add('one');
    sandbox.ok('publish', 'HEAD');
    expect(sandbox.git('diff', '--name-status', 'main', 'rewind/main')).toBe('A\tone\n');
    sandbox.git('config', 'filter.broken.clean', 'false');
    await add('two');
    expect(sandbox.refusal('publish', 'HEAD')).toContain('Nothing was published');
  });
});

describe('push and pull', () => {
  async function withRemote() {
    const stage = await working();
    const { sandbox } = stage;
    const [remote, clone] = [join(sandbox.folder, 'remote.git'), join(sandbox.folder, 'clone')];
    sandbox.git('clone', '-q', '--bare', '.', remote);
    sandbox.git('remote', 'add', 'origin', remote);
    sandbox.git('clone', '-q', remote, clone);
    const theyPush = (branch: string, name: string) => {
      sandbox.write(join(clone, name), `${name}\n`);
      for (const args of [
        ['add', '.'],
        ['commit', '-qm', `Their ${name}`],
        ['push', '-qf', 'origin', `HEAD:refs/heads/${branch}`],
      ])
        sandbox.git('-C', clone, ...args);
    };
    return { ...stage, remote, theyPush };
  }

  test('a push that is rejected needs --force, which holds only once their commits have been fetched', async () => {
    const { sandbox, add, remote, theyPush } = await withRemote();
    expect(sandbox.refusal('push')).toContain('Nothing has been published');
    await add('one');
    sandbox.ok('publish', 'HEAD');
    expect(sandbox.json('push')).toEqual({ remote: 'origin', branches: ['rewind/main'] });
    theyPush('rewind/main', 'theirs');
    expect(sandbox.refusal('push')).toMatch(/rejected[\s\S]*rewind-tui pull/);
    expect(sandbox.refusal('push', '--force')).toContain('stale');
    expect(sandbox.json('pull', '--fetch-only')).toEqual([]);
    sandbox.ok('push', '--all', '--force');
    expect(sandbox.git('-C', remote, 'rev-parse', 'rewind/main')).toBe(sandbox.git('rev-parse', 'rewind/main'));
    fs.rmSync(remote, { recursive: true });
    for (const command of ['push', 'pull']) expect(sandbox.refusal(command)).toContain('git ls-remote origin');
  });

  test('pull brings new commits in once, pinned, to compare, merge and restore, and changes no file', async () => {
    const { sandbox, add, theyPush } = await withRemote();
    await add('one');
    for (const name of ['x', 'y']) theyPush('main', name);
    const before = [sandbox.state(), sandbox.json('show', 'HEAD').id];
    expect(sandbox.json('pull')).toMatchObject(
      ['y', 'x'].map((name) => ({ description: `Their ${name}`, branch: 'origin/main', pins: [expect.any(String)] })),
    );
    expect([sandbox.json('pull'), sandbox.state(), sandbox.json('show', 'HEAD').id]).toEqual([[], ...before]);
    expect(sandbox.json('show', 'origin/main').changes).toMatchObject([{ path: 'y' }]);
    sandbox.configure({ retention: { checkpoints: 1, days: 0, alwaysDays: 0 } });
    sandbox.ok('gc');
    expect(sandbox.ok('branch', 'merge', 'origin/main', '--dry-run')).not.toContain('no state in common');
    expect(sandbox.json('branch', 'merge', 'origin/main', '--yes')).toMatchObject({ written: ['x', 'y'], deleted: [] });
    expect(sandbox.json('restore', 'origin/main', '--yes').deleted).toEqual(['one']);
  });
});

describeWith('jj', 'in a jj repository', () => {
  test.each(['--colocate', '--no-colocate'])(
    '%s, the published branch is a bookmark on the commit where the work began',
    async (mode) => {
      const sandbox = new Sandbox({ git: false });
      Object.assign(sandbox.env, { JJ_USER: 'Own Name', JJ_EMAIL: 'own@example.com' });
      const jj = (...args: string[]) => sandbox.exec('jj', args).stdout;
      jj('git', 'init', mode);
      sandbox.write('a', 'base');
      jj('commit', '-m', 'Base');
      sandbox.save();
      const session = await sandbox.session();
      await session.turn('Add one', () => session.write('one', 'one'));
      jj('commit', '-m', 'Later');
      sandbox.ok('publish', 'HEAD', '--bookmark', 'feature');
      expect(jj('log', '--no-graph', '-r', '::feature ~ root()', '-T', 'author.name() ++ ": " ++ description')).toBe(
        'Own Name: Add one\nOwn Name: Base\n',
      );
      expect(jj('file', 'list', '-r', 'feature')).toBe('a\none\n');
    },
  );
});
