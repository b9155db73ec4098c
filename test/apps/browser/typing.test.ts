// Prompts typed into the wrong pane.
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test, vi } from 'vitest';
import { handleInput } from '../../../src/apps/browser/keys/dispatch.ts';
import { topView } from '../../../src/apps/browser/state.ts';
import { KeyReader } from '../../../src/apps/browser/terminal/keys.ts';
import { readReviewState } from '../../../src/store/review-state.ts';
import { Sandbox, until } from '../../support/sandbox.ts';
import { openScreen } from '../../support/screen.tsx';

// The openings begin with every letter that is bound in some view, and the endings end in every key that opens a plan.
const OPENINGS =
  `run|Run|undo|Update|Push|Merge|Build|bump|box up|check|delete|fix|go over|Go through|hook up|just fix|Join
keep|Kill|look at|move|now run|No, use|ok run|please rerun|show|Show|verify|why|x-ray|you broke|1. test|- drop|/review
quick|quit|i think|is|so|sure,|ls|ps|Branch|pin|add|Add|all of|a bug in|explain|is it|X out|Help with|test|zap|Why not|!git|{x}|@lib.ts and|  tidy|prüfe|修复`.split(
    /[|\n]/,
  );
const ENDINGS = ['the tests', 'the parser', 'the menu', 'our PR', 'the CPU', 'the ORM', 'this job?', 'WIP', 'the mux'];
const WORDS =
  `y yes ok okay no go on sure or our your you hour color colour blur burr bur cur fur for nor grr huh hmm lol ugh
ls ps jq is hi so sorry please pls quit rerun retry undo redo continue thanks more better nor PR ORM ax box fix hex lax max nix tax wax`.split(
    /\s+/,
  );
const SENTENCES = [...OPENINGS.flatMap((opening) => ENDINGS.map((ending) => `${opening} ${ending}`)), ...WORDS];

/** A history in which every key has something to act on: a rewind to undo, a pin and a second branch. */
async function busyProject() {
  const sandbox = new Sandbox();
  const session = await sandbox.session();
  await session.turn('First', () => session.write('a', 'a'));
  sandbox.ok('branch', 'create', 'other', '--yes');
  await session.turn('Second', () => session.write('b', 'b'));
  await session.turn('Third', () => session.write('c', 'c'));
  sandbox.ok('back', '--code', '--yes');
  const terminal = { redraw() {}, suspend() {}, copy: vi.fn(), lend: vi.fn(() => true) };
  const execute = vi.fn(() => Promise.reject(new Error('An operation was started.')));
  const quit = vi.fn();
  const screen = await openScreen(sandbox, { rows: 16, outside: { execute, terminal, quit } });
  await screen.press('/Second\r');
  return { sandbox, screen, execute, terminal, quit };
}

/** As slowly as it takes for whatever a key opens to be drawn before the next, which is the worst case. */
async function type(screen, line: string, pace = 0) {
  const { browser } = screen;
  for (const input of new KeyReader().read(line)) {
    const { views } = browser.state;
    const isBranches = input.key === 'b' && views.length === 0;
    handleInput(browser, input);
    screen.pause(pace);
    if (isBranches || input.key === 'enter' || browser.state.views !== views) await screen.settle();
  }
}

test.each([
  ['timeline', ''],
  ['diff', '\r'],
  ['conversation', 'c'],
  ['branches', 'bk'],
  ['review', 'v'],
  ['help', '?'],
  ['plan', 'r'],
  ['overview', 'w'],
  ['file', '\rF'],
])(
  'no sentence starts an operation, saves, pins, comments, quits, or reaches the pager or the clipboard, in the %s view',
  async (kind, keys) => {
    const { sandbox, screen, execute, terminal, quit } = await busyProject();
    await screen.press(keys);
    const journal = sandbox.read(sandbox.store.journal.file);
    const start = screen.browser.state;
    expect(topView(start).kind).toBe(kind);
    expect(SENTENCES.length).toBeGreaterThan(300);
    for (const sentence of SENTENCES) {
      screen.browser.store.setState(start, true);
      await screen.settle();
      await type(screen, `${sentence}\r`);
      expect(execute, sentence).not.toHaveBeenCalled();
    }
    await sleep(800);
    expect([terminal.copy.mock.calls, terminal.lend.mock.calls, quit.mock.calls]).toEqual([[], [], []]);
    expect(sandbox.read(sandbox.store.journal.file)).toBe(journal);
    expect(readReviewState(sandbox.store).marks.filter(({ comment }) => comment)).toEqual([]);
  },
  240_000,
);

test.each([0, 110, 450, 900])('at %i ms a key, sentences that open a prompt save and pin nothing', async (pace) => {
  const { sandbox, screen } = await busyProject();
  const journal = sandbox.read(sandbox.store.journal.file);
  await type(screen, 'please fix the tests\rshow me the diff\rsure thing\r', pace);
  expect(screen.text).toContain('Meant here? Enter again');
  expect(sandbox.read(sandbox.store.journal.file)).toBe(journal);
});

test('someone who types a name at once is asked once more, and loses nothing', async () => {
  const { screen } = await busyProject();
  await type(screen, 'pworks\r\r');
  expect(screen.text).not.toContain('⚑ works');
  screen.pause(1000);
  expect(await screen.press('\r')).toContain('⚑ works');
});

test('q quits when no letter follows it, even a slow one', async () => {
  const { screen, quit } = await busyProject();
  await screen.press('q');
  await sleep(400);
  await screen.press('uick\r');
  await sleep(700);
  expect(quit).not.toHaveBeenCalled();
  await screen.press('q');
  await until(() => quit.mock.calls.length === 1);
});

test('a stray key cancels a plan, and Esc, Enter or a pause gives the keys back', async () => {
  const { sandbox, screen, execute } = await busyProject();
  const pause = () => {
    sandbox.skew += 2000;
  };
  for (const [index, end] of [() => screen.press('\x1b'), () => screen.press('\r'), pause].entries()) {
    expect(await screen.press('ra')).toContain('Typing does nothing here.');
    expect(await screen.press('r')).not.toContain('Code only');
    await end();
    await screen.press('r\r');
    expect(execute).toHaveBeenCalledTimes(index + 1);
    await screen.press('q');
  }
});

test('y and o act when no letter follows them', async () => {
  const { screen, terminal } = await busyProject();
  await screen.press('y');
  await until(() => terminal.copy.mock.calls.length === 1);
  await screen.press('o');
  await until(() => terminal.lend.mock.calls.length === 1);
  expect(screen.text).not.toContain('Typing');
});

test('a sentence is not a yes to unpinning or to deleting a branch', async () => {
  const { screen } = await busyProject();
  expect(await screen.press('pworks\r')).toContain('⚑ works');
  expect(await screen.press('please go on\r')).toMatch(/⚑ works[\s\S]*Nothing was changed/);
  expect(await screen.press('py\r')).toContain('Unpinned');
  expect(await screen.press('bkx-ray it\r')).toContain('Nothing was changed');
  expect(await screen.press('x\r')).toContain('Deleted main');
});

test('Ctrl-c gets through a paste that never ends, and not through one that does', () => {
  const reader = new KeyReader();
  expect(reader.read('\x1b[200~a\x03b\x1b[201~\x1b[200~half of')).toEqual([{ paste: 'a\x03b' }]);
  expect(reader.read('\x03')).toEqual([{ key: 'ctrl-c' }]);
});

test('a word that begins with a verdict leaves no mark, and n in a plan means no', async () => {
  const { screen, execute } = await busyProject();
  await screen.press('v');
  expect(await screen.burst('add a test\r')).not.toMatch(/kept|rejected/);
  expect(await screen.press('qv')).not.toMatch(/kept|rejected/);
  await screen.press('qrn\r');
  expect(execute).not.toHaveBeenCalled();
});

test('going back to mend a word does not end the typing', async () => {
  const { screen, execute } = await busyProject();
  await screen.press('and the eror\x1b[D\x1b[Dr\r');
  expect([execute.mock.calls, screen.text.includes('Code only')]).toEqual([[], false]);
});
