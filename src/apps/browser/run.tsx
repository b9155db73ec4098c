import { render } from 'ink';
import { loadConfig } from '../../base/config/load.ts';
import type { Host } from '../../base/host.ts';
import { projectAt } from '../../store/open-store.ts';
import { handleInput } from './actions/dispatch.ts';
import { Keymap } from './bindings.ts';
import { Browser, type Surroundings } from './browser.ts';
import { App } from './components/app.tsx';
import { askInThread } from './queries/client.ts';
import { loadLayoutEngine } from './terminal/ink-yoga-layout.ts';
import { Terminal } from './terminal/terminal.ts';
import { loadTheme } from './theme/load-theme.ts';
import { Painter } from './theme/painter.ts';

/** Hooks write several files in a row. */
const GATHER_EVENTS = 8;

/** Takes over the terminal until the user quits, which ends the process. It rejects if the browser crashes. */
export async function runBrowser(host: Host): Promise<void> {
  const layoutEngine = loadLayoutEngine();
  const { config } = loadConfig(host, projectAt(host, host.cwd));
  const painter = new Painter(loadTheme(host, config['browser.theme']), host.env, config['browser.ascii']);
  const terminal = new Terminal(process.stdin, process.stdout, config['browser.mouse']);
  const outside: Surroundings = {
    host,
    terminal,
    keymap: new Keymap(config['browser.keys']),
    ask: askInThread(host),
    execute: async (plan, onProgress) =>
      (await import('../../operations/rewind/detached.ts')).executeDetached(host, plan, onProgress),
    quit: () => process.exit(0),
  };
  const browser = new Browser(outside, terminal.size);
  await layoutEngine;
  const crash = new Promise((_, reject) => process.on('uncaughtException', reject));
  terminal.start({
    onInput(inputs) {
      for (const input of inputs) handleInput(browser, input);
    },
    onResize: (size) => browser.set({ size }),
  });
  try {
    const stdout = terminal.stream as NodeJS.WriteStream;
    const ink = render(<App browser={browser} painter={painter} />, {
      stdout,
      debug: true,
      patchConsole: false,
      exitOnCtrlC: false,
      isScreenReaderEnabled: false,
    });
    browser.set({});
    browser.findEarlier().catch((error) => browser.fail(error));
    let timer: NodeJS.Timeout | undefined;
    await browser.follower.watch(() => {
      if (timer) return;
      timer = setTimeout(() => {
        timer = undefined;
        browser.refresh();
      }, GATHER_EVENTS);
    });
    await Promise.race([ink.waitUntilExit(), crash]);
  } finally {
    terminal.close();
    setImmediate(() => process.exit());
  }
}
