import { expect, test, vi } from 'vitest';
import { enclosing } from '../../../src/apps/browser/documents/enclosing.ts';
import { markdownLines } from '../../../src/apps/browser/documents/markdown.ts';
import { plainText } from '../../../src/apps/browser/text/line.ts';
import { Sandbox, until } from '../../support/sandbox.ts';
import { openDemo, openScreen } from '../../support/screen.tsx';

const click = (x: number, y: number) => `\x1b[<0;${x + 1};${y + 1}M\x1b[<0;${x + 1};${y + 1}m`;
const wheelDown = (x: number, y: number) => `\x1b[<65;${x + 1};${y + 1}M`;
const rowOf = (screen, text: string) => screen.text.split('\n').findIndex((line: string) => line.includes(text));

async function afterWriting(before: Record<string, string>, after: Record<string, string>, options = {}) {
  const sandbox = new Sandbox();
  sandbox.writeAll(before);
  const session = await sandbox.session();
  await session.turn('Work', () => session.shell('work', () => sandbox.writeAll(after)));
  const screen = await openScreen(sandbox, options);
  await screen.press('\r');
  return screen;
}

const PROJECT = { 'package-lock.json': 'locked\n', 'src/a/one.ts': 'one\n', 'src/a/two.ts': 'two\n', 'z.md': 'z\n' };

test('a wide diff has a tree, in which a click goes to a file, and a lockfile comes last and folded', async () => {
  const screen = await afterWriting({ 'z.md': 'old\n' }, PROJECT, { columns: 130 });
  const tree = screen.text.split('\n').map((line) => line.split('│')[0]?.trim().replace(/ +/g, ' '));
  expect(tree.slice(2, 7)).toEqual(['src/a/', 'A one.ts +1', 'A two.ts +1', 'M z.md +1 −1', 'A package-lock.json +1']);
  expect(screen.text).not.toContain('locked');
  expect(await screen.press(`${click(3, 6)}z`)).toContain('+ locked');
  expect(await screen.press('t')).not.toContain('A one.ts');
});

test('a narrow diff has a picker instead', async () => {
  const screen = await afterWriting({}, PROJECT);
  expect(await screen.press('t')).toMatch(/src\/a\/two\.ts +\+1 +A/);
  await screen.press('two\r');
  expect(screen.selected).toContain('src/a/two.ts');
});

test('white space can be ignored', async () => {
  const screen = await afterWriting({ a: 'x\ny\n', b: 'z\n' }, { a: '  x\nY\n', b: '\tz\n' });
  const text = await screen.press('W');
  expect(text).toMatch(/ignoring white space[\s\S]*1 {3}1 +x[\s\S]*\+ Y[\s\S]*Only white space has changed/);
  expect(await screen.press('nx')).toContain('show that first');
});

test.each([
  ['export async function login(req) {\n  if (a) {\n    HERE', 'login()'],
  ['const load = async (id: string): Promise<X> => {\n  HERE', 'load()'],
  ['class Store {\n  async save(\n    a: string,\n  ): void {\n    for (const b of c) {\n      HERE', 'Store'],
  ['class Store {\n  private save(a: string): void {\n    items.map((b) => {\n      HERE', 'save()'],
  ['class A:\n    def run(self):\n        while x:\n\n            HERE', 'run()'],
  ['func (s *Server) Serve(l net.Listener) error {\n\tHERE', 'Serve()'],
  ["test('it adds', () => {\n  HERE", "'it adds'"],
  ['function ended() {\n}\nHERE', undefined],
])('the enclosing function of %j is %s', (source, name) => {
  const lines = source.split('\n');
  expect(enclosing(lines, lines.length - 1, lines.at(-1) ?? '')).toBe(name);
});

test('Markdown is laid out to the width, and its text stays text', () => {
  const source =
    '# Title\n\nSome **bold** and `a<b>` \x1b[2J text that wraps.\n\n1. one\n   - [x] two\n\n| A | B |\n|---|---|\n| x | a cell that is far too long |\n\n```ts\nconst a = 1;\n```\n> quoted';
  const lines = markdownLines(source, 24);
  expect(lines.map((line) => plainText(line).trimEnd()).filter(Boolean)).toEqual([
    'Title',
    'Some bold and a<b> ^[[2J',
    'text that wraps.',
    '1. one',
    '   • [x] two',
    'A │ B',
    '─'.repeat(24),
    'x │ a cell that is far',
    '  │ too long',
    '  const a = 1;',
    '│ quoted',
  ]);
  expect(lines.flat()).toEqual(
    expect.arrayContaining([
      ['bold', expect.stringContaining('strong')],
      ['const', 'keyword'],
    ]),
  );
});

test('calls open one by one, and keys go to the next failure and the next turn', async () => {
  const screen = await openDemo(new Sandbox(), { rows: 50 });
  expect(await screen.press('c')).toMatch(/Edit src\/auth\/login\.ts +\+1 −1/);
  expect(await screen.press('!\r')).toContain('429 == 401');
  expect(screen.raw).toContain('\x1b[31m✗ a wrong password');
  expect(screen.text).not.toContain('fail 0');
  expect(await screen.press('N\r')).toMatch(/− \{ httpOnly: true \}\s+│ \+ \{ httpOnly: true, secure: true \}/);
  expect(await screen.press('{')).toContain('you     Move sessions to Redis');
  expect(await screen.press('!')).toContain('Nothing failed in this turn');
  expect(await screen.press('}}')).toContain('This is the last turn');
});

test("a command's output keeps its colours and its end, and loses every other escape", async () => {
  const sandbox = new Sandbox();
  const session = await sandbox.session();
  const output = `${'noise\n'.repeat(9000)}10%\r100%\n\x1b]52;c;eA==\x07\x1b[2J\x1b[32mgreen\x1b[0m the end`;
  await session.turn('Run', () => session.run('make check', 2, output));
  const screen = await openScreen(sandbox);
  expect(await screen.press('!')).toMatch(/earlier lines[\s\S]*\n 100% *\n green the end/);
  expect([screen.raw.includes('\x1b[32mgreen'), /\]52|\[2J/.test(screen.raw)]).toEqual([true, false]);
  expect(await screen.press('\r')).toMatch(/▾ Bash make check +✗ failed/);
});

test('y offers the id, the prompt, the reply, the path and the hunk', async () => {
  const terminal = { redraw() {}, suspend() {}, copy: vi.fn(), lend: vi.fn() };
  const screen = await openDemo(new Sandbox(), { outside: { terminal } });
  const pick = async (keys: string, noun: string) => {
    await screen.press(`${keys}y`);
    await until(() => screen.text.includes('Copy:'));
    await screen.press(`${noun}\r`);
    return terminal.copy.mock.lastCall?.[0];
  };
  await screen.press('y');
  await until(() => screen.text.includes('Copied'));
  expect(terminal.copy.mock.lastCall?.[0]).toMatch(/^[0-9A-Z]{26}$/);
  expect(await pick('', 'prompt')).toBe('Add rate limiting to the login route');
  expect(await pick('c', 'reply')).toMatch(/^The handler now allows \*\*five/);
  expect(await pick('dn', 'hunk')).toBe('package.json:6\n+    "rate-limiter-flexible": "^7.1.1",\n');
  expect(await pick('', 'path')).toBe('package.json');
});

test('a click selects, and the wheel scrolls what is under it', async () => {
  const screen = await openDemo(new Sandbox());
  await screen.press(click(20, rowOf(screen, 'Your edits')));
  expect(screen.selected).toContain('Your edits');
  await screen.press(`g${wheelDown(20, 30).repeat(2)}`);
  expect([screen.selected?.includes('Add rate limiting'), screen.text.includes('The handler now')]).toEqual([
    true,
    false,
  ]);
  await screen.press(wheelDown(20, 3));
  expect(screen.selected).not.toContain('Add rate limiting');
  await screen.press('g\r');
  await screen.press(click(20, rowOf(screen, 'Five attempts')));
  expect(screen.selected).toContain('Five attempts');
});

test('a change far along a line is in view, paths in a reply keep their stars, and a tiny pane does not hang', async () => {
  const screen = await afterWriting({ a: `${'x'.repeat(200)} old\n` }, { a: `${'x'.repeat(200)} new\n` });
  expect(screen.text).toMatch(/− …x+ old[\s\S]*\+ …x+ new/);
  const reply = 'See src/__init__.py, __main__, src/*.ts and lib/*.ts, or 2*3*4';
  expect(markdownLines(reply, 80).map(plainText)).toEqual([reply]);
  screen.browser.set({ size: { columns: 8, rows: 6 } });
  expect((await screen.press('?')).split('\n')).toHaveLength(6);
});
