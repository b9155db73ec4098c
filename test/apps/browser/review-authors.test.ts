import { expect, test } from 'vitest';
import { openScreen } from '../../support/screen.tsx';
import { Stage } from '../../support/stage.ts';

const lines = (changes: Record<number, string> = {}, ending = '\n') =>
  Array.from({ length: 60 }, (_, index) => `${changes[index + 1] ?? `line ${index + 1}`}${ending}`).join('');

/** Two turns have changed lines 10 and 30 of one committed file. */
const total = (...body: string[]) => `function total() {\n${body.map((line) => `  ${line}\n`).join('')}}\n`;

test.each([
  [
    'in a function of theirs',
    total('return 0'),
    total('sum = add()', 'return round(sum)'),
    total('sum = add()', 'return agent(sum)'),
  ],
  [
    'in a new file of theirs',
    null,
    total('sum = add()', 'return round(sum)'),
    total('sum = add()', 'return agent(sum)'),
  ],
  ['over all their lines', total('return 0'), total('return mine'), total('return agent')],
  ['that deletes their edited file', total('return 0'), total('return mine'), null],
])("rejecting the agent's change %s gives the user's version back", async (_, committed, users, agents) => {
  const stage = new Stage();
  if (committed) stage.write('m.js', committed);
  stage.commit();
  const session = await stage.begin();
  stage.write('m.js', users);
  await session.turn('Mend it', () =>
    session.shell('./mend', () => (agents ? stage.write('m.js', agents) : stage.remove('m.js'))),
  );
  const screen = await openScreen(stage);
  expect(await screen.press('v')).toMatch(/1 hunk in 1 file[\s\S]*"Mend it"[\s\S]*− +return (round|mine)/);
  await screen.press('x\r\r');
  expect(stage.read('m.js')).toBe(users);
});

test("a line that the user added among the agent's stays when those are rejected, and their other hunk is their own", async () => {
  const stage = new Stage();
  stage.write('a.txt', lines());
  stage.commit();
  const session = await stage.begin();
  await session.turn('Add', () => session.write('a.txt', lines({ 10: 'first\nsecond' })));
  stage.write('a.txt', lines({ 10: 'first\nmine\nsecond', 30: 'also mine' }));
  const screen = await openScreen(stage);
  expect(await screen.press('v')).toMatch(/"Add"[\s\S]*\(you\)[\s\S]*also mine/);
  await screen.press('xnx\r\r');
  expect(stage.read('a.txt')).toBe(lines({ 10: 'line 10\nmine', 30: 'also mine' }));
});

test.each([
  ['a rewrite', { 10: 'one\ntwo\nthree', 11: 'four' }],
  ['a deletion', { 10: '', 11: '' }],
])('%s that has been rejected is not shown again', async (_, changes) => {
  const stage = new Stage();
  stage.write('a.txt', lines());
  stage.commit();
  const session = await stage.begin();
  await session.turn('Change', () => session.write('a.txt', lines({ ...changes, 30: 'thirty' }).replace('\n\n', '')));
  const screen = await openScreen(stage);
  await screen.press('vx\r\r');
  expect(stage.read('a.txt')).toBe(lines({ 30: 'thirty' }));
  expect(await screen.press('v')).toContain('1 hunk in 1 file');
});

test("after a review that kept one hunk, that one stays kept, and the user's undecided line stays theirs", async () => {
  const stage = new Stage();
  stage.write('a.txt', lines());
  stage.commit();
  const session = await stage.begin();
  stage.write('a.txt', lines({ 30: 'mine\nmine too' }));
  await session.turn('Change', () => session.edit('a.txt', 'line 10', 'kept'));
  await (await openScreen(stage)).press('va\r\r');
  await session.turn('Change again', () => session.edit('a.txt', 'mine too', 'agent'));
  const screen = await openScreen(stage);
  expect(await screen.press('v')).toContain('1 hunk in 1 file');
  await screen.press('x\r\r');
  expect(stage.read('a.txt')).toBe(lines({ 10: 'kept', 30: 'mine\nmine too' }));
});

test.each(['git stash', 'git commit'])("the user's line stays theirs through a `%s`", async (command) => {
  const stage = new Stage();
  stage.writeAll({ 'a.txt': lines(), 'b.txt': 'b' });
  stage.commit();
  const session = await stage.begin();
  stage.write('a.txt', lines({ 10: 'mine' }));
  await session.turn('Change', () => session.edit('a.txt', 'line 11', 'agent'));
  await session.turn('Use git', async () => {
    if (command === 'git commit')
      return session.shell(command, () => stage.git('commit', '--allow-empty', '-m', 'Other'));
    for (const words of [['stash'], ['stash', 'pop']])
      await session.shell(`git ${words.join(' ')}`, () => stage.git(...words));
  });
  await (await openScreen(stage)).press('vx\r\r');
  expect(stage.read('a.txt')).toBe(lines({ 10: 'mine' }));
});
