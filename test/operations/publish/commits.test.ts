// `publish` makes commits that one would send, and `export` a text that one would.
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { Sandbox } from '../../support/sandbox.ts';

async function working() {
  const sandbox = new Sandbox();
  sandbox.write(join(sandbox.home, '.gitconfig'), '[user]\nname = Own Name\nemail = own@example.com\n');
  sandbox.writeAll({ base: '1\n2\n3\n4\n5\n', '.gitignore': '.env\n' });
  sandbox.commit('Base');
  const session = await sandbox.session();
  return {
    sandbox,
    session,
    add: (name: string, prompt = `Add ${name}`, reply?: string) =>
      session.turn(prompt, () => session.write(name, `${name}\n`), reply),
    turnId: (prompt: string) => sandbox.checkpoints('prompt').find((one) => one.prompt === prompt)?.id as string,
    log: (format = '%s') =>
      sandbox.git('log', '--reverse', `--format=${format}`, 'main..rewind/main').trim().split(/\n+/),
    /** With an editor that replaces the list by a text. */
    edit(text: string) {
      sandbox.write(join(sandbox.folder, 'edited'), text);
      const env = { EDITOR: `cp "$1" ${sandbox.folder}/offered; cp ${sandbox.folder}/edited` };
      return sandbox.exec('rewind-tui', ['publish', '--edit'], { env });
    },
  };
}

describe('publish', () => {
  test("a prompt that says nothing gives way to the reply, or to the agent's own commit message", async () => {
    const { sandbox, session, add, log, turnId } = await working();
    await add('a', 'yes do that', 'Done! **Added** the retry to `a`. It waits a second.\n\nMore.');
    await add('b', 'Option 2, please', 'Done.');
    await add('c', 'ok, now add the cache', 'Something else.');
    sandbox.ok('publish');
    expect(log()).toEqual(['Added the retry to `a`', 'Change b', 'ok, now add the cache']);
    await session.turn('go ahead', async () => {
      await session.write('d', '');
      await session.shell('git commit -am x', () => sandbox.commit('Make the cache expire'));
    });
    const { commits } = sandbox.json('publish', `${turnId('go ahead')}..HEAD`, '-b', 'range');
    expect(commits.at(-1).subject).toBe('Make the cache expire');
  });

  test('rewinds are no commits, and a revert is one only where it must be', async () => {
    const { sandbox, session, add, log, turnId } = await working();
    for (const name of ['a', 'b', 'c']) await add(name);
    await session.turn('Add d and e', () => session.shell('touch', () => sandbox.writeAll({ d: '', e: 'e' })));
    sandbox.ok('revert', turnId('Add a'), '--yes');
    sandbox.ok('revert', turnId('Add b'), '--yes');
    sandbox.ok('undo', '--yes');
    sandbox.ok('restore', turnId('Add c'), '--yes', '--', 'd');
    sandbox.ok('publish');
    expect(log()).toEqual(['Add b', 'Add c', 'Add d and e']);
    expect(sandbox.git('ls-tree', '--name-only', 'rewind/main').split('\n')).toEqual([
      '.gitignore',
      'b',
      'base',
      'c',
      'e',
      '',
    ]);
    sandbox.ok('revert', turnId('Add c'), '--yes');
    sandbox.ok('publish');
    expect(log().slice(3)).toEqual(['Revert "Add c"']);
  });

  test('--dry-run writes nothing to the repository, and the way onto the branch works', async () => {
    const { sandbox, add } = await working();
    for (const name of ['a', 'b']) await add(name);
    const before = [sandbox.state(sandbox.path('.git')), sandbox.read(sandbox.store.journal.file)];
    expect(sandbox.ok('publish', '--dry-run')).toMatch(/Add a {2}1 file\n.*Add b {2}1 file\nThat would be 2 commits/);
    expect([sandbox.state(sandbox.path('.git')), sandbox.read(sandbox.store.journal.file)]).toEqual(before);
    const way = /: (git .*)/.exec(sandbox.ok('publish'))?.[1] as string;
    expect(sandbox.exec('sh', ['-c', way]).status).toBe(0);
    expect(sandbox.git('status', '--short', '--branch')).toBe('## rewind/main\n');
  });

  test('--edit rewords and groups, from a file as any editor saves it; publishing goes on from there', async () => {
    const { sandbox, add, log, edit } = await working();
    for (const name of ['a', 'b', 'c']) await add(name);
    const { status, stderr } = edit(
      '\ufeffpick 1 Add both  \r\n\tWhy.\r\n# Note\r\nsquash 2 Add b\r\n\r\npick 3 Add c',
    );
    expect([status, stderr]).toEqual([0, '']);
    expect(sandbox.read(join(sandbox.folder, 'offered'))).toMatch(/^pick 1 Add a\n# 1 file\npick 2 Add b\n/);
    await add('d');
    sandbox.ok('publish');
    expect(log('%B')).toEqual(['Add both', 'Why.', 'Add c', 'Add d']);
    expect(sandbox.git('show', '--format=', '--name-only', 'rewind/main~2')).toBe('a\nb\n');
  });

  test.each([
    ['', 'The list is empty'],
    ['pick 2 B\npick 1 A\n', 'Line 1 of the list has commit 2 where 1 must be'],
    ['pick 1 A\n', 'has 1 commit and not 2'],
    ['pick 1 A\ndrop 2 B\n', 'Line 2 of the list begins with neither'],
    ['squash 1 A\npick 2 B\n', 'squashes the first commit'],
  ])('the list %j publishes nothing, and is kept', async (text, message) => {
    const { sandbox, add, edit } = await working();
    for (const name of ['a', 'b']) await add(name);
    const { status, stderr } = edit(text);
    expect([status, stderr, sandbox.git('branch', '--list', 'rewind/*')]).toEqual([
      1,
      expect.stringContaining(message),
      '',
    ]);
    expect(sandbox.read(/Your text is in (.*)\.$/m.exec(stderr)?.[1] as string)).toBe(text);
  });
});

describe('export', () => {
  test('it has prompts, replies and diffs, without rewound turns, other sessions or ignored content', async () => {
    const { sandbox, session, add, turnId } = await working();
    const other = await sandbox.session();
    await other.turn('Beside it', () => other.write('other', ''));
    await session.turn(
      'Use KEY=planted-1234567',
      () => session.write('.env', 'KEY=planted-1234567\n'),
      'Kept planted-1234567.',
    );
    await session.turn(
      'Document it',
      async () => {
        await session.write('README.md', '```sh\nrun\n```\n');
        await session.run('npm test', 1);
      },
      'It is **documented**.',
    );
    await add('wrong');
    sandbox.ok('back', '--yes');
    const text = sandbox.ok('export');
    expect(text).toMatch(/^## 1\. Use [\s\S]*The private file \.env was added[\s\S]*## 2\. Document it/);
    expect(text).toMatch(
      /> Document it\n\n- Write `README.md`\n- Bash `npm test` \(failed\)\n\nIt is \*\*documented\*\*\.\n\n````diff\n[\s\S]*\+```\n````\n$/,
    );
    expect(text).not.toMatch(/planted|wrong|Beside/);
    const titles = (...args: string[]) => sandbox.ok('export', ...args).match(/(?<=^## \d\. )\w+/gm);
    expect([titles('--session', other.id), titles(turnId('Document it'))]).toEqual([['Beside'], ['Document']]);
    expect(titles(`${turnId('Beside it')}..${turnId('Document it')}`)).toEqual(['Beside', 'Use']);
    expect(sandbox.refusal('export', `HEAD..${turnId('Beside it')}`)).toContain('no turn to export');
  });
});
