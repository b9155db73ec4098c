// What goes back when the user has not said.
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { PlanChanged, Project } from '../../../../src/operations/index.ts';
import { openScreen } from '../../../support/screen.tsx';
import { quit, Stage, writeEach } from '../../../support/stage.ts';

test('a session that simply came later goes back too, and the plan says whose work goes', async () => {
  const stage = new Stage();
  const first = await stage.begin();
  await writeEach(first, 'a');
  await quit(first);
  stage.write('mine', 'mine');
  await writeEach(await stage.begin(), 'b');
  const said = stage.ok('restore', stage.idOf('a'), '--code', '--yes');
  expect(said.split('\n')[1]).toBe('3 files: 2 to delete, 1 to leave.');
  expect(said).toMatch(/^The work of other sessions goes back too, in b\.$/m);
  expect(stage.names).toEqual(['mine']);
});

test('the work of a session beside this one stays, unless the target is a pin, a save or a time', async () => {
  const stage = new Stage();
  const [one, other] = [await stage.begin(), await stage.begin()];
  await one.turn('hello');
  const saved = stage.save();
  await writeEach(one, 'a');
  await writeEach(other, 'b');
  stage.ok('pin', stage.idOf('a'), 'green');
  const deleted = (reference: string) => stage.json('restore', reference, '--code', '--dry-run').deleted;
  const time = `@{${stage.checkpoints('prompt')[1]?.time}}`;
  expect([stage.idOf('a'), 'green', saved, time].map(deleted)).toEqual([['a'], ...Array(3).fill(['a', 'b'])]);
});

test("the user's file stays, whoever commits it", async () => {
  const stage = new Stage();
  stage.commit();
  const session = await stage.begin();
  await writeEach(session, 'a');
  stage.write('mine', 'mine');
  await session.turn('commit', () => session.shell('git commit -am work', () => stage.commit()));
  const deleted = () => stage.json('back', '2', '--dry-run').deleted;
  expect(deleted()).toEqual(['a']);
  stage.commit('By hand');
  expect(deleted()).toEqual(['a']);
});

test('--except leaves a file or a folder, and a misspelt one is refused', async () => {
  const stage = new Stage();
  await writeEach(await stage.begin(), 'a', 'docs/b', 'c');
  expect(stage.refusal('back', '3', '--except', 'dosc', '--yes')).toContain('dosc');
  stage.ok('back', '3', '--except', 'docs', '--except', 'c', '--yes');
  expect(stage.names).toEqual(['c', 'docs/b']);
});

test.each([
  ['dev.log', 0],
  ['state.json', 1],
])('%s, which keeps changing, is left after %i new plans', async (path, expected) => {
  const stage = new Stage();
  stage.write(path, 'start');
  await writeEach(await stage.begin(), 'a');
  const project = Project.open(stage.host);
  stage.write(path, 'tick');
  const target = (await project.resolve(stage.idOf('a'))).id;
  let plan = project.plan({ kind: 'restore', target, halves: 'code', scope: 'everything' });
  for (let shownAgain = 0; shownAgain < expected; shownAgain++) {
    stage.write(path, `tick ${shownAgain}`);
    const error = await project.execute(plan).catch((caught) => caught);
    expect(error).toBeInstanceOf(PlanChanged);
    plan = error.plan;
  }
  stage.write(path, 'last tick');
  expect((await project.execute(plan)).kept).toMatchObject([{ path, reason: { kind: 'keeps-changing' } }]);
  expect(stage.files()).toEqual({ [path]: 'last tick' });
});

test('where the default would leave conflicts, the browser asks, and preselects no answer', async () => {
  const stage = new Stage();
  stage.write('a', 'base\n');
  const [one, other] = [await stage.begin(), await stage.begin()];
  await one.turn('First', () => one.write('a', 'one\n'));
  await other.turn('Second', () => other.write('a', 'other\n'));
  const screen = await openScreen(stage, { columns: 100 });
  expect(await screen.press('/First\rr')).toMatch(/very lines that would go back, in a\./);
  expect(await screen.press('\r')).toMatch(/with conflict markers\s+Everyone's changes/);
  expect(screen.selected).toBeUndefined();
  await screen.press('\r');
  expect(stage.read('a')).toBe('other\n');
  await screen.press('jj\r');
  expect(stage.read('a')).toBe('base\n');
});

test('--only-agent spares a revert of earlier work, and takes one of later work along', async () => {
  const stage = new Stage();
  stage.write('shared', 'base\n');
  const session = await stage.begin();
  await writeEach(session, 'early');
  for (const name of ['one', 'two']) await session.turn(name, () => session.write('shared', `${name}\n`));
  for (const name of ['early', 'two']) stage.ok('revert', stage.idOf(name), '--yes');
  expect(stage.json('back', '2', '--only-agent', '--yes').kept).toMatchObject([{ path: 'early' }]);
  expect(stage.files()).toEqual({ shared: 'base\n' });
});

test('the command that finishes a restore repeats the choices that it was given', async () => {
  const stage = new Stage();
  const [one, other] = [await stage.begin(), await stage.begin()];
  await writeEach(one, 'a', 'b');
  await writeEach(other, 'c');
  stage.ok('restore', stage.idOf('a'), '--code', '--everything', '--except', 'b', '--yes');
  // It was killed after its safety checkpoint, before it had touched a file.
  const journal = join(stage.store.folder, 'journal.jsonl');
  stage.write(journal, stage.read(journal)?.replace(/.*\n$/, '') ?? '');
  stage.writeAll({ a: 'a\n', c: 'c\n' });
  const [, advice = ''] = /Run `rewind-tui (.*?)` in the project's root to finish it/.exec(stage.ok('status')) ?? [];
  stage.ok(...advice.split(' '), '--yes');
  expect(stage.names).toEqual(['b']);
});
