// Stopping an agent and starting it again in tmux, with a stand-in for Droid.
import fs from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { commandLine, HAS_EXACT_COMMAND_LINES } from '../../../src/base/processes.ts';
import { describeWith } from '../../support/needs.ts';
import { findProgram, Sandbox } from '../../support/sandbox.ts';
import { installStandIn, promptStandIn } from '../../support/stand-in.ts';
import { TmuxServer } from '../../support/tmux.ts';

function stage() {
  const sandbox = new Sandbox({ name: "it's a $project" });
  installStandIn(sandbox);
  return { sandbox, tmux: new TmuxServer(sandbox), pid: (): number => sandbox.json('status').sessions[0]?.pid };
}

const SHELLS = { bash: undefined, zsh: ['env', 'PS1=$ ', 'zsh', '-f'], fish: ['fish', '--no-config'] };

describeWith('tmux', 'in tmux', () => {
  for (const [name, shell] of Object.entries(SHELLS)) {
    describeWith(name, `started from ${name}`, () => {
      // Where neither can be read from a process, exact-flags.test.ts says what happens instead.
      test.runIf(HAS_EXACT_COMMAND_LINES)(
        'the agent comes back with its flags and environment, and the prompt is in the buffer',
        async () => {
          const { sandbox, tmux, pid } = stage();
          const pane = await tmux.shell(100, 20, shell);
          pane.enter(`env API_KEY=k1 droid --append-system-prompt '$(touch ran); C-c' 'a first prompt'`);
          await promptStandIn(pane, 'one', 'two');
          expect(sandbox.ok('status')).toContain('a rewind resumes it automatically in pane 0');
          const { conversation } = sandbox.json('back', '--yes');
          await pane.sees('ready ["wrote one"] key k1');
          expect(commandLine(pid()).slice(2)).toEqual([
            '--append-system-prompt',
            '$(touch ran); C-c',
            '--resume',
            conversation.session,
          ]);
          expect([sandbox.files(), tmux.run('show-buffer')]).toEqual([{ one: 'one' }, 'two']);
        },
      );
    });
  }

  test("as its pane's own command, in mid-turn, code alone still stops and resumes it", async () => {
    const { sandbox, tmux, pid } = stage();
    const pane = tmux.window(['droid']);
    await promptStandIn(pane, 'one', 'hang');
    const before = pid();
    expect(sandbox.refusal('back', '--code', '--yes', '--no-resume')).toContain('mid-turn');
    sandbox.ok('back', '--code', '--yes');
    await pane.sees('ready ["wrote one"]');
    expect(pid()).not.toBe(before);
    expect(sandbox.files()).toEqual({ one: 'one' });
  });

  test('an agent that a script started is not signalled', async () => {
    const { sandbox, tmux, pid } = stage();
    await promptStandIn(tmux.window(['sh', '-c', 'droid; touch went-on']), 'one');
    const before = pid();
    expect(sandbox.ok('back', '--yes')).toMatch(/started by a script[\s\S]*rewind-tui resume/);
    expect([pid(), sandbox.files()]).toEqual([before, {}]);
  });

  test('nor is one whose launcher would end with it', async () => {
    const { sandbox, tmux, pid } = stage();
    const launcher = "#!/usr/bin/env node\nrequire('child_process').spawnSync('droid', { stdio: 'inherit' });\n";
    sandbox.write(join(sandbox.bin, 'gateway'), launcher, 0o755);
    await promptStandIn((await tmux.shell()).enter('gateway'), 'one');
    const before = pid();
    expect(sandbox.ok('back', '--yes')).toContain('it was started by `gateway`, which would end with it');
    expect([pid(), sandbox.files()]).toEqual([before, {}]);
  });

  test('what the agent cleans up as it stops does not make the plan fail, and does not come back', async () => {
    const { sandbox, tmux } = stage();
    sandbox.write('server.pid', '1');
    const pane = tmux.window(['env', 'ON_STOP=rm server.pid two', 'droid']);
    await promptStandIn(pane, 'one', 'two', 'three');
    sandbox.ok('back', '2', '--everything', '--yes');
    await pane.sees('ready ["wrote one"]');
    expect(sandbox.files()).toEqual({ one: 'one' });
  });

  test('when the rewind fails after the agent has stopped, its own session is resumed', async () => {
    const { sandbox, tmux } = stage();
    const pane = tmux.window(['env', 'ON_STOP=touch .git/MERGE_HEAD', 'droid']);
    await promptStandIn(pane, 'one', 'two');
    expect(sandbox.refusal('back', '--yes')).toContain('middle of a merge');
    await pane.sees('ready ["wrote one","wrote two"]');
    expect(sandbox.files()).toEqual({ one: 'one', two: 'two' });
  });

  test('a tmux that spells out control characters unless it gets -S, as 3.7 does, restarts the agent', async () => {
    const { sandbox, tmux } = stage();
    const real = findProgram('tmux');
    fs.rmSync(join(sandbox.bin, 'tmux'));
    const script = `#!/bin/bash
[ "$3" = paste-buffer ] || exec ${real} "$@"
[ "\${@: -1}" = -S ] && { ${real} "$@" 2>/dev/null || ${real} "\${@:1:$#-1}"; exit; }
${real} -S "$2" show-buffer | cat -v | ${real} -S "$2" load-buffer -b "$7" -
exec ${real} "$@"`;
    sandbox.write(join(sandbox.bin, 'tmux'), script, 0o755);
    const pane = await tmux.shell();
    await promptStandIn(pane.enter('droid'), 'one', 'two');
    sandbox.ok('back', '--yes');
    await pane.sees('ready ["wrote one"]');
  });

  test.each([
    ['a rewind', '', { one: 'one' }],
    ['a rewind that fails', 'touch .git/MERGE_HEAD;', { one: 'one', two: 'two' }],
  ])('%s that loses its agent says so first, gives a command that resumes it, and exits 1', async (_, also, files) => {
    const { sandbox, tmux } = stage();
    const droid = join(sandbox.bin, 'droid');
    const pane = await tmux.shell();
    await promptStandIn(pane.enter(`ON_STOP='${also} mv ${droid} ${droid}.off' droid`), 'one', 'two');
    const { status, stdout, stderr } = sandbox.run('back', '--yes');
    const [first] = also ? stderr.split('\n') : stdout.split('\n').filter((line) => /restarted|safety/.test(line));
    expect([status, sandbox.files()]).toEqual([1, files]);
    const [, command] = /droid was stopped, and could not be restarted: .* run `(.*)`/.exec(first as string) ?? [];
    fs.renameSync(`${droid}.off`, droid);
    await pane
      .enter(`cd /; ${command}`)
      .sees(`ready ${JSON.stringify(Object.keys(files).map((name) => `wrote ${name}`))}`);
  });

  test('an agent that is lost to a command typed into it is told of in its own pane', async () => {
    const { sandbox, tmux } = stage();
    const pane = await tmux.shell(200);
    await promptStandIn(pane.enter(`ON_STOP='rm ${join(sandbox.bin, 'droid')}' droid`), 'one', 'two');
    await pane.enter('!rewind-tui back --yes').sees('droid was stopped, and could not be restarted');
  });

  test('an agent that will not stop leaves everything as it was', async () => {
    const { sandbox, tmux } = stage();
    await promptStandIn(tmux.window(['env', 'STUBBORN=1', 'droid']), 'one');
    expect(sandbox.refusal('back', '--yes')).toContain('did not exit when asked');
    expect(sandbox.files()).toEqual({ one: 'one' });
  });

  test("with several sessions, `back` takes this window's, or lists them; and it asks first", async () => {
    const { sandbox, tmux } = stage();
    const [first, second] = [tmux.window(['droid']), tmux.window(['droid'])];
    await promptStandIn(first, 'one');
    await promptStandIn(second, 'two');
    expect(sandbox.refusal('back', '--yes')).toMatch(/Several sessions[\s\S]*--session/);
    tmux.run('split-window', '-t', first.id, '-c', sandbox.project, 'rewind-tui back; rewind-tui back; sleep 60');
    const asking = tmux.panes().find(({ id }) => id !== first.id && id !== second.id);
    await asking?.sees('Go ahead?');
    await asking?.enter('').sees('Cancelled', /Cancelled[\s\S]*Go ahead\?/);
    await asking?.enter('y').sees('is running again');
    expect(sandbox.files()).toEqual({ two: 'two' });
  });
});
