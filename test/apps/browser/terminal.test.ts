// The real program in a real terminal.
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { describeWith } from '../../support/needs.ts';
import { ROOT, Sandbox, until } from '../../support/sandbox.ts';
import { installStandIn, promptStandIn } from '../../support/stand-in.ts';
import { type Pane, TmuxServer } from '../../support/tmux.ts';

const modesOf = (pane: Pane) => pane.format('#{alternate_on} #{cursor_flag} #{wrap_flag} #{mouse_any_flag}');

describeWith('tmux', 'the browser', () => {
  test('split, follow an agent, rewind it with two keys, and undo', async () => {
    const sandbox = new Sandbox();
    const tmux = new TmuxServer(sandbox);
    installStandIn(sandbox);
    const agent = await tmux.shell(200, 40);
    await promptStandIn(agent.enter('rewind-tui split; rewind-tui split; droid'), 'one', 'two');
    expect(tmux.panes()).toHaveLength(2);
    const browser = tmux.panes()[1] as Pane;
    await browser.hasSelected('two');
    await browser.sees('droid idle', 'wrote two');
    sandbox.ok('gc');
    await browser.press('r').sees('delete two');
    await browser.press('Enter').sees('droid is running again', 'two (rewound)');
    await agent.sees('ready ["wrote one"]');
    await browser.press('u').sees('restore two');
    browser.press('Enter');
    await agent.sees('ready ["wrote one","wrote two"]');
    expect(sandbox.files()).toEqual({ one: 'one', two: 'two' });
  });

  test('it follows resizes, takes fast keys and the wheel, copies an id and lends the terminal to the pager', async () => {
    const sandbox = new Sandbox();
    sandbox.configure({ browser: { mouse: true } });
    const session = await sandbox.session();
    for (const name of ['one', 'two', 'three', 'four'])
      await session.turn(`Turn ${name}`, () => session.write(name, name));
    const tmux = new TmuxServer(sandbox);
    const pane = tmux.window(['env', `PAGER=cat >${sandbox.home}/paged`, 'rewind-tui']);
    await pane.hasSelected('Turn four');
    await pane.type('hjjj').hasSelected('Turn one');
    await pane.type('\x1b[<64;5;5M').hasSelected('Turn two');
    pane.resize(160, 30);
    await pane.sees(/│ you +Turn two/);
    pane.resize(40, 15);
    await pane.seesNo('you');
    await pane.press('C-F1', 'y').sees('Copied');
    expect(tmux.run('show-buffer')).toBe(sandbox.checkpoints('prompt')[1]?.id);
    pane.press('o');
    await until(() => sandbox.read(join(sandbox.home, 'paged'))?.includes('+two'));
    await pane.press('k').hasSelected('Turn three');
  });

  test('it takes up a resize that comes while it starts', async () => {
    const sandbox = new Sandbox();
    const session = await sandbox.session();
    await session.turn('Turn one', () => session.write('one', 'one'));
    const tmux = new TmuxServer(sandbox);
    await tmux.shell();
    for (let delay = 0; delay < 200; delay += 10) {
      const pane = tmux.window(['rewind-tui']);
      await sleep(delay);
      pane.resize(160, 30);
      await pane.sees(/│ you +Turn one/);
      pane.press('C-c');
    }
  });

  test.each<[string, (pane: Pane, pid: number) => unknown]>([
    ['q', (pane) => pane.press('q')],
    ['Ctrl-c', (pane) => pane.press('C-c')],
    ['Ctrl-z', (pane) => pane.press('C-z')],
    ['SIGTERM', (_, pid) => process.kill(pid, 'SIGTERM')],
    ['a crash', (_, pid) => process.kill(pid, 'SIGUSR2')],
  ])('the terminal is left as it was found after %s', async (how, end) => {
    const sandbox = new Sandbox();
    sandbox.configure({ browser: { mouse: true } });
    sandbox.save();
    const preload = join(sandbox.home, 'crash.cjs');
    sandbox.write(
      preload,
      `require('fs').writeFileSync('${preload}.pid', '' + process.pid); process.on('SIGUSR2', () => { throw new Error('Boom'); });`,
    );
    const pane = await new TmuxServer(sandbox).shell();
    const before = modesOf(pane);
    await pane.enter(`stty -g >~/before; NODE_OPTIONS='-r ${preload}' rewind-tui`).sees('Saved by hand');
    expect(modesOf(pane)).not.toBe(before);
    end(pane, Number(sandbox.read(`${preload}.pid`)));
    await until(() => modesOf(pane) === before && pane.format('#{pane_current_command}') === 'bash');
    await pane.enter('stty -g | cmp ~/before && echo same-$?').sees('same-0');
    if (how === 'a crash') await pane.sees('rewind-tui: Boom');
    if (how === 'Ctrl-z')
      await pane
        .enter('fg')
        .sees('Saved by hand')
        .then(() => pane.press('?').sees('Keys in the'));
  });

  test.each(['R', 'T'])("the manual's tmux binding on %s opens it", async (key) => {
    const sandbox = new Sandbox({ name: "it's here" });
    sandbox.save('-m', 'A saved state');
    const settings = join(sandbox.home, 'tmux.conf');
    sandbox.write(
      settings,
      /```tmux\n([^`]+)/.exec(sandbox.read(join(ROOT, 'docs/reference/keys.md')) ?? '')?.[1] ?? '',
    );
    // Bindings need a client, so a second server runs inside a pane of the first.
    const inner = ['-S', join(sandbox.folder, 'inner'), '-f', settings];
    const pane = new TmuxServer(sandbox).window(
      ['env', '-u', 'TMUX', 'tmux', ...inner, 'new-session', 'echo inner; exec sh'],
      160,
      40,
    );
    sandbox.onDispose(() => sandbox.exec('tmux', [...inner, 'kill-server']));
    await pane.sees('inner');
    await pane.press('C-b', key).sees('A saved state');
    expect(pane.screen()).toContain('r rewind');
  });

  test("the demo can be rewound, and leaves nothing of itself or in the user's home", async () => {
    const sandbox = new Sandbox().withOwnCache();
    const before = sandbox.state(sandbox.home);
    const pane = await new TmuxServer(sandbox).shell();
    await pane.enter('rewind-tui demo; echo left-$?').hasSelected('Add rate limiting');
    await pane.press('r').sees('Drops 1 turn');
    await pane.press('Enter').sees('u undoes it');
    await pane.press('q').sees('left-0');
    await until(() => sandbox.workers().length === 0, 'the workers to end');
    expect([sandbox.state(sandbox.home), sandbox.state(sandbox.env.TMPDIR)]).toEqual([before, {}]);
  });
});

describeWith('tmux', 'the process that stands by for a rewind', () => {
  test('records nothing, leaves with the plan, and still checks the files at Enter', async () => {
    const sandbox = new Sandbox();
    sandbox.write('a.txt', 'old\n');
    const session = await sandbox.session();
    await session.turn('Change it', () => session.write('a.txt', 'new\n'));
    const recorded = sandbox.checkpoints().length;
    const pane = new TmuxServer(sandbox).window(['rewind-tui']);
    await pane.hasSelected('Change it');
    await pane.press('r').sees('restore a.txt');
    await until(() => sandbox.workers().length === 1, 'it to start');
    await pane.press('Escape').seesNo('restore a.txt');
    await until(() => sandbox.workers().length === 0, 'it to leave');
    expect(sandbox.checkpoints()).toHaveLength(recorded);

    await pane.press('r').sees('restore a.txt');
    await until(() => sandbox.workers().length === 1, 'it to start again');
    sandbox.write('a.txt', 'mine\n');
    await pane.press('Enter').sees('nothing was written');
    expect(sandbox.read('a.txt')).toBe('mine\n');
  });
});
