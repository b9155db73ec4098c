// Restores that destroy.
import fs from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { PlanChanged } from '../../../../src/operations/index.ts';
import { execute } from '../../../../src/operations/rewind/execute.ts';
import { planOperation } from '../../../../src/operations/rewind/planner.ts';
import { onBothPaths } from '../../../support/both-paths.ts';
import { Sandbox } from '../../../support/sandbox.ts';

test('a small new file is removed with a preview and an undo; one over the limit stays and is reported', () => {
  const sandbox = new Sandbox();
  sandbox.configure({ limits: { fileMegabytes: 0.01 } });
  sandbox.writeAll({ grows: 'small', shrinks: 'x'.repeat(20_000) });
  const target = sandbox.save();
  sandbox.writeAll({ small: 'new', 'data/big': 'x'.repeat(20_000), grows: 'y'.repeat(20_000), shrinks: 'now small' });
  const before = sandbox.state();
  expect(sandbox.ok('restore', target, '--dry-run')).toMatch(/delete +small[\s\S]*leave +data\/big +too big/);
  expect(sandbox.state()).toEqual(before);

  const outcome = sandbox.json('restore', target, '--yes');
  expect(outcome.kept.map(({ path }: { path: string }) => path)).toEqual(['data/big', 'grows', 'shrinks']);
  const { small: _, ...others } = before;
  expect(sandbox.state()).toEqual(others);
  sandbox.ok('undo', '--yes');
  expect(sandbox.state()).toEqual(before);
});

test('a file that was ignored at the target stays, and one that is ignored now is saved before it is overwritten', () => {
  const sandbox = new Sandbox();
  sandbox.writeAll({ '.gitignore': 'once\n', once: 'secret', now: 'old' });
  const target = sandbox.save();
  sandbox.writeAll({ '.gitignore': 'now\n', now: 'only copy' });
  const before = sandbox.state();
  sandbox.ok('restore', target, '--yes');
  expect([sandbox.read('once'), sandbox.read('now')]).toEqual(['secret', 'old']);
  sandbox.ok('undo', '--yes');
  expect(sandbox.state()).toEqual(before);
});

onBothPaths("undo returns the user's edits exactly", async ({ sandbox, begin }) => {
  sandbox.write('a.txt', 'first\n');
  const session = await begin();
  await session.turn('Edit it', () => session.edit('a.txt', 'first', 'agent'));
  sandbox.write('a.txt', 'agent\r\nand me, with no newline', 0o640);
  sandbox.write('mine.txt', 'mine');
  const before = sandbox.state();
  expect(sandbox.ok('back', '--everything', '--yes')).toMatch(/a\.txt.*claude, you/);
  expect(sandbox.state()).toEqual({ 'a.txt': '644 first\n' });
  sandbox.ok('undo', '--yes');
  expect(sandbox.state()).toEqual(before);
});

onBothPaths("another session's files stay by default, and are named", async ({ sandbox, begin }) => {
  const [one, two] = [await begin(), await begin()];
  await one.turn('Build', () =>
    one.shell('make', async () => {
      sandbox.write('early.o', 'built');
      await two.turn('Write docs', () => two.write('docs.md', 'docs'));
      sandbox.write('late.o', 'built');
    }),
  );
  const plan = sandbox.ok('back', '--session', one.id, '--yes');
  expect(plan).toMatch(/leave +docs\.md +changed by another claude session/);
  expect(sandbox.state()).toEqual({ 'docs.md': '644 docs' });
});

onBothPaths("what changed during two sessions' commands is uncertain, and stays", async ({ sandbox, begin }) => {
  const [one, two] = [await begin(), await begin()];
  await one.turn('Build', () =>
    one.shell('make', () => two.turn('Test', () => two.shell('npm install', () => sandbox.write('whose', '?')))),
  );
  expect(sandbox.json('back', '--session', one.id, '--yes').kept).toEqual([
    { path: 'whose', reason: 'uncertain who changed it' },
  ]);
  expect(sandbox.read('whose')).toBe('?');
});

onBothPaths('work that a git switch brought in stays by default', async ({ sandbox, begin }) => {
  sandbox.write('a.txt', 'base');
  sandbox.commit();
  sandbox.git('switch', '-qc', 'other');
  sandbox.write('pulled.txt', 'theirs');
  sandbox.commit('Their work');
  sandbox.git('switch', '-q', 'main');
  const session = await begin();
  await session.turn('Add a file', () => session.write('agent.txt', 'mine'));
  sandbox.git('switch', '-q', 'other');
  expect(sandbox.ok('back', '--dry-run').match(/HEAD has moved/g)).toHaveLength(1);
  expect(sandbox.ok('back', '--yes')).toMatch(/HEAD has moved .* to other at \w+, by 1 commit, and stays there/);
  expect(Object.keys(sandbox.state())).toEqual(['a.txt', 'pulled.txt']);
});

test('an object that a power cut left empty is replaced before its content is overwritten', () => {
  const sandbox = new Sandbox();
  sandbox.write('a', 'old');
  const target = sandbox.save();
  sandbox.write('a', 'precious');
  sandbox.save();
  fs.writeFileSync(sandbox.objectFile('precious'), '');
  sandbox.ok('restore', target, '--yes');
  sandbox.ok('undo', '--yes');
  expect(sandbox.read('a')).toBe('precious');
});

test('HEAD, refs and the index are byte-identical after a restore, and the plan says that HEAD has moved', () => {
  const sandbox = new Sandbox();
  sandbox.write('a', 'one\n');
  sandbox.commit();
  const target = sandbox.save();
  sandbox.write('a', 'one\ntwo\n');
  sandbox.commit('Half');
  sandbox.write('a', 'one\ntwo\nstaged\n');
  sandbox.git('add', 'a');
  sandbox.write('a', 'one\ntwo\nstaged\nnot staged\n');
  const repository = sandbox.state(sandbox.path('.git'));
  expect(sandbox.ok('restore', target, '--yes')).toMatch(/HEAD has moved .*, by 1 commit, and stays there/);
  expect(sandbox.read('a')).toBe('one\n');
  expect(sandbox.state(sandbox.path('.git'))).toEqual(repository);
});

test('during a git merge, a restore needs --force', () => {
  const sandbox = new Sandbox();
  const target = sandbox.save();
  sandbox.writeAll({ a: 'resolved', '.git/MERGE_HEAD': `${'0'.repeat(40)}\n` });
  expect(sandbox.refusal('restore', target, '--yes')).toContain('middle of a merge');
  expect(sandbox.json('restore', target, '--yes', '--force').deleted).toEqual(['a']);
});

test.each([
  ['removed', (file: string) => fs.rmSync(file)],
  ['damaged', (file: string) => fs.writeFileSync(file, fs.readFileSync(file).reverse())],
])('a stored object that is %s refuses the restore before any write, and doctor names the checkpoint', (_, harm) => {
  const sandbox = new Sandbox();
  sandbox.writeAll({ a: 'a1', z: 'z1' });
  const target = sandbox.save();
  sandbox.writeAll({ a: 'a2', z: 'z2' });
  sandbox.save();
  harm(sandbox.objectFile('z1'));
  expect(sandbox.refusal('restore', target, '--yes')).toContain('The saved copy of z');
  expect(sandbox.read('a')).toBe('a2');
  expect(sandbox.run('doctor')).toMatchObject({
    status: 1,
    stdout: expect.stringContaining(`${target.slice(-7)} (z)`),
  });
  sandbox.ok('restore', target, '--yes', '--', 'a');
  expect(sandbox.read('a')).toBe('a1');
});

test('nothing outside the project changes, through a link or a hard link', () => {
  const sandbox = new Sandbox();
  const outside = join(sandbox.home, 'outside');
  sandbox.writeAll({ 'dir/file': 'in', hard: 'in', soft: 'in', 'ignored/file': 'in' });
  const target = sandbox.save();
  for (const name of ['file', 'hard', 'soft']) sandbox.write(join(outside, name), 'out');
  for (const name of ['dir', 'hard', 'soft', 'ignored']) sandbox.remove(name);
  sandbox.write('.gitignore', 'ignored\n');
  for (const name of ['dir', 'ignored']) fs.symlinkSync(outside, sandbox.path(name));
  fs.symlinkSync(join(outside, 'soft'), sandbox.path('soft'));
  fs.linkSync(join(outside, 'hard'), sandbox.path('hard'));
  const [before, there] = [sandbox.state(), sandbox.state(outside)];
  sandbox.ok('restore', target, '--yes');
  expect(['dir/file', 'hard', 'soft', 'ignored/file'].map((path) => sandbox.read(path))).toEqual(Array(4).fill('in'));
  expect(sandbox.state(outside)).toEqual(there);
  sandbox.ok('undo', '--yes');
  expect([sandbox.state(), sandbox.state(outside)]).toEqual([before, there]);
});

onBothPaths('after rm -rf of the project the files come back, and .git is said to be lost', async (stage) => {
  const { sandbox } = stage;
  sandbox.writeAll({ 'src/a.ts': 'a', 'b.md': 'b' });
  sandbox.commit();
  const before = sandbox.state();
  const session = await stage.begin();
  await session.prompt('Clean up');
  await session.hook('PreToolUse', { tool_name: 'Bash', tool_input: { command: 'rm -rf .' }, tool_use_id: 'x' });
  fs.rmSync(sandbox.project, { recursive: true });
  const { stdout } = sandbox.exec('rewind-tui', ['back', '--code', '--yes', '-C', sandbox.project], { cwd: '/' });
  expect(stdout).toContain('.git folder is gone');
  expect(sandbox.state()).toEqual(before);
});

test('a file that the user changes after the preview brings the plan back, with nothing written', async () => {
  const sandbox = new Sandbox();
  const session = await sandbox.session();
  await session.turn('Write', () => session.write('a', 'agent'));
  const project = sandbox.open();
  const target = sandbox.checkpoints('prompt')[0]?.id as string;
  const plan = planOperation(project, { kind: 'restore', target, scope: 'everything' });
  sandbox.write('b', 'typed just now');
  await expect(execute(project, plan)).rejects.toBeInstanceOf(PlanChanged);
  expect(Object.keys(sandbox.state())).toEqual(['a', 'b']);
  expect(sandbox.checkpoints('safety')).toEqual([]);
});

test('a file cannot replace a folder that holds something which was not captured', () => {
  const sandbox = new Sandbox();
  sandbox.writeAll({ '.gitignore': '*.log\n', out: 'a file' });
  const target = sandbox.save();
  sandbox.remove('out');
  sandbox.writeAll({ 'out/run.log': 'ignored', 'out/x': 'x' });
  expect(sandbox.json('restore', target, '--yes').kept).toMatchObject([{ path: 'out' }]);
  expect(sandbox.read('out/run.log')).toBe('ignored');
});
