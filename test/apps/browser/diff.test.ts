import fs from 'node:fs';
import { expect, test } from 'vitest';
import { Sandbox } from '../../support/sandbox.ts';
import { openDemo, openScreen } from '../../support/screen.tsx';

async function afterCommand(before: Record<string, string | Buffer>, act: (sandbox: Sandbox) => void, size = {}) {
  const sandbox = new Sandbox();
  sandbox.writeAll(before);
  const session = await sandbox.session();
  await session.turn('Work', () => session.shell('work', () => act(sandbox)));
  const screen = await openScreen(sandbox, size);
  await screen.press('\r');
  return { sandbox, screen };
}

const numbered = (length: number, changed: number[] = []) =>
  Array.from(
    { length },
    (_, index) => `const line${index + 1} = ${changed.includes(index + 1) ? 'changed' : 'same'};\n`,
  ).join('');

test('renames, modes, links and binary files are each named', async () => {
  const { screen } = await afterCommand({ old: numbered(5), run: 'x', image: Buffer.of(0) }, (sandbox) => {
    fs.renameSync(sandbox.path('old'), sandbox.path('renamed'));
    fs.chmodSync(sandbox.path('run'), 0o755);
    fs.symlinkSync('run', sandbox.path('link'));
    sandbox.write('image', Buffer.of(0, 1));
  });
  for (const words of ['renamed from old', 'mode 644 → 755', 'new link', 'Binary file, 1 B → 2 B'])
    expect(screen.text).toContain(words);
});

test('hunks, context, and colours for syntax and changed words', async () => {
  const { screen } = await afterCommand(
    { 'a.ts': numbered(200) },
    (sandbox) => sandbox.write('a.ts', numbered(200, [20, 100, 180])),
    { rows: 15 },
  );
  expect(screen.text).toMatch(
    / 17 {2}17 {3}const line17[\s\S]* 20 {5}− const line20 = same;\s+▌ +20 \+ const line20 = changed;/,
  );
  expect(screen.raw).toMatch(/mconst.\[[\s\S]*mchanged.\[/);
  expect(await screen.press('nn')).toContain('line180 = changed');
  expect(await screen.press('+-')).toContain('line180 = changed');
  expect(await screen.press('g+')).toContain('line14 ');
  expect(await screen.press('---')).not.toContain('line19 ');
});

test('a wide terminal shows both sides, and long lines wrap', async () => {
  const { screen } = await afterCommand({ a: 'old\n' }, (sandbox) => sandbox.write('a', `${'long '.repeat(60)}end\n`), {
    columns: 160,
  });
  expect(screen.text).toMatch(/1 − old +│ +1 \+ long/);
  expect(screen.text).not.toContain('end');
  expect(await screen.press('w')).toContain('end');
});

test('the end of a 50,000-line diff can be reached', async () => {
  const { screen } = await afterCommand({}, (sandbox) => sandbox.write('a.ts', numbered(50_000)));
  expect(await screen.press('G')).toContain('50000 + const line50000');
});

test('r in a diff restores that file only', async () => {
  const { sandbox, screen } = await afterCommand({ a: 'old', b: 'old' }, (own) => own.writeAll({ a: 'new', b: 'new' }));
  expect(await screen.press(']]r')).toContain('Restore b as it was');
  await screen.press('\r');
  expect(sandbox.files()).toEqual({ a: 'new', b: 'old' });
});

test('two rows can be compared, or one with now', async () => {
  const screen = await openDemo(new Sandbox());
  expect(await screen.press('m/pagin\rm')).toMatch(/After "Paginate[^\n]*→ after "Add rate[\s\S]*src\/redis\.ts/);
  expect(await screen.press('q=')).toMatch(/→ now[\s\S]*README\.md/);
});
