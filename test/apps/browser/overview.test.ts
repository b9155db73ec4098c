import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { PAUSE_AFTER_A_COMMAND } from '../../../src/apps/browser/keys/typing-guard.ts';
import { addProject, addWorktree, askPermission, runningSession } from '../../support/fleet.ts';
import { Sandbox, until } from '../../support/sandbox.ts';
import { openScreen } from '../../support/screen.tsx';
import { installStandIn, promptStandIn } from '../../support/stand-in.ts';
import { TmuxServer } from '../../support/tmux.ts';

/** An idle agent in the main folder, one that waits in a worktree, and one that has ended in another project. */
async function threeAgents() {
  const sandbox = new Sandbox({ name: 'shop' });
  sandbox.write('url.js', 'parse\n');
  sandbox.commit();
  const main = await runningSession(sandbox);
  await main.turn('Write the manual', () => main.write('manual.md', 'How\n'));
  const cache = await runningSession(sandbox, addWorktree(sandbox, 'cache'));
  await cache.turn('Cache the parsed URLs', () => cache.write('url.js', 'parse once\n'));
  await cache.prompt('Go on');
  await askPermission(cache);
  const blog = await runningSession(sandbox, addProject(sandbox, 'blog'));
  await blog.turn('Draft a post on caching', () => blog.write('post.md', 'Caches\n'));
  await blog.end();
  return { sandbox, main, cache };
}

/** For a last key that acts only once no other has followed it. */
async function pressAndWait(screen, keys: string): Promise<string> {
  await screen.press(keys);
  await sleep(PAUSE_AFTER_A_COMMAND + 50);
  return screen.settle();
}

test('whoever waits comes first, in the header, the overview and `sessions --all`', async () => {
  const { sandbox } = await threeAgents();
  const screen = await openScreen(sandbox);
  expect(screen.text).toContain('▲ 1 waiting (w)');
  const order = /waiting.*Cache the parsed URLs[\s\S]*(idle|live).*Write the manual[\s\S]*Draft a post/;
  expect(await screen.press('w')).toMatch(order);
  expect(screen.selected).toContain('cache');
  expect(screen.text).toContain('▲ asks about Bash npm install lru-cache');
  expect(sandbox.exec('rewind-tui', ['sessions', '--all'], { cwd: '/' }).stdout).toMatch(order);
});

test('Enter opens the timeline of another project, also from a search of all', async () => {
  const { sandbox } = await threeAgents();
  const screen = await openScreen(sandbox);
  expect(await screen.press('wG\r')).toMatch(/^ blog[\s\S]*Draft a post on caching/);
  expect(await screen.press('w/parsed\r')).toMatch(/~\/cache/);
  expect(await screen.press('\r')).toMatch(/◆.*Cache the parsed URLs/);
  expect(sandbox.exec('rewind-tui', ['search', '--all', 'post'], { cwd: '/' }).stdout).toContain('Draft a post');
});

test('two attempts are compared, and one is merged into this worktree', async () => {
  const { sandbox, cache } = await threeAgents();
  await cache.reply('Done.');
  const screen = await openScreen(sandbox);
  expect(await screen.press('wgmjm')).toMatch(/cache → main[\s\S]*manual\.md[\s\S]*parse once/);
  expect(await pressAndWait(screen, 'qgM')).toContain('Merge cache into shop');
  await screen.press('\r');
  expect(sandbox.files()).toEqual({ 'url.js': 'parse once\n', 'manual.md': 'How\n' });
});

test('a worktree that has been removed is merged from where it began, and has nothing to review', async () => {
  const { sandbox, main, cache } = await threeAgents();
  await cache.reply('Done.');
  await cache.end();
  await main.turn('Write more of the manual', () => main.write('manual.md', 'Why\n'));
  sandbox.git('worktree', 'remove', '--force', '../cache');
  const screen = await openScreen(sandbox);
  expect(await pressAndWait(screen, 'wjM')).toMatch(/Merge cache into shop\s+1 file: 1 to change/);
  await screen.press('\r');
  expect(sandbox.files()).toEqual({ 'url.js': 'parse once\n', 'manual.md': 'Why\n' });
  expect(await pressAndWait(screen, 'wjv')).toContain('The folder is gone');
});

test('a merge that is refused leaves the same timeline open', async () => {
  const screen = await openScreen((await threeAgents()).sandbox);
  expect(await pressAndWait(screen, 'wGM')).toContain('That work is in blog already');
  expect(await screen.press('w')).toMatch(/^ shop/);
});

test('outside any project it opens by itself, is live, and leads to the agent or resumes it', async () => {
  const sandbox = new Sandbox();
  installStandIn(sandbox);
  const server = new TmuxServer(sandbox);
  const agent = await server.shell();
  await agent.enter('droid').sees('ready');
  const browser = agent.server.run('new-window', '-c', sandbox.home, '-P', '-F', '#{pane_id}', 'rewind-tui');
  const overview = server.panes().find(({ id }) => id === browser);
  await promptStandIn(agent, 'notes');
  await overview.sees(/idle.*notes/);
  overview.press('a');
  await until(() => agent.format('#{window_active}') === '1');
  agent.press('C-d');
  await agent.sees(/\$ *\n*$/);
  // This one sends no hook as it ends. The first key after a pause finds that out.
  await sleep(1100);
  await overview.press('j').sees(/ended.*notes/);
  overview.press('a');
  await until(() => server.panes().some((pane) => pane.screen().includes('ready ["wrote notes"]')));
});

test('the timeline follows its only agent into a worktree', async () => {
  const sandbox = new Sandbox({ name: 'shop' });
  sandbox.commit();
  const agent = await runningSession(sandbox);
  await agent.turn('Begin', () => agent.write('a', 'a'));
  const screen = await openScreen(sandbox);
  await agent.hook('UserPromptSubmit', { prompt: 'Go on there', cwd: addWorktree(sandbox, 'cache') });
  expect(await screen.refresh()).toMatch(/^ cache[\s\S]*Go on there[\s\S]*claude has gone on in cache/);
});

test('with two agents, a merge asks which one it is for', async () => {
  const { sandbox, cache } = await threeAgents();
  await cache.reply('Done.');
  const second = await runningSession(sandbox);
  await second.turn('Write the index', () => second.write('index.md', 'Where\n'));
  const screen = await openScreen(sandbox);
  expect(await pressAndWait(screen, 'wgjM')).toContain('For which agent?');
  expect(await screen.press('index\r')).toContain('Merge cache into shop');
  await screen.press('\r');
  expect(sandbox.read('url.js')).toBe('parse once\n');
});
