// The README's examples, each played on the project that it describes.
import fs from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { findProgram, ROOT, Sandbox } from '../support/sandbox.ts';
import { openScreen } from '../support/screen.tsx';

const README = fs.readFileSync(join(ROOT, 'README.md'), 'utf8');
const ID = /\b[0-9A-Z]{7}\b/g;

async function shop(): Promise<Sandbox> {
  const sandbox = new Sandbox({ name: 'shop' });
  sandbox.writeAll({
    'package.json': '{ "type": "module", "scripts": { "test": "node check.js" } }\n',
    'cart.js': 'export const total = (prices) => prices.reduce((sum, price) => sum + price, 0);\n',
    'check.js': "import { total } from './cart.js';\ntotal([]);\n",
    '.gitignore': '.env\n',
    '.env': 'API_KEY=secret\n',
  });
  sandbox.commit();
  sandbox.link('npm', findProgram('npm') as string);
  sandbox.env.npm_config_update_notifier = 'false';
  const session = await sandbox.session();
  await session.turn('Add a discount', () => session.write('discount.js', 'export const discount = 0.1;\n'));
  await session.turn('Simplify the cart', () => session.edit('cart.js', ', 0)', ')'));
  await session.turn('Clean up the folder', () => session.shell('git clean -fdX', () => sandbox.git('clean', '-fdX')));
  return sandbox;
}

/** Ids and ages differ from run to run. */
const linesOf = (text: string) =>
  text.split('\n').map((line) =>
    line
      .replace(ID, 'ID')
      .replace(/ID +(now|\d+[sm]) /, 'ID AGE ')
      .trimEnd(),
  );

/** The output that the README shows under a command. */
function shownFor(command: string): string[] {
  const [, after = ''] = README.split(`$ rewind-tui ${command}\n`);
  const shown = linesOf(after.split(/\n(?:\$ |```)/)[0] ?? '').filter((line) => line && line !== '…');
  expect(shown).not.toEqual([]);
  return shown;
}

function expectShown(command: string, output: string): void {
  expect(linesOf(output)).toEqual(expect.arrayContaining(shownFor(command)));
}

test('rewind', async () => {
  const sandbox = await shop();
  const { stdout, stderr } = sandbox.run('back', '2', '--yes');
  expectShown('back 2', stdout + stderr);
});

test('review', async () => {
  const screen = await openScreen(await shop(), { columns: 72 });
  expectShown('review', await screen.press('vxiAn empty cart throws\r'));
});

test('find the step', async () => {
  expectShown('bisect -- npm test', (await shop()).ok('bisect', '--', 'npm', 'test'));
});

test('get back what was deleted', async () => {
  const sandbox = await shop();
  const log = sandbox.ok('log', '--', '.env');
  expectShown('log -- .env', log);
  const { stdout, stderr } = sandbox.run('restore', log.slice(0, 7), '--yes', '--', '.env');
  expectShown('restore 9G2M974 -- .env', stdout + stderr);
  expect(sandbox.read('.env')).toBe('API_KEY=secret\n');
});
