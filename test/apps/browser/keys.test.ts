import { expect, test } from 'vitest';
import { COMMAND_NAMES } from '../../../src/apps/browser/keys/commands.ts';
import { BINDING_TABLES } from '../../../src/apps/browser/keys/keymap.ts';
import { Sandbox } from '../../support/sandbox.ts';
import { openDemo, openScreen } from '../../support/screen.tsx';

const [UP, DOWN] = ['\x1b[A', '\x1b[B'];

test('every command is bound, to the same keys in each view, and no key has two meanings in one view', () => {
  const tables = Object.values(BINDING_TABLES);
  for (const name of COMMAND_NAMES)
    expect(new Set(tables.flatMap((table) => table[name]?.keys.join(' ') ?? [])).size, name).toBe(1);
  for (const table of tables) {
    const keys = Object.values(table).flatMap((binding) => binding.keys);
    expect(keys).toEqual([...new Set(keys)]);
  }
});

test('a disabled key says why, and the footer follows the state', async () => {
  const screen = await openDemo(new Sandbox());
  expect(await screen.press('n')).toContain('Press / to search.');
  expect(await screen.press('U')).toContain('There is nothing to redo.');
  expect(await screen.press('m')).toMatch(/\n m compare with the marked row +esc unmark +\? help $/);
  expect(await screen.press('\x1b?')).toMatch(/\n esc back +j k scroll $/);
  expect(await screen.press('qkr')).toContain('Select a row to go back to before it.');
});

test('keys share a hint only if they have one label', async () => {
  const screen = await openDemo(new Sandbox(), { columns: 160 });
  expect(await screen.press('v')).toMatch(/ n N hunk {3}F versions /);
});

test('the rewind menu takes a burst of keys, stops at its ends, and keeps its place under the help', async () => {
  const screen = await openDemo(new Sandbox());
  await screen.press('rk');
  expect(screen.selected).toContain('Code and conversation');
  expect(await screen.burst('jjjjjjkk')).not.toContain('delete');
  expect(screen.selected).toContain('Conversation only');
  await screen.press('?qk');
  expect(screen.selected).toContain('Code only');
  await screen.press('G');
  expect(screen.selected).toContain("everyone's changes");
});

test("the menu obeys the user's keys and none of its own, and an Enter typed ahead confirms nothing", async () => {
  const sandbox = new Sandbox();
  const session = await sandbox.session();
  await session.turn('First', () => session.write('a', 'a'));
  const screen = await openScreen(sandbox, { keys: { down: 'z' } });
  await screen.burst('r\r');
  expect(screen.selected).toContain('Code and conversation');
  for (const ownKey of 'j2') expect(await screen.press(`\x1b[Dr${ownKey}`)).not.toContain('Code only');
  await screen.press('\x1b');
  await screen.press('r');
  await screen.burst('z\r');
  expect(screen.selected).toContain('Code only');
  expect(sandbox.files()).toEqual({ a: 'a' });
});

test('a picker scrolls, stops at its ends, and picks from a burst of keys', async () => {
  const sandbox = new Sandbox();
  const names = Array.from({ length: 30 }, (_, index) => `file${index + 10}`);
  const session = await sandbox.session();
  const write = () => sandbox.writeAll(Object.fromEntries(names.map((name) => [name, name])));
  await session.turn('Many', () => session.shell('write', write));
  const screen = await openScreen(sandbox, { rows: 12 });
  await screen.press(`f${UP}`);
  expect(screen.selected).toContain('file10');
  expect(await screen.burst(DOWN.repeat(35) + UP)).toMatch(/file37.*\n › file38.*\n +file39.*\n Filter by:/);
  expect(await screen.burst(`e2${DOWN}${DOWN}\r`)).toContain('only file22');
  expect(await screen.press('fnone')).toContain('Nothing matches');
  expect(await screen.press('\r')).toMatch(/only file22[\s\S]*r rewind/);
});
