// What the timeline's rows say of a real day's work.
import { expect, test } from 'vitest';
import { handleInput } from '../../../src/apps/browser/keys/dispatch.ts';
import { DAY } from '../../../src/base/durations.ts';
import { shortId } from '../../../src/operations/index.ts';
import { Sandbox, until } from '../../support/sandbox.ts';
import { openDemo, openScreen } from '../../support/screen.tsx';

async function start() {
  const sandbox = new Sandbox();
  return { sandbox, session: await sandbox.session() };
}

test('a failed command has a row and a preview, and a turn shows how its last test ended', async () => {
  const { sandbox, session } = await start();
  await session.turn('Mended', () =>
    session.run('npm test', 1, 'first failure').then(() => session.run('npm test', 0)),
  );
  await session.turn('Hidden status', () => session.run('npm test | tail', 0));
  // This hook gives no status, as Codex's does not.
  await session.turn('By the transcript', () => session.shell('npm test', () => 'fine'));
  await session.turn('Broken', () => session.run('ls', 0).then(() => session.run('npm test', 1, 'second failure')));
  const screen = await openScreen(sandbox);
  expect(screen.text).toMatch(
    /✗ Broken.*\n.*✗ Bash +npm test +exit 1, 1 s.*\n.*✓ By the transcript.*\n.*▸ {2}Hidden status.*\n.*✓ Mended/,
  );
  expect(await screen.press('!')).toContain('second failure');
  expect(await screen.press('!')).toContain('first failure');
  expect(await screen.press('gl')).toMatch(/Bash +ls/);
});

test('only steps that hide few of the lines are folded', async () => {
  const { sandbox, session } = await start();
  const write = (name: string, lines: number) => session.write(name, 'line\n'.repeat(lines));
  await session.turn('Work', async () => {
    for (let step = 0; step < 5; step++) await write(`small${step}`, 1);
    for (let step = 0; step < 4; step++) await write(`large${step}`, 50);
  });
  const screen = await openScreen(sandbox);
  expect(screen.text).toMatch(/5 smaller steps +5 files +\+5\b/);
  expect(screen.text.match(/Write large/g)).toHaveLength(4);
});

test('days have headings that the selection passes over, and a prompt that says nothing gets its reply', async () => {
  const { sandbox, session } = await start();
  const noon = new Date().setHours(12, 0) - Date.now();
  for (const [daysAgo, prompt] of [
    [3, 'Long ago'],
    [1, 'yes do it'],
    [0, 'Just now'],
  ] as const) {
    sandbox.skew = noon - daysAgo * DAY;
    await session.turn(prompt, undefined, '## Summary\n\nMoved sessions to Redis. It took long.');
  }
  const screen = await openScreen(sandbox);
  expect(screen.text).toMatch(
    /Today.* 1\/3 [\s\S]*\d\d:\d\d +Just now.*\n─ Yesterday.*\n.*yes do it · Moved sessions to Redis *\n─ \w{3} \d+ \w{3} ─/,
  );
  expect(await screen.press('j')).toContain(' 2/3 ');
  expect(screen.selected).toContain('yes do it');
});

test('a conflict is marked, an operation and its undo are one row, and the selection stays', async () => {
  const { sandbox, session } = await start();
  for (const word of ['one', 'two', 'three']) await session.turn(word, () => session.write('a', `${word}\n`));
  const screen = await openScreen(sandbox);
  expect(await screen.press('}R\r')).toMatch(/Reverted "two" +✗ 1 conflict/);
  expect(screen.selected).toContain('two');
  const undone = await screen.press('u\r');
  expect([/Reverted "two" +\(undone\)/.test(undone), undone.includes('Undid the revert')]).toEqual([true, false]);
  expect(await screen.press('gk ')).toMatch(/Undid the revert.*\n.*Reverted "two"/);
});

test("the preview never has one row's id over another's diff, and can be enlarged", async () => {
  const screen = await openDemo(new Sandbox(), { columns: 80, rows: 24 });
  expect(screen.text.match(/^ *\d+ .*/gm)?.length).toBeGreaterThanOrEqual(7);
  const { browser } = screen;
  const { ask } = browser.outside;
  let release = () => {};
  const held = new Promise((resolve) => {
    release = () => resolve(null);
  });
  Object.assign(browser.outside, { ask: (...args) => held.then(() => ask(...args)) });
  handleInput(browser, { key: '}' });
  await until(() => screen.selected?.includes('Try JWT'));
  const id = shortId(browser.state.list.rows.find(({ title }) => title.includes('JWT')).checkpoint.id);
  expect([screen.text.includes('Reading…'), screen.text.includes(id)]).toEqual([true, false]);
  release();
  expect(await screen.settle()).toContain(id);
  expect(await screen.press('z')).toMatch(/^.*\n─ .* ago/);
  expect(await screen.press('z')).toContain('Today');
});

test('counts keep off the title, and the header names two branches only when they differ', async () => {
  const { sandbox, session } = await start();
  const files = Object.fromEntries(Array.from({ length: 200 }, (_, index) => [`f${index}`, 'x\n']));
  await session.turn('long '.repeat(40), () => session.shell('make', () => sandbox.writeAll(files)));
  sandbox.ok('branch', 'create', 'other', '--yes');
  const screen = await openScreen(sandbox);
  expect(screen.text).toMatch(/git:main · on other[\s\S]*… +200 files/);
  sandbox.ok('branch', 'switch', 'main', '--yes');
  expect((await screen.refresh()).split('\n')[0]?.match(/main/g)).toHaveLength(1);
});
