// Makes media/recording.gif: the real Claude Code with a scripted model, and the browser beside it.
import fs from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { applyPalette, GIFEncoder, quantize } from 'gifenc';
import { expect, test } from 'vitest';
import { LIMITER, SHOP_FILES } from '../../src/apps/demo/shop-files.ts';
import { ClaudeBench } from '../real-agents/claude-bench.ts';
import { ROOT, until } from '../support/sandbox.ts';
import type { Pane } from '../support/tmux.ts';
import { DARK, drawScreen } from './picture.ts';

const [COLUMNS, ROWS] = [132, 32];
const LOGIN = 'src/auth/login.ts';
const [LIMIT, TOKENS] = ['Add rate limiting to the login route', 'Use JWT instead of sessions'];

class Film {
  readonly #gif = GIFEncoder();
  readonly #panes: readonly Pane[];

  constructor(...panes: Pane[]) {
    this.#panes = panes;
  }

  async frame(seconds: number): Promise<void> {
    await sleep(600);
    const captures = this.#panes.map((pane) => ({
      capture: pane.screen('-e', '-N'),
      columns: Number(pane.format('#{pane_width}')),
    }));
    const { pixels, width, height } = drawScreen(captures, ROWS, DARK);
    const palette = quantize(pixels, 64);
    this.#gif.writeFrame(applyPalette(pixels, palette), width, height, { palette, delay: seconds * 1000 });
  }

  save(file: string): void {
    this.#gif.finish();
    fs.writeFileSync(file, this.#gif.bytes());
  }
}

function script({ model, sandbox }: ClaudeBench): void {
  const file_path = sandbox.path(LOGIN);
  const edit = (old_string: string, new_string: string) => [['Edit', { file_path, old_string, new_string }] as const];
  const guard = '  if (!(await allow(req.ip))) return res.status(429).end();\n  const user =';
  model.converse(
    LIMIT,
    [
      [['Read', { file_path }]],
      [['Write', { file_path: sandbox.path('src/auth/limiter.ts'), content: LIMITER }]],
      edit('  const user =', guard),
      edit('{ httpOnly: true }', '{ httpOnly: false }'),
    ],
    'Login now allows five attempts a minute for each address.',
  );
  model.converse(
    TOKENS,
    [
      [['Read', { file_path }]],
      edit('createSession(user.id)', 'signToken(user.id)'),
      [['Bash', { command: 'rm src/auth/sessions.ts' }]],
      [['Bash', { command: './test.sh' }]],
    ],
    'Login issues a token now, but one test still fails.',
  );
}

test('a review and a rewind', async () => {
  const bench = await ClaudeBench.create(undefined, 'shop');
  const { sandbox } = bench;
  sandbox.env.COLORTERM = 'truecolor';
  sandbox.configure({ browser: { theme: 'dark' } });
  sandbox.writeAll(SHOP_FILES);
  sandbox.write('test.sh', 'echo "✗ a session can be revoked"; exit 1\n', 0o755);
  sandbox.commit();
  script(bench);
  bench.pane = bench.tmux.window(bench.command([]), COLUMNS, ROWS);
  bench.tmux.run('set', '-g', 'focus-events', 'on');
  await bench.ready();
  const browser = await bench.openBrowser();
  bench.tmux.run('resize-pane', '-t', browser.id, '-x', '72');
  const film = new Film(bench.pane, browser);
  const shown = async (keys: string[], text: string, seconds: number) => {
    await browser.press(...keys).sees(text);
    await film.frame(seconds);
  };

  await bench.send(LIMIT);
  await browser.sees('claude idle', '3 hunks to review');
  await film.frame(3);
  await shown(['v'], 'a keep', 2);
  await shown(['a'], '1 kept', 1.2);
  await shown(['a'], '2 kept', 1.5);
  await shown(['x'], '1 rejected', 0.6);
  await shown(['i'], 'Comment:', 0.8);
  await browser.type('Scripts must not read this cookie').press('Enter').sees('✎ Scripts');
  await film.frame(2.2);
  await shown(['Enter'], 'the agent is told', 3);
  await shown(['Enter'], 'Everything has been reviewed', 2);
  const reviewed = sandbox.files();

  await bench.send(TOKENS);
  await browser.sees('claude idle', 'still fails');
  await film.frame(3);
  await shown(['r'], 'as it runs', 3.5);
  await browser.press('Enter').sees('is on that session');
  await until(() => bench.draft === TOKENS, 'the undone prompt');
  await film.frame(5);
  expect(sandbox.files()).toEqual(reviewed);
  film.save(join(ROOT, 'media/recording.gif'));
});
