import fs from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { Sandbox, until } from '../../support/sandbox.ts';
import { openDemo, openScreen } from '../../support/screen.tsx';

const CTRL_T = '\x14';
const body = (name: string) => Array.from({ length: 40 }, (_, index) => `${name} ${index + 1}\n`).join('');

test('the timeline finds code that was added or removed, whole commands and the end of long replies', async () => {
  const sandbox = new Sandbox();
  sandbox.writeAll({ a: `${body('old')}legacyFlag\n`, '.gitignore': '.env\n' });
  const session = await sandbox.session();
  await session.turn('Remove', () => session.edit('a', 'legacyFlag\n', ''));
  await session.turn('Add', () => session.write('b', `${body('new')}needleInCode\n`));
  await session.turn('Run', () => session.run(`echo ${'long '.repeat(400)}lastWord`, 0));
  await session.turn('Talk', undefined, `${'Much talk. '.repeat(900)}Shall I deploy?`);
  await session.turn('Secret', () => session.write('.env', 'hunter2'));
  const screen = await openScreen(sandbox, { rows: 24 });
  for (const [query, title] of Object.entries({
    legacyflag: 'Remove',
    needleInCode: 'Add',
    lastWord: 'Run',
    'I deploy': 'Talk',
  })) {
    await screen.press(`/${query}\r`);
    expect(screen.selected).toContain(title);
  }
  expect(await screen.press('/needleInCode\r')).toContain('+ needleInCode');
  expect(await screen.press('/hunter2')).toContain('no match');
});

test('N from a row that is no match goes to the last match', async () => {
  const sandbox = new Sandbox();
  const session = await sandbox.session();
  for (const prompt of ['fix one', 'fix two', 'fix three', 'other']) await session.turn(prompt);
  const screen = await openScreen(sandbox);
  expect(await screen.press('/fix\rkN')).toContain('3 of 3 found');
});

test('/ searches a diff, a review, a conversation, a plan, the branches and the help', async () => {
  const sandbox = new Sandbox();
  const session = await sandbox.session();
  sandbox.ok('branch', 'create', 'other', '--yes');
  await session.turn('Work', async () => {
    await session.write('a', `${body('a')}${'x'.repeat(200)} needle one\n`);
    await session.write('b', `${body('b')}needle two\n`);
    await session.run('ls', 0, 'hidden output');
  });
  const screen = await openScreen(sandbox, { rows: 20 });
  const selectedAfter = (keys: string) => screen.press(keys).then(() => screen.selected);
  for (const view of ['\r', 'v']) {
    expect(await selectedAfter(`${view}/NEEDLE\r`)).toContain('41 + xxx');
    expect(await selectedAfter('n')).toContain('needle two');
    expect(await selectedAfter('n')).toContain('41 + xxx');
    expect(await selectedAfter('N')).toContain('needle two');
    expect(await screen.press('/nowhere\r')).toContain('Nothing matches "nowhere"');
    await screen.press('q');
  }
  expect(await selectedAfter('c/hidden out\r')).toContain('Bash ls');
  expect(await screen.press('qr/b\r')).toMatch(/› delete +b/);
  expect(await selectedAfter('qb/main\r')).toContain('main');
  expect(await screen.press('q?/redraw\r')).toMatch(/Keys in the timeline.*\n.*redraw/);
});

test('b goes to the turn that wrote a line, or to your own edits', async () => {
  const screen = await openDemo(new Sandbox());
  const blame = async (keys: string) => {
    await screen.press(`${keys}b`);
    await until(() => screen.text.includes(' is from '));
    await screen.settle();
    return screen.selected;
  };
  expect(await blame('\r/await createSession\r')).toContain('Move sessions to Redis');
  expect(await blame('gv/Too many\r')).toContain('Add rate limiting');
  expect(await blame('v/needs Redis 7\r')).toContain('Your edits');
});

test("a file's history goes on under its former name, and leaves out a later file of that name", async () => {
  const sandbox = new Sandbox();
  const session = await sandbox.session();
  await session.turn('Create', () => session.write('old.ts', body('line')));
  await session.turn('Unrelated', () => session.write('other', 'other'));
  await session.turn('Rename', () =>
    session.shell('mv', () => fs.renameSync(sandbox.path('old.ts'), sandbox.path('new.ts'))),
  );
  await session.turn('Reuse', () => session.write('old.ts', 'something else'));
  await session.turn('Edit', () => session.edit('new.ts', 'line 5\n', 'five\n'));
  const screen = await openScreen(sandbox);
  await screen.press('\rH');
  await until(() => screen.text.includes('only new.ts, formerly old.ts'));
  expect(screen.text.match(/(?<=◆.* )(Create|Unrelated|Rename|Reuse|Edit)\b/g)).toEqual(['Edit', 'Rename', 'Create']);
});

async function brokenOnTheWay() {
  const sandbox = new Sandbox();
  sandbox.write('state', 'good\n');
  const session = await sandbox.session();
  await session.turn('Harmless', () => session.write('a', 'a'));
  await session.turn('Guilty', () => session.write('b', 'b').then(() => session.write('state', 'bad\n')));
  await session.turn('Later', async () => {
    await session.write('c', 'c');
    await session.run(`cd ${sandbox.project} && cat state | grep good`, 1);
    await session.run('git push --force', 1);
  });
  return { sandbox, screen: await openScreen(sandbox) };
}

test.each([
  ['that the agent ran', ''],
  ['that is typed', 'grep -q good state'],
])('bisect with a command %s marks the rows, and selects the step', async (_, typed) => {
  const { screen } = await brokenOnTheWay();
  await screen.press(`${CTRL_T}${typed}\r`);
  await until(
    () => screen.text.includes('fails after'),
    () => screen.text,
  );
  expect(screen.selected).toMatch(/Write state +‹broke it›/);
  expect(screen.text).toMatch(/Later +‹fails›[\s\S]*Guilty +‹broke it›[\s\S]*Write b +‹passes›/);
  expect(await screen.press('\x1b')).not.toContain('‹');
});

test('Esc ends a bisection with its command, and one that finds nothing says so', async () => {
  const { sandbox, screen } = await brokenOnTheWay();
  const file = join(sandbox.folder, 'where');
  await screen.press(`${CTRL_T}pwd >${file}; sleep 60\r`);
  const scratch = (await until(() => sandbox.read(file))).trim();
  await until(() => screen.text.includes('Bisecting: run 1'));
  await screen.press('\x1b');
  await until(() => !fs.existsSync(scratch), 'the scratch copy to go');
  await screen.press(`${CTRL_T}true\r`);
  await until(() => screen.text.includes('The command passes now'));
});
