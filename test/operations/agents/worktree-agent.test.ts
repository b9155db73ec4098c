// An agent that runs in a worktree, while commands are typed in the main folder and another agent is at work there.
import { expect, test } from 'vitest';
import { describeWith } from '../../support/needs.ts';
import { Sandbox, until } from '../../support/sandbox.ts';
import { openScreen } from '../../support/screen.tsx';
import { installStandIn, promptStandIn } from '../../support/stand-in.ts';
import { Pane, TmuxServer } from '../../support/tmux.ts';

async function stage() {
  const sandbox = new Sandbox();
  sandbox.write('a', 'a');
  sandbox.commit();
  sandbox.git('worktree', 'add', '-q', 'feat');
  installStandIn(sandbox);
  const tmux = new TmuxServer(sandbox);
  const pane = await tmux.shell(200, 40);
  const beside = new Pane(tmux, tmux.run('split-window', '-t', pane.id, '-P', '-F', '#{pane_id}', 'cat'));
  const env = { ...sandbox.env, TMUX: `${pane.format('#{socket_path}')},0,0`, TMUX_PANE: beside.id };
  const inWindow = (...args: string[]) => sandbox.exec('rewind-tui', args, { env });
  const startOther = (prompt = 'other') => promptStandIn(tmux.window(['droid'], 200), prompt);
  return { sandbox, pane, inWindow, startOther };
}

/** A conversation that began in the main folder, and whose agent has been started again in the worktree. */
async function movedAgent() {
  const staged = await stage();
  const { sandbox, pane } = staged;
  pane.enter('droid');
  await promptStandIn(pane, 'one', 'two');
  const [{ session }] = sandbox.json('status').sessions;
  pane.press('C-c');
  await until(() => sandbox.json('status').sessions.length === 0, 'the agent to end');
  pane.enter(`cd feat; droid --resume ${session}`);
  await pane.sees('ready ["wrote one","wrote two"]');
  await promptStandIn(pane, 'three');
  return staged;
}

describeWith('tmux', 'in tmux', () => {
  test("back means the agent in this window, and not the main folder's only one", async () => {
    const { pane, inWindow, startOther } = await movedAgent();
    await startOther();
    expect(inWindow('back', '--dry-run').stdout).toContain('Rewind to before "three"');
    expect(inWindow('back', '2', '--yes').status).toBe(0);
    await pane.sees('ready ["wrote one"]');
  });

  test('in a worktree, back means its own agent, and not one that has only written a file there', async () => {
    const { sandbox, pane, startOther } = await stage();
    pane.enter('cd feat; droid');
    await promptStandIn(pane, 'one');
    await startOther(sandbox.path('feat/visit'));
    expect(sandbox.json('status', '-C', 'feat').sessions).toHaveLength(2);
    expect(sandbox.ok('back', '--dry-run', '-C', 'feat')).toContain('Rewind to before "one"');
  });

  test("the main folder's browser says where the agent is, until one is at work there", async () => {
    const { sandbox, startOther } = await movedAgent();
    const notice = /The agent is in feat, whose steps are not listed here\. The overview leads there/;
    expect(await (await openScreen(sandbox, { columns: 200 })).press('j')).toMatch(notice);
    await startOther();
    expect(await (await openScreen(sandbox, { columns: 200 })).press('j')).not.toContain('not listed here');
  });

  test("a restore restarts the conversation's own agent, and leaves the other running", async () => {
    const { sandbox, pane, startOther } = await movedAgent();
    await startOther();
    const [{ pid }] = sandbox.json('status').sessions;
    sandbox.ok('restore', sandbox.checkpoints('prompt')[1]?.id as string, '--everything', '--yes');
    await pane.sees('ready ["wrote one"]');
    expect(sandbox.json('status').sessions).toContainEqual(expect.objectContaining({ pid }));
  });

  test("beside an agent that has only ever worked in a worktree, back does not take another window's", async () => {
    const { sandbox, pane, inWindow, startOther } = await stage();
    await startOther();
    pane.enter('cd feat; droid');
    await promptStandIn(pane, 'one');
    const { status, stderr } = inWindow('back', '--yes');
    expect([status, sandbox.read('other')]).toEqual([1, 'other']);
    expect(stderr).toContain(`back 1 -C ${sandbox.path('feat')}`);
  });
});
