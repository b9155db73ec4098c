import { join } from 'node:path';
import stringWidth from 'string-width';
import { describe, expect, test } from 'vitest';
import { Keymap } from '../../../src/apps/browser/keys/keymap.ts';
import { loadTheme } from '../../../src/apps/browser/theme/load-theme.ts';
import { asLongScan } from '../../../src/operations/capture/long-scan.ts';
import { Sandbox } from '../../support/sandbox.ts';
import { openDemo, openScreen } from '../../support/screen.tsx';

const withoutIds = (text: string) =>
  text
    .replace(/\b[0-9A-Z]{7}\b/g, 'ID.....')
    .replace(/\d\d:\d\d/g, 'hh:mm')
    .replace(/ +$/gm, '');

test('the timeline, the plan, the diff, the conversation and the review of the demo', async () => {
  const sandbox = new Sandbox();
  sandbox.skew = new Date().setHours(12) - Date.now();
  const screen = await openDemo(sandbox);
  for (const keys of ['', 'r', '\x1b', '\r', 'c', 'qv']) {
    const text = await screen.press(keys);
    if (keys !== '\x1b') expect(withoutIds(text)).toMatchSnapshot();
  }
});

test.each([
  [40, 15],
  [60, 19],
  [80, 24],
  [110, 20],
  [250, 70],
])('every view fills exactly %i×%i, with CJK and emoji', async (columns, rows) => {
  const sandbox = new Sandbox();
  const session = await sandbox.session();
  const wide = '日本語のテキスト 👩‍👩‍👧 🎉 é\t'.repeat(30);
  await session.turn(wide, () => session.write('日本語/🎉'.repeat(9), `${wide}\n`), wide);
  await session.turn(wide, () => session.write('日本語/🎉'.repeat(9), `x${wide}\n`), wide);
  const screen = await openScreen(sandbox, { columns, rows });
  for (const key of [
    '',
    '\t',
    '\t',
    '\r',
    'v',
    'l',
    'w',
    'c',
    ' ',
    'r',
    '?',
    'q',
    'q',
    'q',
    'v',
    'i',
    '日',
    '\r',
    'q',
    'f',
    '日',
    '\r',
    '/',
    '🎉',
  ]) {
    const lines = (await screen.press(key)).split('\n');
    expect(lines, key).toHaveLength(rows);
    expect(Math.max(...lines.map((line) => stringWidth(line))), key).toBeLessThanOrEqual(columns);
  }
});

test('the selection follows new turns until the user moves, and again after g', async () => {
  const sandbox = new Sandbox();
  const session = await sandbox.session();
  await session.turn('First');
  const screen = await openScreen(sandbox);
  const afterTurn = (prompt: string) =>
    session
      .turn(prompt)
      .then(screen.refresh)
      .then(() => screen.selected);
  expect(await afterTurn('Second')).toContain('Second');
  await screen.press('j');
  expect(await afterTurn('Third')).toContain('First');
  await screen.press('g');
  expect(await afterTurn('Fourth')).toContain('Fourth');
});

test('turns fold, search finds as it is typed, and a file filter gives its history', async () => {
  const screen = await openDemo(new Sandbox());
  expect(await screen.press('h')).not.toContain('npm install rate');
  expect(await screen.press('ll')).toContain('npm install rate');
  await screen.press('/pagin');
  expect(screen.selected).toContain('Paginate');
  await screen.press('\x1b');
  expect(screen.selected).toContain('Add rate limiting');
  expect(await screen.press('/login.ts\rn')).toMatch(/\d of \d found/);
  await screen.press('\x1b');
  const filtered = await screen.press('fproducts.ts\r');
  expect(filtered).toMatch(/only src\/products\.ts[\s\S]*Paginate/);
  expect(filtered).not.toContain('Redis');
  expect(await screen.press('fpinned\r')).toMatch(/only pinned.*\n.*\n.*Rejected 1 hunk.* +⚑ works/);
});

test('sessions, subagents, risky prompts, compactions and failed captures are marked', async () => {
  const sandbox = new Sandbox();
  sandbox.env.CHECKPOINT_TIER = 'aggressive';
  const [one, two] = [await sandbox.session(), await sandbox.session()];
  await one.turn('Refactor all of it');
  await one.compact();
  await sandbox.fire('{');
  const call = {
    tool_name: 'Bash',
    tool_input: { command: 'touch a' },
    tool_use_id: 't',
    agent_id: 'x',
    agent_type: 'Explore',
  };
  await two.turn('Delegate', async () => {
    await two.hook('PreToolUse', call);
    sandbox.write('a', 'a');
    await two.hook('PostToolUse', call);
  });
  const { text } = await openScreen(sandbox);
  expect(text).toMatch(
    new RegExp(
      `${two.id.slice(-2)} ▾ +Delegate.*↳ Explore Bash +touch a.*✗.*No checkpoint.*compacted.*${one.id.slice(-2)} +Refactor all of it +! risky`,
      's',
    ),
  );
});

test('each state before there is a timeline says what to do', async () => {
  const sandbox = new Sandbox();
  const screen = await openScreen(sandbox);
  expect(screen.text).toMatch(/hooks are not installed[\s\S]*rewind-tui init/);
  sandbox.ok('init', '--agent', 'claude', '-C', sandbox.home);
  expect(await screen.refresh()).toContain('No checkpoints yet');
  await asLongScan(sandbox.store, 0, async () => expect(await screen.refresh()).toContain('Taking the first snapshot'));
  expect(await screen.press('sBy hand\r')).toMatch(/● \d\d:\d\d +By hand/);
  expect(await screen.press('pgood\r')).toContain('⚑ good');
});

describe('appearance', () => {
  test('NO_COLOR sends no colour, and ASCII mode nothing but ASCII', async () => {
    const sandbox = new Sandbox();
    sandbox.env.NO_COLOR = '1';
    const screen = await openDemo(sandbox, { ascii: true });
    expect(screen.raw).not.toMatch(/\[(3\d|4\d|9\d)[;m]/);
    expect(screen.text).toMatch(/^[ -~\n]*$/);
    expect(screen.text).toMatch(/>\* \d\d:\d\d v= Add rate[\s\S]*\(rewound\)[\s\S]*# works/);
  });

  test("the built-in themes load, a user's file overrides one, and a wrong one is named", () => {
    const sandbox = new Sandbox();
    const names = ['default', 'dark', 'light', 'colour-blind'];
    expect(new Set(names.map((name) => JSON.stringify([...loadTheme(sandbox.host, name)]))).size).toBe(4);
    const file = join(sandbox.home, '.config/rewind-tui/themes/mine.json');
    sandbox.write(file, '{ "pin": "bold 200" }');
    expect(loadTheme(sandbox.host, 'mine').get('pin')).toEqual({ attributes: [1], foreground: 200 });
    sandbox.write(file, '{\n "pin": "sparkly" }');
    expect(() => loadTheme(sandbox.host, 'mine')).toThrow('line 2');
    expect(() => loadTheme(sandbox.host, 'other')).toThrow('no theme "other"');
  });

  test('a rebound key works, and shows in the footer and the help', async () => {
    const screen = await openDemo(new Sandbox(), { keys: { rewind: 'x' } });
    expect(await screen.press('r')).toContain(' x rewind');
    expect(await screen.press('?')).toMatch(/x +rewind to before/);
    expect(await screen.press('qx')).toContain('Code and conversation');
    expect(() => new Keymap({ rewnid: 'x' })).toThrow('no command "rewnid"');
  });
});

test('a pin on a step is drawn on that step, and on its turn only when folded', async () => {
  const sandbox = new Sandbox();
  const session = await sandbox.session();
  await session.turn('Both', () => session.write('a', 'a').then(() => session.write('b', 'b')));
  const screen = await openScreen(sandbox);
  expect((await screen.press('jphalf\r')).match(/.*⚑.*/g)).toEqual([expect.stringMatching(/Write a +⚑ half/)]);
  expect(await screen.press('kh')).toMatch(/Both +⚑ half/);
});

test('a session with no prompt yet gets guidance, and each prompt that could not be captured a row', async () => {
  const sandbox = new Sandbox();
  const session = await sandbox.session();
  const screen = await openScreen(sandbox);
  expect(screen.text).toContain('Give your agent a prompt.');
  sandbox.writeAll({ a: 'a', b: 'b' });
  sandbox.configure({ limits: { projectFiles: 1 } });
  for (const prompt of ['First', 'Second']) await session.turn(prompt);
  expect((await screen.refresh()).match(/No checkpoint: \w+/g)).toEqual([
    'No checkpoint: Second',
    'No checkpoint: First',
  ]);
});
