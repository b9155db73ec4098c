// Staging one agent's lines, where two agents and the user work in one folder.
import { expect, test } from 'vitest';
import { numberedLines, Repository } from '../../support/repository.ts';

const replace = (from: string, to: string) => `sed -i 's/^${from}$/${to}/' a.txt`;

async function shared() {
  const repo = new Repository();
  return { repo, one: await repo.agentAt(), other: await repo.agentAt(), staged: () => repo.git('show', ':a.txt') };
}

test("a conversation's lines are staged, also next to another's, and no file changes", async () => {
  const { repo, one, other, staged } = await shared();
  await repo.runs(one, 'First', [replace('line 3', 'one 3'), "sed -i '/line 15/d' a.txt", 'echo n >new; rm far/c.txt']);
  await repo.runs(other, 'Second', [replace('line 4', 'other 4'), "sed -i '/line 16/d' a.txt", 'echo o >others']);
  repo.sh("sed -i 's/^line 2$/line 2\\nmine/' a.txt");
  await repo.runs(one, 'Third', ['mv src/b.txt src/moved.txt', 'chmod +x a.txt']);
  const files = repo.state();
  expect(repo.ok('stage', '--session', one.id, '--dry-run')).toContain('Would stage');
  expect(repo.sh('git diff --cached')).toBe('');
  repo.ok('stage', '--session', one.id);
  expect(staged()).toBe(numberedLines({ 3: 'one 3\n', 15: '' }));
  expect(repo.sh('git diff --cached --name-status')).toBe(
    'M\ta.txt\nD\tfar/c.txt\nA\tnew\nR100\tsrc/b.txt\tsrc/moved.txt',
  );
  expect(repo.sh('git ls-files --stage a.txt')).toMatch(/^100755/);
  expect(repo.ok('stage', '--session', one.id)).toContain('nothing to stage');
  repo.sh('git commit -qm one');
  repo.ok('stage', '--session', other.id);
  expect(staged()).toBe(numberedLines({ 3: 'one 3\n', 4: 'other 4\n', 15: '', 16: '' }));
  expect(repo.state()).toEqual(files);
});

test('turns and steps can be named', async () => {
  const { repo, one, staged } = await shared();
  await repo.runs(one, 'First', [replace('line 3', 'three')]);
  await repo.runs(one, 'Second', [replace('line 8', 'eight'), replace('line 13', 'thirteen')]);
  repo.ok('stage', repo.idOf('First'), repo.checkpoints('pre-tool')[2]?.id as string);
  expect(staged()).toBe(numberedLines({ 3: 'three\n', 13: 'thirteen\n' }));
  expect(repo.refusal('stage', repo.save())).toContain('neither a turn nor a step');
});

test("lines that one made from the other's are named and left, and the rest is staged", async () => {
  const { repo, one, staged } = await shared();
  repo.sh("sed -i 's/^line 15$/line 15\\nmy first\\nmy second/' a.txt; printf 'mine\\nmine too\\n' >notes");
  await repo.runs(one, 'Work', [
    replace('line 2', 'two'),
    replace('line 8', 'begin\\nmiddle\\nend'),
    replace('my second', 'its second'),
    'echo its >>notes',
  ]);
  repo.sh(replace('middle', 'my middle'));
  const { status, stdout } = repo.run('stage', '--session', one.id, '--json');
  expect(status).toBe(1);
  expect(JSON.parse(stdout).left).toMatchObject([{ path: 'a.txt', lines: [8, 18] }, { path: 'notes' }]);
  expect([staged(), repo.sh('git diff --cached --name-only')]).toEqual([numberedLines({ 2: 'two\n' }), 'a.txt']);
});

test('what was rewound, or taken back by hand, is not staged', async () => {
  const { repo, one, other, staged } = await shared();
  await repo.runs(other, 'Rewound', [replace('line 12', 'twelve')]);
  await repo.runs(one, 'Work', [replace('line 2', 'two'), replace('line 6', 'six')]);
  repo.ok('back', '--session', other.id, '--yes');
  repo.sh(`${replace('six', 'line 6')}; git stash -q`);
  repo.save();
  repo.sh('git stash pop -q');
  repo.ok('stage', '--session', one.id);
  expect(staged()).toBe(numberedLines({ 2: 'two\n' }));
});

test("it goes through git's line endings, and keeps what you had staged", async () => {
  const { repo, one, staged } = await shared();
  repo.sh(
    `git config core.autocrlf true; rm a.txt; git checkout a.txt; sed -i 's/line 19/mine/' a.txt; git add a.txt; sed -i 's/line 10/unstaged/' a.txt`,
  );
  await repo.runs(one, 'Work', ["sed -i 's/line 4/four/' a.txt"]);
  repo.ok('stage', '--session', one.id);
  expect(staged()).toBe(numberedLines({ 4: 'four\n', 19: 'mine\n' }));
});

test('a copy of a private file is not staged', async () => {
  const { repo, one } = await shared();
  repo.sh('echo .env >>.git/info/exclude; echo PASSWORD=correct-horse >.env');
  await repo.runs(one, 'Back it up', ['cp .env settings.bak']);
  expect(repo.run('stage', '--session', one.id).stdout).toContain('settings.bak (it has been private');
  expect(repo.sh('git diff --cached')).toBe('');
});

test.each([
  ['{\n}\n', 'do {\n}\n', 'do {\n} while (x);\n'],
  ['x: 1\n}\n', 'x: 2\n}\n', 'x: 2\n} as const\n'],
  ['old()\n\nend\n', 'new()\n\nend\n', 'new()\nmine()\nend\n'],
  ['old()\n}\nend\n', 'new()\n}\nend\n', 'new()\nend\n'],
])(
  "a brace or a blank line next to the agent's change stays as it was committed: %j",
  async (committed, agents, yours) => {
    const { repo, one, staged } = await shared();
    repo.write('a.txt', committed);
    repo.commit();
    await one.turn('Work', () => one.write('a.txt', agents));
    repo.write('a.txt', yours);
    repo.ok('stage', '--session', one.id);
    expect(staged()).toBe(agents);
  },
);

test("your stash is not the agent's for having been popped by it", async () => {
  const repo = new Repository();
  repo.sh('echo mine >>a.txt; git stash -q');
  await repo.runs(await repo.agentAt(), 'Go on', ['git stash pop -q && node -e 0 && sed -i s/b/its/ src/b.txt']);
  repo.ok('stage');
  expect(repo.sh('git diff --cached --name-only')).toBe('src/b.txt');
});

test('hundreds of files are staged through their filters, without the lines that you added', async () => {
  const repo = new Repository();
  repo.sh("echo '*.txt text eol=crlf' >.gitattributes; for n in $(seq 300); do printf 'old\\r\\n' >$n.txt; done");
  repo.sh('git add -A 2>/dev/null; git commit -qm many');
  await repo.runs(await repo.agentAt(), 'All', ["for n in $(seq 300); do printf 'new\\r\\n' >>$n.txt; done"]);
  repo.sh("sed -i '1i mine\\r' 299.txt");
  repo.ok('stage');
  expect(repo.sh('git diff --cached --shortstat')).toBe('300 files changed, 300 insertions(+)');
  expect([repo.sh('git show :7.txt'), repo.sh('git show :299.txt')]).toEqual(['old\nnew', 'old\nnew']);
  expect(repo.sh('git diff --name-only')).toBe('299.txt');
});
