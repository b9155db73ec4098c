// Makes the still pictures in media/ from the real program, running in a private tmux. With a folder as its argument, it
// makes many more there: every main screen at three widths, dark and light.
import fs from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { playDemo } from '../../src/apps/demo/demo.ts';
import { disposeSandboxes, ROOT, Sandbox } from '../support/sandbox.ts';
import { type Pane, TmuxServer } from '../support/tmux.ts';
import { playFleet } from './fleet-story.ts';
import { DARK, drawScreen, LIGHT, type Palette } from './picture.ts';

async function openDemo(columns: number, rows: number, theme: string): Promise<Pane> {
  const sandbox = new Sandbox({ name: 'shop' });
  sandbox.env.COLORTERM = 'truecolor';
  await playDemo(sandbox.host);
  sandbox.configure({ browser: { theme } });
  const pane = new TmuxServer(sandbox).window(['rewind-tui'], columns, rows);
  await pane.sees('Add rate limiting', 'tests pass');
  return pane;
}

/** Three agents in three worktrees, and another project. The main one has just ended a long turn. */
async function openFleet(columns: number, rows: number): Promise<Pane> {
  const sandbox = new Sandbox({ name: 'shop' });
  sandbox.env.COLORTERM = 'truecolor';
  await playFleet(sandbox);
  const pane = new TmuxServer(sandbox).window(['rewind-tui'], columns, rows);
  await pane.sees('Split utils', 'waiting');
  return pane;
}

async function draw(pane: Pane, palette: Palette) {
  await sleep(500);
  const [columns = 0, rows = 0] = pane.format('#{pane_width} #{pane_height}').split(' ').map(Number);
  return drawScreen([{ capture: pane.screen('-e', '-N'), columns }], rows, palette);
}

async function shoot(pane: Pane, palette: Palette, file: string): Promise<void> {
  fs.writeFileSync(file, (await draw(pane, palette)).asPng());
}

async function makeMedia(folder: string): Promise<void> {
  const narrow = await openDemo(80, 34, 'default');
  await shoot(narrow, DARK, join(folder, 'timeline.png'));
  await narrow.press('r').sees('safety checkpoint');
  await shoot(narrow, DARK, join(folder, 'rewind.png'));
  await shoot((await openDemo(160, 34, 'dark')).press('Enter'), DARK, join(folder, 'diff.png'));
  await shoot(await openDemo(160, 30, 'light'), LIGHT, join(folder, 'wide-light.png'));
  const review = await openDemo(80, 34, 'dark');
  await review.press('v').sees('a keep');
  for (const keys of [['a'], ['a'], ['a'], ['a'], ['i']]) await sleep(400, review.press(...keys));
  await review.type('Key this by account, not by address').press('Enter').sees('✎ Key');
  await shoot(review, DARK, join(folder, 'review.png'));
  await shoot(await openFleet(80, 24), DARK, join(folder, 'report.png'));
  const overview = await openFleet(80, 16);
  await overview.press('w').sees('Draft a post');
  await shoot(overview.press('j'), DARK, join(folder, 'overview.png'));
  const file = await openDemo(100, 22, 'default');
  for (const key of ['Enter', ']', ']', ']', 'F']) await sleep(1000, file.press(key));
  await file.sees('login.ts', 'use this version');
  await shoot(file, DARK, join(folder, 'file.png'));
}

async function makeContactSheets(folder: string): Promise<void> {
  const looks = [
    ['default', DARK],
    ['default', LIGHT],
    ['dark', DARK],
    ['light', LIGHT],
    ['colour-blind', DARK],
  ] as const;
  for (const [theme, palette] of looks) {
    for (const columns of [60, 80, 160]) {
      const pane = await openDemo(columns, 32, theme);
      const captures = [];
      for (const keys of [[], ['Enter'], ['q', 'r'], ['q', 'c']]) {
        for (const key of keys) pane.press(key);
        await sleep(600);
        captures.push({ capture: pane.screen('-e', '-N'), columns });
      }
      const sheets =
        columns === 160 ? captures.slice(0, 2).map((one) => [one]) : [captures.slice(0, 2), captures.slice(2)];
      for (const [index, panes] of sheets.entries()) {
        const name = `${theme}-on-${palette === DARK ? 'dark' : 'light'}-${columns}-${index + 1}.png`;
        fs.writeFileSync(join(folder, name), drawScreen(panes, 32, palette).asPng());
      }
      await disposeSandboxes();
    }
  }
}

async function makeFleetSheets(folder: string): Promise<void> {
  for (const [columns, rows] of [
    [60, 40],
    [80, 24],
    [200, 50],
  ] as const) {
    const pane = await openFleet(columns, rows);
    const captures = [];
    for (const keys of [[], ['w'], ['w', 'r'], ['Escape', '?'], ['q', 'Enter', ']', ']', ']', ']', 'F']]) {
      for (const key of keys) await sleep(500, pane.press(key));
      await sleep(600);
      captures.push({ capture: pane.screen('-e', '-N'), columns });
    }
    const together = columns === 200 ? 1 : 3;
    for (let first = 0; first < captures.length; first += together) {
      const sheet = drawScreen(captures.slice(first, first + together), rows, DARK);
      fs.writeFileSync(join(folder, `agents-${columns}-${first + 1}.png`), sheet.asPng());
    }
    await disposeSandboxes();
  }
}

const [folder = join(ROOT, 'media')] = process.argv.slice(2);
fs.mkdirSync(folder, { recursive: true });
try {
  const makers = process.argv[2] ? [makeFleetSheets, makeContactSheets] : [makeMedia];
  for (const make of makers) await make(folder);
} finally {
  await disposeSandboxes();
}
