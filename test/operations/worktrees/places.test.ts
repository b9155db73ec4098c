// What a repository's worktrees share, what each keeps to itself, and how a checkout is known.
import { randomBytes } from 'node:crypto';
import fs from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { ScriptedSession } from '../../../src/apps/demo/scripted-session.ts';
import { DAY } from '../../../src/base/durations.ts';
import { folderBytes } from '../../../src/base/files.ts';
import { Project } from '../../../src/operations/index.ts';
import { openOrCreateStore } from '../../../src/store/open-store.ts';
import { describeWith } from '../../support/needs.ts';
import { Repository } from '../../support/repository.ts';
import { Sandbox, until } from '../../support/sandbox.ts';

function withWorktree(files: Record<string, string | Buffer> = {}) {
  const sandbox = new Sandbox();
  sandbox.writeAll({ a: 'base\n', ...files });
  sandbox.commit();
  sandbox.save();
  const tree = join(sandbox.home, 'side');
  sandbox.git('worktree', 'add', '--quiet', tree);
  const sessionIn = (folder: string) =>
    new ScriptedSession(sandbox.home, folder, (payload) => sandbox.fire(payload)).start();
  return { sandbox, tree, sessionIn };
}

const prompts = (rows: { prompt: string | null }[]) => rows.flatMap(({ prompt }) => prompt ?? []);

test('where only a worktree has had a prompt, back names the command for it', async () => {
  const { sandbox, tree, sessionIn } = withWorktree();
  const there = await sessionIn(tree);
  await there.turn('There', () => there.write('b', 'b'));
  expect(sandbox.refusal('back', '--yes')).toMatch(/only in worktrees[\s\S]*back 1 -C .*side/);
});

test('back names a worktree with a later prompt from the main folder, and not from another worktree', async () => {
  const { sandbox, tree, sessionIn } = withWorktree();
  const third = join(sandbox.home, 'third');
  sandbox.git('worktree', 'add', '--quiet', third);
  for (const folder of [sandbox.project, third, tree]) {
    const session = await sessionIn(folder);
    await session.turn('Work', () => session.write('b', 'b'));
  }
  const namesSide = (folder: string) => sandbox.run('back', '--dry-run', '-C', folder).stderr.includes('worktree side');
  expect([sandbox.project, third].map(namesSide)).toEqual([true, false]);
});

test('a worktree that you removed comes back with its private files, and the plan does not list its checkout', async () => {
  const { sandbox, tree, sessionIn } = withWorktree({ '.gitignore': '.env\n' });
  sandbox.write('../side/.env', 'KEY=1\n');
  const there = await sessionIn(tree);
  await there.turn('There', () => there.write('b', 'b'));
  const turn = sandbox.json('log', '-C', tree)[0].id;
  sandbox.git('worktree', 'remove', '--force', tree);
  expect(sandbox.ok('restore', turn, '--code', '--yes', '-C', tree)).not.toContain('.gitignore');
  expect(['a', 'b', '.env'].map((name) => sandbox.read(`../side/${name}`))).toEqual(['base\n', null, 'KEY=1\n']);
});

test('a checkout that was never recorded has the turns of a removed worktree, in its log and its blame', async () => {
  const repo = new Repository();
  const side = `${repo.home}/side`;
  repo.sh('git worktree add -q ../side');
  await repo.runs(await repo.agentAt(side), 'Add a line', ['echo agent >>a.txt; git commit -qam one'], side);
  repo.sh('git merge -q --squash side; git commit -qm squash; git worktree remove ../side');
  expect(repo.json('blame', 'a.txt').at(-1)).toMatchObject({ text: 'agent', prompt: 'Add a line' });
  expect(prompts(repo.json('log', '--worktrees'))).toEqual(['Add a line']);
});

test('a worktree adds no copy of the files, and has its own log, pins and undo', async () => {
  const { sandbox, tree, sessionIn } = withWorktree({ large: randomBytes(2e6) });
  const before = folderBytes(sandbox.store.folder);
  const [here, there] = [await sessionIn(sandbox.project), await sessionIn(tree)];
  await there.turn('There', () => there.write('b', 'b'));
  sandbox.skew = -DAY;
  await here.turn('Here', () => here.write('c', 'c'));
  expect(folderBytes(sandbox.store.folder) - before).toBeLessThan(100_000);
  expect([prompts(sandbox.json('log')), prompts(sandbox.json('log', '-C', tree))]).toEqual([['Here'], ['There']]);
  expect(prompts(sandbox.json('log', '--worktrees'))).toEqual(['Here', 'There']);
  expect(sandbox.ok('log', '--worktrees', '-C', tree)).toMatch(/project .*Here[\s\S]*side .*There/);
  for (const folder of [sandbox.project, tree]) sandbox.ok('pin', 'HEAD', 'same', '-C', folder);
  sandbox.ok('back', '--yes', '-C', tree);
  expect(sandbox.refusal('undo', '--yes')).toContain('no rewind to undo');
  expect(sandbox.ok('git', '-C', tree, 'log', '--format=%s')).toMatch(/^(?![\s\S]*Here)[\s\S]*There/);
});

test("an id of another worktree's can be shown, compared, picked, restored and pinned", async () => {
  const { sandbox, tree, sessionIn } = withWorktree();
  const there = await sessionIn(tree);
  for (const name of ['one', 'two']) await there.turn(name, () => there.write(name, name));
  const [{ id, worktree }] = sandbox.json('log', '-C', tree);
  const journal = sandbox.read(sandbox.store.journal.file);
  expect([worktree, sandbox.json('show', id).changes[0].path]).toEqual([tree, 'two']);
  expect(sandbox.ok('diff', 'HEAD', id, '--name-only')).toBe('one\n');
  for (const words of [
    ['diff', 'ws:side'],
    ['diff', 'git:main'],
    ['branch', 'merge', 'ws:side', '--dry-run'],
    ['restore', id, '--everything', '--dry-run'],
  ])
    sandbox.ok(...words);
  // Nothing here is that agent's work, so all that a rewind to its turn could take back is someone else's.
  expect(sandbox.refusal('restore', id, '--yes')).toMatch(/has not worked here.*rewind-tui revert.*--everything/s);
  expect(sandbox.read(sandbox.store.journal.file)).toBe(journal);

  sandbox.ok('branch', 'pick', id, '--yes');
  expect(Object.keys(sandbox.files())).toEqual(['a', 'two']);
  sandbox.ok('pin', id, 'theirs');
  sandbox.ok('projects', 'forget', tree, '--yes');
  expect(sandbox.ok('restore', 'theirs', '--yes')).toContain('whoever has changed them here');
  expect([Object.keys(sandbox.files()), Object.keys(sandbox.files(tree))]).toEqual([
    ['a', 'one'],
    ['a', 'one', 'two'],
  ]);
});

test.each(['the first', 'a later one'])(
  "forgetting a worktree deletes its content and keeps the others': %s",
  (which) => {
    const { sandbox, tree } = withWorktree();
    const [gone, kept] = which === 'the first' ? [sandbox.project, tree] : [tree, sandbox.project];
    for (const folder of [gone, kept]) {
      sandbox.write(join(folder, 'own'), `only in ${folder}!`);
      sandbox.save('-C', folder, '--pin', 'own');
    }
    const { store } = sandbox.json('status');
    sandbox.ok('projects', 'forget', gone, '--yes');
    const objects = sandbox.git(`--git-dir=${store}`, 'cat-file', '--batch-all-objects', '--batch');
    expect([objects.includes(`only in ${gone}!`), objects.includes(`only in ${kept}!`)]).toEqual([false, true]);
    expect(sandbox.json('projects')).toMatchObject([{ project: kept }]);
    sandbox.save('-C', gone);
    expect([sandbox.json('log', '-C', gone).length, sandbox.json('status', '-C', gone).store]).toEqual([1, store]);
    expect(sandbox.ok('show', 'own:own', '-C', kept)).toContain(kept);
  },
);

test('forget takes a path out of every worktree', () => {
  const { sandbox, tree } = withWorktree({ secret: 'a planted text' });
  sandbox.save('-C', tree);
  for (const folder of [sandbox.project, tree]) fs.rmSync(join(folder, 'secret'));
  sandbox.ok('forget', 'secret', '--yes');
  expect(sandbox.git(`--git-dir=${sandbox.store.folder}`, 'cat-file', '--batch-all-objects', '--batch')).not.toContain(
    'planted',
  );
});

test('a worktree that is busy holds up no hook of another', async () => {
  const { sandbox, tree, sessionIn } = withWorktree();
  const session = await sessionIn(sandbox.project);
  await openOrCreateStore(sandbox.host, tree).withLock(() =>
    session.turn('Beside a slow scan', () => session.write('b', 'b')),
  );
  expect(sandbox.json('show', 'HEAD').changes).toMatchObject([{ path: 'b' }]);
});

test('the recorder of a removed worktree leaves, and stop --all stops the rest from anywhere', async () => {
  const { sandbox, tree } = withWorktree();
  sandbox.git('init', '--quiet', '../other');
  for (const folder of [sandbox.project, tree, '../other']) sandbox.ok('start', '-C', folder);
  const { pid } = sandbox.json('status', '-C', tree).recorder;
  sandbox.git('worktree', 'remove', tree);
  await until(() => !sandbox.workers().includes(pid), 'the recorder to leave');
  expect(
    JSON.parse(sandbox.exec('rewind-tui', ['stop', '--all', '--json'], { cwd: sandbox.home }).stdout).stopped,
  ).toHaveLength(2);
  expect(sandbox.workers()).toEqual([]);
});

test.each([true, false])(
  'a renamed folder keeps its history, and a clone in its old place starts its own (git: %s)',
  (git) => {
    const sandbox = new Sandbox({ git });
    sandbox.write('sub/a', 'a');
    if (git) sandbox.commit();
    sandbox.save('-m', 'Before');
    const moved = join(sandbox.home, 'moved');
    fs.renameSync(sandbox.project, moved);
    fs.cpSync(moved, sandbox.project, { recursive: true });
    sandbox.save('-m', 'The copy');
    const descriptions = (cwd: string) =>
      JSON.parse(sandbox.exec('rewind-tui', ['log', '--json'], { cwd }).stdout).map(
        ({ description }: { description: string }) => description,
      );
    expect([descriptions(join(moved, 'sub')), descriptions(sandbox.project)]).toEqual([['Before'], ['The copy']]);
  },
);

describeWith('unshare', 'in containers', () => {
  test('two clones that are mounted at one path are two worktrees', () => {
    const sandbox = new Sandbox();
    sandbox.write('a', 'a');
    sandbox.commit();
    const workspace = join(sandbox.home, 'workspace');
    fs.mkdirSync(workspace);
    const mounted = (clone: string, command: string) =>
      sandbox.exec('unshare', [
        '-Urm',
        'sh',
        '-c',
        `mount --bind ${clone} ${workspace} && cd ${workspace} && rewind-tui ${command}`,
      ]).stdout;
    mounted(sandbox.project, 'save -m First');
    sandbox.git('clone', '--quiet', '.', '../deep/second');
    mounted('../deep/second', 'save -m Second');
    expect(mounted(sandbox.project, 'log --oneline')).toMatch(/^\w+ First\n$/);
    expect(mounted('../deep/second', 'log --oneline')).toMatch(/^\w+ Second\n$/);
  });
});

test('worktree add copies the ignored files that .worktreeinclude names', () => {
  const sandbox = new Sandbox();
  sandbox.writeAll({
    '.gitignore': '.env*\nlocal/\n*.log\n',
    '.worktreeinclude': '\uFEFF.env*\r\n!.env.live\r\nlocal/\r\n',
  });
  sandbox.commit();
  sandbox.writeAll({ '.env': 'A=1', '.env.live': 'A=2', 'local/deep/key': 'key', 'run.log': '' });
  sandbox.save();
  const { path } = sandbox.json('worktree', 'add', 'side');
  expect(Object.keys(sandbox.files(path))).toEqual(['.env', '.gitignore', '.worktreeinclude', 'local/deep/key']);
});

test('the limit on all stores clears away projects that are long gone, but not one with a pin', async () => {
  const sandbox = new Sandbox();
  sandbox.skew = -60 * DAY;
  for (const name of ['old', 'pinned']) {
    const folder = join(sandbox.home, name);
    sandbox.write(join(folder, 'large'), randomBytes(2e6));
    await Project.openOrCreate({ ...sandbox.host, cwd: folder }).save({ pin: name === 'pinned' ? 'keep' : undefined });
    fs.rmSync(folder, { recursive: true });
  }
  sandbox.save();
  const names = () =>
    sandbox
      .json('projects')
      .map(({ project }: { project: string }) => project.split('/').at(-1))
      .sort();
  expect(sandbox.ok('status')).toMatch(/Long gone +1\.9 MB of 1 project /);
  sandbox.ok('gc');
  expect(names()).toEqual(['old', 'pinned', 'project']);
  sandbox.configure({ retention: { totalMegabytes: 1 } });
  sandbox.run('gc');
  expect(names()).toEqual(['pinned', 'project']);
});

test('an agent that was started above its repositories is recorded in each that it writes to', async () => {
  const sandbox = new Sandbox({ git: false });
  for (const name of ['api', 'web']) sandbox.git('init', '--quiet', name);
  const session = await sandbox.session();
  await session.turn('Both', async () => {
    await session.write('api/a', 'a');
    await session.shell('touch web/b', () => sandbox.write('web/b', ''));
  });
  sandbox.ok('back', '--yes', '-C', 'web');
  expect([sandbox.read('api/a'), sandbox.read('web/b')]).toEqual([null, null]);
});

test('a session with an open step is remembered, however many others start', async () => {
  const sandbox = new Sandbox();
  const session = await sandbox.session();
  await session.turn('Slow', () =>
    session.shell('make', async () => {
      for (let index = 0; index < 30; index++) await sandbox.session();
      sandbox.write('made', 'made');
    }),
  );
  expect(sandbox.json('show', sandbox.checkpoints('prompt')[0]?.id as string).changes).toMatchObject([
    { path: 'made' },
  ]);
});

test('a plan says when recording began in the middle of its turn', async () => {
  const sandbox = new Sandbox();
  let isRecorded = false;
  const session = new ScriptedSession(
    sandbox.home,
    sandbox.project,
    async (payload) => isRecorded && sandbox.fire(payload),
  );
  await session.turn('Half seen', async () => {
    await session.write('early', 'early');
    isRecorded = true;
    await session.write('late', 'late');
  });
  await session.turn('Whole', () => session.write('whole', 'whole'));
  expect(sandbox.ok('back', '--dry-run')).not.toContain('Recording began');
  expect(sandbox.ok('back', '2', '--yes')).toContain('Recording began in the middle of this turn');
  expect(Object.keys(sandbox.files())).toEqual(['early']);
});

/** One turn that writes here and in the worktree. */
async function inBoth(name = 'side') {
  const world = withWorktree({ '.gitignore': '.env\ntrees/\n' });
  const { sandbox } = world;
  const tree = name === 'side' ? world.tree : sandbox.path(name);
  if (name !== 'side') sandbox.git('worktree', 'add', '--quiet', tree);
  const session = await world.sessionIn(sandbox.project);
  await session.turn('Both', async () => {
    await session.write('here', 'here\n');
    await session.call('Write', { file_path: join(tree, 'a'), content: '' }, () =>
      sandbox.write(join(tree, 'a'), 'agent\n'),
    );
  });
  return { sandbox, tree, session };
}

test('a rewind follows a worktree that has moved, although another has taken its path', async () => {
  const { sandbox, tree } = await inBoth();
  const moved = join(sandbox.home, 'moved');
  sandbox.git('worktree', 'move', tree, moved);
  sandbox.git('worktree', 'add', '--quiet', '-b', 'fresh', tree);
  sandbox.write(join(tree, 'a'), 'agent\n');
  sandbox.ok('back', '--yes', '--everything');
  expect([sandbox.read(join(moved, 'a')), sandbox.read(join(tree, 'a'))]).toEqual(['base\n', 'agent\n']);
});

test("a repository that stands in a removed worktree's place is not written to", async () => {
  const { sandbox, tree, session } = await inBoth();
  const remove = () => sandbox.git('worktree', 'remove', '--force', tree);
  await session.turn('Remove it', () => session.shell(`git worktree remove --force ${tree}`, remove));
  sandbox.git('init', '--quiet', tree);
  sandbox.write(join(tree, 'own'), 'own\n');
  sandbox.ok('back', '--yes');
  expect(sandbox.files(tree)).toEqual({ own: 'own\n' });
});

test('a worktree inside the project is found after the project has been renamed', async () => {
  const { sandbox } = await inBoth('trees/inner');
  const renamed = join(sandbox.home, 'renamed');
  fs.renameSync(sandbox.project, renamed);
  expect(sandbox.exec('rewind-tui', ['back', '--code', '--yes'], { cwd: renamed }).status).toBe(0);
  expect(sandbox.read(join(renamed, 'trees/inner/a'))).toBe('base\n');
});

test('undo leaves a worktree whole that has been worked in since it came back', async () => {
  const { sandbox, tree, session } = await inBoth();
  const remove = () => sandbox.git('worktree', 'remove', '--force', tree);
  await session.turn('Remove it', () => session.shell(`git worktree remove --force ${tree}`, remove));
  expect(sandbox.ok('back', '--yes')).not.toMatch(/\.git folder is gone|own edits/);
  sandbox.write(join(tree, 'mine'), 'mine\n');
  const files = sandbox.files(tree);
  expect(sandbox.ok('undo', '--yes')).toContain('has been worked in since it came back');
  expect(sandbox.files(tree)).toEqual(files);
});

test("a credential from another worktree's .env does not leave", async () => {
  const { sandbox, tree, sessionIn } = withWorktree({ '.gitignore': '.env\n' });
  const key = randomBytes(15).toString('base64url').replace(/[-_]/g, '7');
  sandbox.write(join(tree, '.env'), `API_KEY=${key}\n`);
  sandbox.save('-C', tree);
  sandbox.git('worktree', 'remove', '--force', tree);
  const session = await sessionIn(sandbox.project);
  await session.turn('Copy it', () => session.write('conf.py', `k = "${key}"\n`));
  expect(sandbox.ok('export')).not.toContain(key);
  expect(sandbox.refusal('publish', '--yes')).toContain('conf.py');
});

test('a conversation of another worktree is pointed to', async () => {
  const { sandbox, tree, sessionIn } = withWorktree();
  const there = await sessionIn(tree);
  await there.turn('There', () => there.write('b', 'b'));
  expect(sandbox.refusal('back', '--session', there.id, '--yes')).toContain(`-C ${tree}`);
});

test('the copies that .worktreeinclude made do not keep a worktree from being removed, unless they have changed', () => {
  const { sandbox } = withWorktree({ '.gitignore': '.env\n', '.worktreeinclude': '.env\n', '.env': 'A=1\n' });
  const tree = `${sandbox.project}-other`;
  sandbox.ok('worktree', 'add', 'other');
  sandbox.write(join(tree, '.env'), 'A=2\n');
  expect(sandbox.refusal('worktree', 'remove', 'other', '--delete-files', '--yes')).toContain('.env');
  sandbox.write(join(tree, '.env'), 'A=1\n');
  sandbox.ok('worktree', 'remove', 'other', '--delete-files', '--yes');
  expect(fs.existsSync(tree)).toBe(false);
});
