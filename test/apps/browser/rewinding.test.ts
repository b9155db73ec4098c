import fs from 'node:fs';
import { expect, test } from 'vitest';
import { Sandbox } from '../../support/sandbox.ts';
import { openScreen } from '../../support/screen.tsx';
import { Stage, writeEach } from '../../support/stage.ts';

async function twoTurns() {
  const sandbox = new Sandbox();
  const session = await sandbox.session();
  await session.turn('First', () => session.write('a', 'a'));
  await session.turn('Second', () => session.write('b', 'b').then(() => session.write('c', 'c')));
  return {
    sandbox,
    session,
    screen: await openScreen(sandbox, { columns: 100 }),
    files: () => Object.keys(sandbox.files()).join(''),
  };
}

test('rewound work stays as a side line that can be returned to', async () => {
  const { screen, files } = await twoTurns();
  expect(await screen.press('r\r')).toMatch(
    /│ ○.*Where this attempt ended[\s\S]*Second +\(rewound\)[\s\S]*├─╯[\s\S]*rewind-tui\s+resume/,
  );
  expect(files()).toBe('a');
  expect(await screen.press('/attempt\rr')).toContain('Return to where this attempt ended');
  expect(await screen.press('\r')).not.toContain('(rewound)');
  expect(files()).toBe('abc');
});

test('a rewind from the enlarged preview returns to the list', async () => {
  const { screen, files } = await twoTurns();
  expect(await screen.press('z')).not.toContain('First');
  expect(await screen.press('r\r')).toContain('Where this attempt ended');
  expect([screen.text.includes('Today'), files()]).toEqual([true, 'a']);
});

test('the plan follows the choice, single files can be left, and u and U go back and forth', async () => {
  const { screen, files } = await twoTurns();
  expect(await screen.press('rjj')).not.toContain('delete');
  expect(await screen.press('k\t ')).toMatch(/leave +b.*by your choice[\s\S]*delete +c/);
  await screen.press('\r');
  expect(files()).toBe('ab');
  await screen.press('u\r');
  expect(files()).toBe('abc');
  await screen.press('U\r');
  expect(files()).toBe('ab');
});

test('a choice that is not possible gives its reason, and the safe one is preselected', async () => {
  const { screen, session } = await twoTurns();
  fs.rmSync(session.transcript);
  await screen.press('r');
  expect(screen.selected).toContain('Code only');
  expect(await screen.press('k')).toMatch(/not possible[\s\S]*transcript[\s\S]*gone/);
});

test('a paste confirms nothing, and a change after the preview shows the plan again', async () => {
  const { sandbox, screen, files } = await twoTurns();
  await screen.press('r\x1b[200~\r\r\x1b[201~');
  sandbox.write('b', 'mine');
  expect(await screen.press('\r')).toMatch(/leave +b[\s\S]*nothing was written/);
  expect(files()).toBe('abc');
});

test.each([
  ['and the conversation', 'r', undefined],
  ['alone', 'rj', 'd'],
])('a prompt given while the plan for the code %s is open is not taken back unseen', async (_, keys, file) => {
  const { screen, session, files } = await twoTurns();
  await screen.press(keys);
  await session.turn('Third', async () => file && session.write(file, 'x'));
  expect(await screen.press('\r')).toContain('This is the new plan.');
  expect(files()).toBe(`abc${file ?? ''}`);
  await screen.press('\r');
  expect(files()).toBe('a');
});

test('a rewind that is undone after further work is marked so', async () => {
  const stage = new Stage();
  const session = await stage.begin();
  await writeEach(session, 'a');
  stage.ok('back', '--code', '--yes');
  await writeEach(session, 'b');
  stage.ok('undo', '--yes');
  const rows = async () => (await openScreen(stage, { columns: 100, rows: 50 })).press('g');
  expect(await rows()).toMatch(/Rewound code to .*\(undone\)/);
  stage.ok('redo', '--yes');
  expect(await rows()).not.toMatch(/Rewound code to .*\(undone\)/);
});
