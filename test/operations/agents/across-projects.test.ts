// One conversation in a project and its worktree: what its model is told, and how one `back` is taken back.
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { openScreen } from '../../support/screen.tsx';
import { Stage } from '../../support/stage.ts';

/** "One" writes `a` in the main folder. "Two" writes `b` there, enters the worktree, and writes `c`. */
async function inWorktree() {
  const stage = new Stage();
  stage.writeAll({ base: 'base', '.gitignore': 'feat/\n' });
  stage.commit();
  stage.git('worktree', 'add', '-q', 'feat');
  stage.env.CLAUDE_PROJECT_DIR = stage.project;
  const tree = stage.path('feat');
  const session = await stage.begin();
  const put = (path: string) => session.shell('write', () => stage.write(path, 'new\n'));
  const goTo = (agentIn: string) => Object.assign(stage, { agentIn });
  await session.turn('One', () => put('a'));
  await session.turn('Two', async () => {
    await put('b');
    goTo(tree);
    await put('feat/c');
  });
  const written = () => ['a', 'b', 'feat/c'].filter((path) => stage.read(path) !== null);
  return { stage, session, tree, goTo, put, written };
}

test('a review in the main folder reaches the agent in the worktree once, and so does its undoing', async () => {
  const { stage, session, goTo } = await inWorktree();
  await (await openScreen(stage, { columns: 140 })).press('viNo such file\rx\r\r');
  expect(stage.read('a')).toBeNull();
  await session.turn('Three');
  expect(stage.told.model).toContain(`${stage.path('a')} change rejected: No such file`);
  await session.turn('Four');
  expect(stage.told).toEqual({});
  stage.ok('undo', '--yes');
  await session.turn('Five');
  expect(stage.told.model).toMatch(/rejections are withdrawn[\s\S]*added: \/.*\/a\n/);
  goTo(stage.project);
  await session.turn('Six');
  expect(stage.told).toEqual({});
});

test.each(['the worktree', 'the main folder'])('back --code is told of in full, in %s', async (where) => {
  const { stage, session, tree, goTo } = await inWorktree();
  stage.ok('back', '--code', '--yes', '-m', 'Too early');
  if (where === 'the main folder') goTo(stage.project);
  await session.turn('Three');
  const files = where === 'the main folder' ? ['b', join(tree, 'c')] : ['c', stage.path('b')];
  expect(stage.told.model?.match(/^(Their reason|deleted).*/gm)).toEqual([
    'Their reason: Too early',
    ...files.map((path) => `deleted: ${path}`),
  ]);
  goTo(where === 'the main folder' ? tree : stage.project);
  await session.turn('Four');
  expect(stage.told).toEqual({});
});

test('operations in several places are told in their order, without those that were undone', async () => {
  const { stage, session } = await inWorktree();
  stage.ok('back', '--yes');
  const back = await stage.begin(stage.json('undo', '--yes').conversation.session ?? session.id);
  stage.ok('back', '--code', '--yes');
  await back.turn('Three');
  expect(stage.told.model?.match(/^- .*/gm)).toEqual(['- Rewound code to before "Two"']);
});

test('a model that has forgotten a turn hears of its files only if they stay', async () => {
  for (const flags of [[], ['--conversation']]) {
    const { stage, tree, goTo } = await inWorktree();
    const { session } = stage.json('back', '--yes', ...flags).conversation;
    goTo(stage.project);
    await (await stage.begin(session)).turn('Again');
    const stay = flags.length > 0 ? ['added: b', `added: ${join(tree, 'c')}`] : undefined;
    expect(stage.told.model?.match(/^(added|deleted|changed).*/gm)).toEqual(stay);
  }
});

test.each([[[]], [['--everything']]])('back %j spares what an earlier rewind has kept in a worktree', async (flags) => {
  const { stage, goTo, written } = await inWorktree();
  stage.write('feat/mine', 'mine');
  const { session } = stage.json('back', '--conversation', '--yes').conversation;
  goTo(stage.project);
  const resumed = await stage.begin(session);
  await resumed.turn('Again', () => resumed.shell('write', () => stage.write('d', 'new')));
  stage.ok('back', '--yes', ...flags);
  expect([written(), stage.read('feat/mine'), stage.read('d')]).toEqual([['a', 'b', 'feat/c'], 'mine', null]);
});

test('with no terminal to ask on, every plan is shown before --yes is advised', async () => {
  const { stage, written } = await inWorktree();
  stage.write('mine', 'mine');
  const { status, stdout, stderr } = stage.run('back');
  expect(stdout).toMatch(/delete +b [\s\S]*leave +mine [\s\S]*delete +c /);
  expect([status, stderr, written()]).toEqual([1, expect.stringContaining('Add --yes'), ['a', 'b', 'feat/c']]);
});

test.each(['.', 'feat'])('undo and redo in %s take all of a back that changed two projects', async (folder) => {
  const { stage, tree, written } = await inWorktree();
  const run = (...args: string[]) => stage.exec('rewind-tui', [...args, '--yes'], { cwd: stage.path(folder) });
  run('back');
  expect(written()).toEqual(['a']);
  const undone = JSON.parse(run('undo', '--json').stdout);
  expect(undone).toMatchObject({ written: ['b'], conversation: {}, elsewhere: [{ project: tree, written: ['c'] }] });
  expect(written()).toEqual(['a', 'b', 'feat/c']);
  expect(run('redo').status).toBe(0);
  expect(written()).toEqual(['a']);
});

test('an undo with -C names the part that it leaves, and the browser takes what is left', async () => {
  const { stage, tree, written } = await inWorktree();
  stage.ok('back', '--yes');
  expect(stage.ok('undo', '--yes', '-C', stage.project)).toContain('That had a part in feat too, which stays.');
  expect(written()).toEqual(['a', 'b']);
  await (await openScreen(stage, { columns: 200 })).press('u\r');
  expect(written()).toEqual(['a', 'b', 'feat/c']);
  expect(stage.refusal('undo', '--yes', '-C', tree)).toContain('no rewind to undo');
});

test('the browser shows the files of both places in one plan, and leaves one that is switched off', async () => {
  const { stage, written } = await inWorktree();
  const screen = await openScreen(stage, { columns: 140 });
  expect(await screen.press('/Two\rr')).toMatch(/delete +\S*feat\/c[\s\S]*delete +b /);
  expect(await screen.press('\t ')).toMatch(/leave +\S*feat\/c/);
  await screen.press('\r');
  expect(written()).toEqual(['a', 'feat/c']);
});

test.each(['.', 'feat'])('a restore in %s takes the turn back in both places', async (folder) => {
  const { stage, written } = await inWorktree();
  const { id } = stage.json('log', '--grep', 'Two', '-C', stage.path(folder))[0];
  stage.ok('restore', id, '--code', '--yes', '-C', stage.path(folder));
  expect(written()).toEqual(['a']);
});

test("a review's plan does not count the worktree as a file that it leaves", async () => {
  const stage = new Stage();
  stage.write('base', 'base');
  stage.commit();
  stage.git('worktree', 'add', '-q', 'feat');
  const session = await stage.begin();
  await session.turn('One', () => session.write('a', 'a\n'));
  expect(await (await openScreen(stage, { columns: 140 })).press('vx\r')).toContain('1 file: 1 to delete.');
});

/** After "Two", "Three" writes `d` in the main folder. "Oops" writes `e`, and is taken back. "Four" writes `f`. */
async function afterDetour() {
  const { stage, session, tree, goTo } = await inWorktree();
  const put = (by: typeof session, path: string) => by.shell('write', () => stage.write(path, 'new\n'));
  await session.turn('More', () => put(session, 'feat/g'));
  goTo(stage.project);
  await session.turn('Three', () => put(session, 'd'));
  await session.turn('Oops', () => put(session, 'e'));
  const later = await stage.begin(stage.json('back', '--yes').conversation.session);
  await later.turn('Four', () => put(later, 'f'));
  const idOf = (prompt: string, folder: string) => stage.json('log', '--grep', prompt, '-C', folder)[0].id;
  return { stage, tree, goTo, put, idOf };
}

test('after a restore in the worktree, the note lists all that stays in the main folder, and no forgotten rewind', async () => {
  const { stage, tree, goTo, idOf } = await afterDetour();
  const { session } = stage.json('restore', idOf('More', tree), '--conversation', '--yes', '-C', tree).conversation;
  goTo(tree);
  await (await stage.begin(session)).turn('Again');
  expect(stage.told.model?.split('\n').slice(0, -1)).toEqual([
    'The user has rewound this conversation to here with rewind-tui, and kept some changes to files.',
    'added: g',
    `added: ${stage.path('d')}`,
    `added: ${stage.path('f')}`,
  ]);
});

test('a return to a turn that was rewound gives each place the files that it had then', async () => {
  const { stage, tree, goTo, put, idOf } = await afterDetour();
  const last = await stage.begin(stage.json('restore', idOf('Three', stage.project), '--yes').conversation.session);
  await last.turn('Five', () => put(last, 'h'));
  const again = await stage.begin(stage.json('restore', idOf('One', stage.project), '--yes').conversation.session);
  await again.turn('Six', () => put(again, 'i'));
  goTo(tree);
  stage.ok('restore', idOf('More', tree), '--yes', '-C', tree);
  expect([...'abdefhi', 'feat/c', 'feat/g'].filter((path) => stage.read(path) !== null)).toEqual(['a', 'b', 'feat/c']);
});

test('a question in the second project refuses --yes before the first has changed', async () => {
  const { stage, written } = await inWorktree();
  stage.write('feat/c', 'mine\n');
  expect(stage.refusal('back', '--yes')).toMatch(/very lines that would go back, in \S*feat\/c\./);
  expect(written()).toEqual(['a', 'b', 'feat/c']);
});
