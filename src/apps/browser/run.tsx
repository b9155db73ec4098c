import { render } from 'ink';
import { loadConfig } from '../../base/config/load.ts';
import { SECOND } from '../../base/durations.ts';
import type { Host } from '../../base/host.ts';
import {
  type ConversationRow,
  DetachedRewinds,
  findProject,
  mendLauncher,
  Overview,
  projectAt,
} from '../../operations/index.ts';
import { App } from './app.tsx';
import { Browser, type Surroundings } from './browser.ts';
import { loadLayoutEngine } from './ink/yoga-layout.ts';
import { handleInput } from './keys/dispatch.ts';
import { Keymap } from './keys/keymap.ts';
import { askInThread } from './queries/client.ts';
import { findView } from './state.ts';
import { MenuInput, menuSender } from './terminal/menu-input.ts';
import { Terminal } from './terminal/terminal.ts';
import { loadTheme } from './theme/load-theme.ts';
import { Painter } from './theme/painter.ts';
import { openOverview } from './views/overview/actions.ts';
import { openReview } from './views/review/actions.ts';

/** A hook writes several files in a row, so the events of this many milliseconds are handled together. */
const GATHER_EVENTS = 8;

/** Other projects' agents may be many, and what they do is less urgent. */
const GATHER_OTHERS = 60;

function gathered(milliseconds: number, work: () => void): () => void {
  let timer: NodeJS.Timeout | undefined;
  return () => {
    if (timer) return;
    timer = setTimeout(() => {
      timer = undefined;
      work();
    }, milliseconds);
  };
}

/** Watches the place that is being shown, whichever that is. */
async function followProject(browser: Browser): Promise<void> {
  const refresh = gathered(GATHER_EVENTS, () => browser.refresh());
  let { follower } = browser;
  let watching = follower.watch(refresh);
  browser.store.subscribe(() => {
    if (browser.follower === follower) return;
    follower = browser.follower;
    watching.then((stop) => stop()).catch((error) => browser.fail(error));
    watching = follower.watch(refresh);
  });
  await watching;
}

function followOthers(browser: Browser): void {
  const refresh = gathered(GATHER_OTHERS, () => browser.refreshProjects());
  browser.overview.watch(refresh);
  refresh();
}

/** No hook tells of an agent's words, or that the user has answered it, so while one works it is looked at each second. */
function watchWorkingAgents(browser: Browser): void {
  const look = gathered(SECOND, () => {
    browser.refresh();
    browser.refreshProjects();
    browser.set({ now: browser.outside.host.now() });
  });
  const isAtWork = ({ activity }: ConversationRow) => activity === 'working' || activity === 'waiting';
  browser.store.subscribe(({ timeline, projects }) => {
    if (timeline.agents.some(({ working }) => working) || projects.some(({ rows }) => rows.some(isAtWork))) look();
  });
}

function standByForPlans(browser: Browser, rewinds: DetachedRewinds): void {
  browser.store.subscribe((state) => {
    const view = findView(state, 'plan');
    if (!view) rewinds.standBy(undefined);
    else if (view.drawn && view.progress === null) rewinds.standBy(view.drawn.plan);
  });
}

function mendHooks(browser: Browser): void {
  try {
    mendLauncher(browser.outside.host);
  } catch (error) {
    browser.fail(error);
  }
}

/** Takes over the terminal until the user quits, which ends the process. It rejects if the browser crashes. */
export async function runBrowser(started: Host, review?: { readonly base?: string }): Promise<void> {
  const layoutEngine = loadLayoutEngine();
  // Outside any project the overview opens, over the timeline of its first row.
  const overview = new Overview(started);
  const projects = review || findProject(started, started.cwd) ? [] : overview.readTop();
  const first = projects[0]?.rows[0];
  const host = first ? { ...started, cwd: first.project } : started;
  const { config } = loadConfig(host, projectAt(host, host.cwd));
  const painter = new Painter(loadTheme(host, config['browser.theme']), host.env, config['browser.ascii']);
  const terminal = new Terminal(process.stdin, process.stdout, config['browser.mouse']);
  const menuInput = new MenuInput();
  const rewinds = new DetachedRewinds(host);
  const outside: Surroundings = {
    host,
    terminal,
    keymap: new Keymap(config['browser.keys']),
    ask: askInThread(host),
    sendToMenu: menuSender(menuInput, () => draw()),
    execute: (plan, onProgress) => rewinds.execute(plan, onProgress),
    quit: () => process.exit(0),
  };
  const browser = new Browser(outside, terminal.size, overview);
  browser.set({ projects });
  if (first) openOverview(browser, true);
  const app = <App browser={browser} painter={painter} />;
  // Ink keeps one instance for each output stream, so a second call updates the first one's tree.
  const draw = () =>
    render(app, {
      stdout: terminal.stream as NodeJS.WriteStream,
      stdin: menuInput as unknown as NodeJS.ReadStream,
      debug: true,
      patchConsole: false,
      exitOnCtrlC: false,
      isScreenReaderEnabled: false,
    });
  await layoutEngine;
  const crash = new Promise((_, reject) => process.on('uncaughtException', reject));
  terminal.start({
    onInput(inputs) {
      for (const input of inputs) handleInput(browser, input);
    },
    onResize: (size) => browser.set({ size }),
  });
  try {
    const ink = draw();
    watchWorkingAgents(browser);
    standByForPlans(browser, rewinds);
    mendHooks(browser);
    if (review) openReview(browser, review.base).catch((error) => browser.fail(error));
    browser.start().catch((error) => browser.fail(error));
    followOthers(browser);
    await followProject(browser);
    await Promise.race([ink.waitUntilExit(), crash]);
  } finally {
    terminal.close();
    setImmediate(() => process.exit());
  }
}
