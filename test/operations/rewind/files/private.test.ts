import { randomBytes } from 'node:crypto';
import fs from 'node:fs';
import { expect, test } from 'vitest';
import { appendEntries } from '../../../../src/operations/core/transaction.ts';
import type { Checkpoint } from '../../../../src/operations/index.ts';
import { onBothPaths } from '../../../support/both-paths.ts';
import type { Sandbox } from '../../../support/sandbox.ts';
import { openScreen } from '../../../support/screen.tsx';
import { agentRuns, projectWith, sh } from '../../../support/shell.ts';

onBothPaths(
  'what git clean took comes back with its modes and folders, and undo is exact',
  async ({ sandbox, begin }) => {
    projectWith({ '.env': 'KEY=1\n', 'notes/deep/plan.md': 'plan\n', 'big.bin': randomBytes(400_000) }, sandbox);
    sh(sandbox, 'chmod 600 .env; chmod 700 notes; mkdir -p data/empty; ln -s ../.env notes/link');
    const before = sandbox.state();
    await agentRuns(sandbox, await begin(), 'git clean -qfdx');
    const after = sandbox.state();
    sandbox.ok('back', '--yes');
    expect(sandbox.state()).toEqual(before);
    sandbox.ok('undo', '--yes');
    expect(sandbox.state()).toEqual(after);
    sandbox.ok('redo', '--yes');
    expect(sandbox.state()).toEqual(before);
  },
);

test("the user's changes to one stay, listed, until it is named", async () => {
  const sandbox = projectWith({ '.env': 'A=1\n', 'sub/.env': 'A=1\n', 'notes/a': 'a', 'notes/b': 'b' });
  const session = await sandbox.session();
  await agentRuns(sandbox, session, 'echo B=2 >> .env; rm notes/a');
  sh(sandbox, 'echo C=3 >> .env; echo C=3 >> sub/.env; rm notes/b');
  const target = sandbox.checkpoints('prompt')[0]?.id as string;
  const plan = sandbox.ok('restore', target, '--code', '--yes');
  expect(plan).toMatch(/leave +sub\/\.env +private, changed by you/);
  expect(plan).toContain('--include PATH');
  expect(sandbox.files()).toMatchObject({ '.env': 'A=1\nC=3\n', 'notes/a': 'a' });
  expect(sandbox.read('notes/b')).toBeNull();

  sandbox.ok('restore', target, '--yes', '--', 'sub', 'notes');
  expect([sandbox.read('sub/.env'), sandbox.read('notes/b')]).toEqual(['A=1\nC=3\n', 'b']);
  expect(sandbox.refusal('restore', target, '--code', '--yes', '--include', '.evn')).toContain('--include names .evn');
  sandbox.ok('restore', target, '--code', '--yes', '--include', '.env');
  expect([sandbox.read('.env'), sandbox.read('sub/.env')]).toEqual(['A=1\n', 'A=1\nC=3\n']);
});

test('one is deleted only if an edit tool made it, and a folder stands for many that stay', async () => {
  const sandbox = projectWith({});
  const session = await sandbox.session();
  await session.turn('Make things', async () => {
    await session.write('notes/by-edit.md', 'x');
    await session.shell('./fetch', () =>
      sh(sandbox, 'echo key > .env; mkdir data; for n in $(seq 12); do echo $n > data/$n; done'),
    );
    await session.edit('.env', 'key', 'other');
  });
  const plan = sandbox.ok('back', '--yes');
  expect(plan).toMatch(
    /leave +\.env +private, not made by an edit\n +leave +data +12 private files, not made by an edit\n/,
  );
  expect([fs.existsSync(sandbox.path('notes')), sandbox.read('.env'), sandbox.read('data/12')]).toEqual([
    false,
    'other\n',
    '12\n',
  ]);
});

test("with only this agent's changes, another session's stay", async () => {
  const sandbox = projectWith({ '.env': '1\n', 'notes/a': '1\n', 'notes/b': '1\n' });
  const [first, second] = [await sandbox.session(), await sandbox.session()];
  await agentRuns(sandbox, first, 'echo 2 >> .env; echo 2 >> notes/a');
  await agentRuns(sandbox, second, 'echo 3 >> .env; echo 3 >> notes/b');
  sandbox.ok('restore', sandbox.checkpoints('prompt')[0]?.id as string, '--only-agent', '--yes');
  expect(sandbox.files()).toMatchObject({ '.env': '1\n3\n', 'notes/a': '1\n', 'notes/b': '1\n3\n' });
});

test('a change made while it was not captured is in doubt, and stays', async () => {
  const sandbox = projectWith({ '.env': '1\n' });
  const session = await sandbox.session();
  await agentRuns(sandbox, session, 'echo 2 >> .env');
  sandbox.configure({ private: { enabled: false } });
  sandbox.save();
  sh(sandbox, 'echo mine >> .env');
  sandbox.configure({});
  expect(sandbox.ok('back', '--yes')).toMatch(/leave +\.env +private, uncertain who changed it/);
  expect(sandbox.read('.env')).toBe('1\n2\nmine\n');
});

test('a revert takes back what has not changed since, and writes no conflict markers', async () => {
  const sandbox = projectWith({ '.env': 'A=1\n', 'notes/a': 'a' });
  const session = await sandbox.session();
  await agentRuns(sandbox, session, 'echo A=2 > .env; rm notes/a; echo new > notes/new');
  await agentRuns(sandbox, session, 'echo A=3 > .env');
  expect(sandbox.ok('revert', sandbox.checkpoints('prompt')[0]?.id as string, '--yes')).toMatch(
    /\.env +private, changed since/,
  );
  expect(sandbox.files()).toMatchObject({ '.env': 'A=3\n', 'notes/a': 'a', 'notes/new': 'new\n' });
});

test("a branch keeps the agent's changes to them", async () => {
  const sandbox = projectWith({ '.env': 'main\n' });
  const session = await sandbox.session();
  await agentRuns(sandbox, session, 'echo changed > .env');
  sandbox.ok('branch', 'create', 'other', sandbox.checkpoints('prompt')[0]?.id as string, '--yes');
  expect(sandbox.read('.env')).toBe('main\n');
  sandbox.ok('branch', 'switch', 'main', '--yes');
  expect(sandbox.read('.env')).toBe('changed\n');
});

test('in a checkpoint from before they were captured, they are not captured, and never absent', async () => {
  const sandbox = projectWith({ '.env': 'KEY=1\n' });
  sandbox.save();
  const saved = sandbox.checkpoints()[0] as Checkpoint;
  const project = sandbox.open();
  const older = {
    ...saved,
    ...project.store.snapshots.withoutLocalParts(saved),
    id: '01ARZ3NDEKTSV4RRFFQ69G5FAV',
    parent: saved.id,
  };
  await appendEntries(project, [older]);
  sandbox.write('a.txt', 'changed');
  expect(sandbox.json('diff', older.id).map(({ path }: { path: string }) => path)).toEqual(['a.txt']);
  const plan = sandbox.ok('restore', older.id, '--yes', '--include', '.env');
  expect(plan).toContain('were not captured at that checkpoint, and stay as they are: .env.');
  expect(sandbox.files()).toMatchObject({ '.env': 'KEY=1\n', 'a.txt': 'a\n' });
});

test('a checkpoint from before private files were recorded names the later one that has a deleted file', async () => {
  const sandbox = projectWith({ '.env': 'KEY=1\n' });
  sandbox.configure({ private: { enabled: false } });
  const older = sandbox.save();
  sandbox.configure({ private: { enabled: true } });
  await agentRuns(sandbox, await sandbox.session(), 'rm .env; touch b');
  const [, later = ''] =
    /stay deleted: \.env\..*restore (\w+) -- \.env/.exec(sandbox.ok('restore', older, '--yes')) ?? [];
  sandbox.ok('restore', later, '--yes', '--', '.env');
  expect(sandbox.read('.env')).toBe('KEY=1\n');
});

test('a checkpoint from after a deletion by hand names the last one that has the file', async () => {
  const sandbox = projectWith({ '.env': 'KEY=1\n', 'notes/a': 'a' });
  sandbox.save();
  sandbox.write('.env', 'KEY=2\n');
  sandbox.save();
  sh(sandbox, 'rm -r .env notes');
  const noticed = sandbox.save();
  for (const path of ['.env', 'notes/a']) {
    const plan = sandbox.ok('restore', noticed, '--yes', '--', path);
    expect(plan).not.toContain('ignored at that checkpoint');
    const [, earlier = ''] = /already gone at that checkpoint.*restore (\w+) --/.exec(plan) ?? [];
    sandbox.ok('restore', earlier, '--yes', '--', path);
  }
  expect(sandbox.files()).toMatchObject({ '.env': 'KEY=2\n', 'notes/a': 'a' });
});

/** Runs the last `restore` that some output advises. */
function followAdvice(sandbox: Sandbox, output: string): void {
  const [, id = '', path = ''] = /`rewind-tui restore (\w+) -- (\S+)`/.exec(output) ?? [];
  expect(sandbox.ok('restore', id, '--yes', '--', path)).not.toContain('last version');
}

test.each([
  ['.env', '.env', false],
  ['.env', '.env', true],
  ['notes', 'notes/a', false],
  ['a.txt', 'a.txt', true],
])(
  'restoring an old copy of the missing %s names its last version (%s, later prompt: %s)',
  async (named, file, goesOn) => {
    const sandbox = projectWith({ [file]: 'A=1\n' });
    const session = await sandbox.session();
    await agentRuns(sandbox, session, `echo B=2 >> ${file}`);
    const turn = sandbox.checkpoints('prompt')[0]?.id as string;
    expect(sandbox.ok('restore', turn, '--dry-run', '--', named)).not.toContain('last version');
    sh(sandbox, `rm -r ${named}`);
    if (goesOn) await session.turn('Later');
    expect(sandbox.ok('restore', turn, '--dry-run', '--include', named)).toContain(`last version of ${named}`);
    followAdvice(sandbox, sandbox.ok('restore', turn, '--yes', '--', named));
    expect(sandbox.read(file)).toBe('A=1\nB=2\n');
  },
);

test('a path that is missing both then and now is traced to the last checkpoint that has it', () => {
  const sandbox = projectWith({});
  const before = sandbox.save();
  sandbox.writeAll({ '.env': 'last', 'b.txt': 'last' });
  sandbox.save();
  sh(sandbox, 'rm .env b.txt');
  const after = sandbox.save();
  const advice = [before, after].flatMap((id) => [
    ['b.txt', sandbox.refusal('restore', id, '--yes', '--', 'b.txt')],
    ['.env', sandbox.refusal('restore', id, '--yes', '--include', '.env')],
    ['.env', sandbox.ok('restore', id, '--yes', '--', '.env')],
    ['.env', sandbox.run('log', '--', '.env').stderr],
  ]);
  for (const [path = '', output = ''] of advice) {
    followAdvice(sandbox, output);
    expect(sandbox.read(path)).toBe('last');
    sh(sandbox, `rm ${path}`);
  }
});

test('advice that is given in a subfolder works there', () => {
  const sandbox = projectWith({ 'api/keep': 'x' });
  const before = sandbox.save();
  sandbox.writeAll({ '.env': 'last', 'api/b.txt': 'last' });
  sandbox.save();
  sh(sandbox, 'rm .env api/b.txt');
  sandbox.save();
  const inApi = (line: string) => sandbox.exec('/bin/sh', ['-c', `${line} 2>&1`], { cwd: sandbox.path('api') }).stdout;
  for (const path of ['b.txt', '../.env']) {
    const [, advice = ''] =
      /`(rewind-tui restore .*)`/.exec(inApi(`rewind-tui restore ${before} --yes -- ${path}`)) ?? [];
    inApi(advice.replace(' -- ', ' --yes -- '));
  }
  expect([sandbox.read('api/b.txt'), sandbox.read('.env')]).toEqual(['last', 'last']);
});

test('the row, show and the plan name what went and cannot come back', async () => {
  const sandbox = projectWith({ '.env': 'a', 'huge.bin': randomBytes(30_000), 'node_modules/a/index.js': 'x' });
  sandbox.configure({ private: { fileMegabytes: 0.02 } });
  const session = await sandbox.session();
  await agentRuns(sandbox, session, 'rm -r huge.bin node_modules');
  const turn = sandbox.checkpoints('prompt')[0]?.id as string;
  expect(sandbox.ok('show', turn)).toMatch(/gone +huge\.bin \(too big\)\n +node_modules\/ \(can be made again\)/);
  expect((await openScreen(sandbox)).text).toMatch(/Tidy up +✗ huge\.bin \+1 gone/);
  expect(sandbox.ok('revert', turn, '--dry-run')).toMatch(/cannot go back.*huge\.bin \(too big\)/);
  const { status, stdout: said } = sandbox.run('back', '--yes');
  expect(status).toBe(1);
  expect(said).toMatch(/cannot go back: huge\.bin \(too big\)\.\n.*cannot come back.*: node_modules\//);
  expect(said).toContain('could not bring back huge.bin, node_modules/');
});

test("in the browser's plan, a private file that would stay can be toggled", async () => {
  const sandbox = projectWith({ '.env': 'A=1\n' });
  const session = await sandbox.session();
  await agentRuns(sandbox, session, 'echo b > a.txt');
  sandbox.write('.env', 'A=mine\n');
  const screen = await openScreen(sandbox);
  expect(screen.selected).toContain('Tidy up');
  expect(await screen.press('r')).toMatch(/leave +\.env +private, changed by you/);
  expect(await screen.press('\t ')).toMatch(/restore +\.env/);
  expect(await screen.press(' ')).toMatch(/leave +\.env/);
  await screen.press(' \r');
  expect(sandbox.files()).toMatchObject({ '.env': 'A=1\n', 'a.txt': 'a\n' });
});

test('--include also takes back an empty ignored folder', async () => {
  const sandbox = projectWith({});
  const session = await sandbox.session();
  await agentRuns(sandbox, session, 'mkdir -p data/empty; echo more >> a.txt');
  sandbox.ok('back', '--code', '--include', '.', '--yes');
  expect(Object.keys(sandbox.state()).sort()).toEqual(['.gitignore', 'a.txt']);
});
