// The browser rendered to a string, with its queries answered in this thread.
import { stripVTControlCharacters } from 'node:util';
import { render } from 'ink-testing-library';
import { App } from '../../src/apps/browser/app.tsx';
import { Browser, type Surroundings } from '../../src/apps/browser/browser.ts';
import { loadLayoutEngine } from '../../src/apps/browser/ink/yoga-layout.ts';
import { handleInput } from '../../src/apps/browser/keys/dispatch.ts';
import { Keymap } from '../../src/apps/browser/keys/keymap.ts';
import { PAUSE_AFTER_A_COMMAND } from '../../src/apps/browser/keys/typing-guard.ts';
import { answererFor } from '../../src/apps/browser/queries/serve.ts';
import { KeyReader } from '../../src/apps/browser/terminal/keys.ts';
import { menuSender } from '../../src/apps/browser/terminal/menu-input.ts';
import { loadTheme } from '../../src/apps/browser/theme/load-theme.ts';
import { Painter } from '../../src/apps/browser/theme/painter.ts';
import { demoHost, playDemo } from '../../src/apps/demo/demo.ts';
import type { Host } from '../../src/base/host.ts';
import { openContext } from '../../src/operations/index.ts';
import { execute } from '../../src/operations/rewind/execute.ts';
import type { Sandbox } from './sandbox.ts';

interface Options {
  readonly host?: Host;
  readonly columns?: number;
  readonly rows?: number;
  readonly theme?: string;
  readonly ascii?: boolean;
  readonly keys?: Record<string, string>;
  readonly outside?: Partial<Surroundings>;
}

export async function openScreen(
  sandbox: Sandbox,
  { host = sandbox.host, columns = 80, rows = 40, ...options }: Options = {},
) {
  await loadLayoutEngine();
  const answer = answererFor(host);
  const pending = new Set<unknown>();
  const tracked = <T,>(work: Promise<T>): Promise<T> => pending.add(work) && work.finally(() => pending.delete(work));
  let paused = 0;
  const outside: Surroundings = {
    host: { ...host, now: () => host.now() + paused },
    keymap: new Keymap(options.keys),
    ask: (name, ...args) => tracked(answer(name, args)),
    terminal: { redraw() {}, suspend() {}, copy() {}, lend: (work) => work() },
    sendToMenu: (key) => menuSender(ink.stdin, () => ink.rerender(app))(key),
    execute: (plan) => tracked(execute(openContext({ ...host, cwd: plan.asked.project }), plan)),
    quit() {},
    ...options.outside,
  };
  const browser = new Browser(outside, { columns, rows });
  const painter = new Painter(loadTheme(host, options.theme ?? 'default'), host.env, options.ascii ?? false);
  const app = <App browser={browser} painter={painter} />;
  const ink = render(app);
  Object.defineProperty(ink.stdout, 'columns', { value: columns });
  sandbox.onDispose(ink.unmount);
  const isPlanUndrawn = () => {
    const view = browser.state.views.at(-1);
    return view?.kind === 'plan' && view.shown && !view.awaited && view.drawn !== view.shown;
  };
  const screen = {
    browser,
    get raw() {
      return ink.lastFrame() ?? '';
    },
    get text() {
      return stripVTControlCharacters(screen.raw);
    },
    get selected() {
      return screen.text.split('\n').find((line) => /^ ?›/.test(line));
    },
    async settle() {
      do await Promise.allSettled([...pending, new Promise(setImmediate)]);
      while (!browser.isSettled || pending.size > 0);
      ink.rerender(app);
      // A plan counts as drawn only some turns of the event loop later.
      do await new Promise(setImmediate);
      while (isPlanUndrawn());
      return screen.text;
    },
    /** Moves the browser's clock on. */
    pause(milliseconds: number) {
      paused += milliseconds;
    },
    /** Sends what a terminal would, one key at a time, and returns the screen. Like a person, it pauses around a command. */
    async press(keys: string) {
      const reader = new KeyReader();
      for (const input of [...reader.read(keys), ...reader.flush()]) {
        const isCommand = !browser.state.prompt;
        handleInput(browser, input);
        await screen.settle();
        if (isCommand || !browser.state.prompt) screen.pause(PAUSE_AFTER_A_COMMAND + 1);
      }
      return screen.text;
    },
    /** Sends the keys as one chunk, as fast typing does, so that nothing is drawn or fetched between them. */
    burst(keys: string) {
      for (const input of new KeyReader().read(keys)) handleInput(browser, input);
      return screen.settle();
    },
    refresh() {
      browser.refresh();
      browser.refreshProjects(true);
      return screen.settle();
    },
  };
  await browser.start();
  browser.refreshProjects();
  await screen.settle();
  return screen;
}

export async function openDemo(sandbox: Sandbox, options: Options = {}) {
  const host = demoHost(sandbox.host, sandbox.env.TMPDIR as string);
  await playDemo(host);
  return openScreen(sandbox, { host, ...options });
}
