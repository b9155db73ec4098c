// `rewind-tui run`, with a stand-in for Droid. tmux only plays the terminal here: nothing inside it is told of it.
import fs from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { commandLine, processInfo } from '../../../src/base/processes.ts';
import { describeWith } from '../../support/needs.ts';
import { Sandbox, until } from '../../support/sandbox.ts';
import { installClipboard, installStandIn, plainTerminal, promptStandIn } from '../../support/stand-in.ts';

/** Installs a shell script as `claude`. */
function withScript(script: string): Sandbox {
  const sandbox = new Sandbox();
  sandbox.write(join(sandbox.bin, 'claude'), `#!/bin/sh\n${script}\n`, 0o755);
  return sandbox;
}

const wrapperFolder = (sandbox: Sandbox) => join(sandbox.home, '.local/share/rewind-tui/wrappers');

describe('it stays out of the way', () => {
  test("the arguments, input, output, environment and exit status are the agent's", () => {
    const sandbox = withScript('printf "<%s>" "$@" "$(cat)" "$KEY" "$PWD"; echo oops >&2; exit 7');
    const args = ['--help', '-C', 'a b', '', '--', '--json', '$(x)', '--version'];
    const result = sandbox.exec('rewind-tui', ['run', 'claude', ...args], { input: 'piped', env: { KEY: 'k' } });
    const stdout = [...args, 'piped', 'k', sandbox.project].map((word) => `<${word}>`).join('');
    expect(result).toEqual({ status: 7, stdout, stderr: 'oops\n' });
    expect(fs.readdirSync(wrapperFolder(sandbox))).toEqual([]);
  });

  test('a file that the shell substitutes reaches the agent', () => {
    const sandbox = withScript('cat "$2"');
    expect(sandbox.exec('bash', ['-c', 'rewind-tui run claude --settings <(echo hi)']).stdout).toBe('hi\n');
  });

  test.each(['SIGTERM', 'SIGHUP', 'SIGINT', 'SIGUSR1'] as const)('%s reaches the agent', async (signal) => {
    const sandbox = withScript(`trap 'kill $!; exit 9' ${signal.slice(3)}; sleep 30 & touch up; wait`);
    const { child, done } = sandbox.start('perl', ['-e', 'setpgrp; exec @ARGV', 'rewind-tui', 'run', 'claude']);
    await until(() => sandbox.read('up') !== null);
    child.kill(signal);
    expect(await done).toEqual({ status: 9, stdout: '', stderr: '' });
  });

  test("it dies of the agent's signal, or has the status that stands for it", async () => {
    const sandbox = withScript('kill -$1 $$');
    const { child, done } = sandbox.start('rewind-tui', ['run', 'claude', 'TERM']);
    await done;
    expect([child.signalCode, sandbox.run('run', 'claude', 'PIPE').status]).toEqual(['SIGTERM', 141]);
  });

  test('an unknown agent, a missing program and a script that calls itself are refused', () => {
    const sandbox = withScript('exec rewind-tui run claude "$@"');
    expect(sandbox.refusal('run', 'vim')).toContain('Choose one of: claude');
    expect(sandbox.refusal('run', 'gemini')).toContain('gemini was not found');
    expect(sandbox.refusal('run', 'claude')).toContain('would go on for ever');
    expect(sandbox.run('run').status).toBe(2);
  });

  test('the agent runs even when the data folder cannot be written', () => {
    const sandbox = withScript('echo ran');
    sandbox.write(join(sandbox.home, '.local/share'), 'a file');
    expect(sandbox.run('run', 'claude')).toEqual({
      status: 0,
      stdout: 'ran\n',
      stderr: expect.stringContaining('will not be able to restart claude'),
    });
  });

  test.each([
    ['fix it', '--no-daemon fix it'],
    ['-m exec resume --last', '--no-daemon -m exec resume --last'],
    ['--no-daemon', '--no-daemon'],
    ['-m x agents', '-m x agents'],
    ['--remote ws://there', '--remote ws://there'],
  ])('`run codex %s` keeps a session out of the shared daemon', (given, expected) => {
    const sandbox = new Sandbox();
    const install = (help: string) =>
      sandbox.write(join(sandbox.bin, 'codex'), `#!/bin/sh\n[ "$1" = --help ] && echo '${help}' || echo "$*"`, 0o755);
    install('Commands:\n  agents  A\n  exec  E\n  resume  R\nOptions:\n      --no-daemon');
    expect(sandbox.ok('run', 'codex', ...given.split(' '))).toBe(`${expected}\n`);
    install('Commands:\n  exec  E');
    expect(sandbox.ok('run', 'codex', ...given.split(' '))).toBe(`${given}\n`);
  });
});

describeWith('tmux', 'in a terminal', () => {
  async function stage(line = 'rewind-tui run droid') {
    const sandbox = new Sandbox({ name: "it's a $project" });
    installStandIn(sandbox);
    const terminal = await plainTerminal(sandbox);
    terminal.enter(`${line}; echo "ended $?"`);
    return { sandbox, terminal, pid: (): number => sandbox.json('status').sessions[0]?.pid };
  }

  test('Ctrl-c and a resize reach the agent once, and Ctrl-z suspends it', async () => {
    const sandbox = withScript(`trap 'echo interrupted' INT; trap 'stty size' WINCH; echo up
      while :; do read -r line && case $line in self) kill -STOP $$ ;; quit) exit 3 ;; *) echo "got $line" ;; esac; done`);
    const terminal = await plainTerminal(sandbox);
    await terminal.enter('rewind-tui run claude').sees(/^up$/m);
    await terminal.press('C-c').sees('interrupted');
    terminal.resize(91, 33);
    await terminal.sees('33 91');
    await terminal.press('C-z').sees('Stopped');
    await terminal.enter('fg').enter('one').sees('got one');
    await terminal.enter('self').sees(/Stopped[\s\S]*Stopped/);
    await terminal.enter('fg; echo "ended $?"').enter('two').sees('got two');
    await terminal.enter('quit').sees('ended 3');
    expect(terminal.screen().match(/interrupted/g)).toHaveLength(1);
  });

  test('a rewind brings the agent back with its exact flags and its environment, again and again', async () => {
    const flags = `--append-system-prompt 'avoid --use-spec $(touch ran)' 'explain the --auto high flag'`;
    const { sandbox, terminal } = await stage(`API_KEY=hush-hush rewind-tui run droid ${flags}`);
    const clipboard = installClipboard(sandbox);
    await promptStandIn(terminal, 'one', 'two');
    expect(sandbox.ok('status')).toContain('a rewind resumes it automatically in its terminal');
    // An editor's terminal has another environment.
    const env = { XDG_RUNTIME_DIR: sandbox.env.TMPDIR as string, API_KEY: 'other' };
    const { stdout, stderr } = sandbox.exec('rewind-tui', ['back', '--yes', '--json'], { env });
    expect(stderr).toContain('droid is running again in its terminal. The prompt is on the clipboard.');
    await terminal.sees('ready ["wrote one"] key hush-hush');
    const lasting = ['--append-system-prompt', 'avoid --use-spec $(touch ran)', '--resume'];
    await terminal.sees(JSON.stringify([...lasting, JSON.parse(stdout).conversation.session]));
    expect([sandbox.files(), clipboard()]).toEqual([{ one: 'one' }, 'two']);

    sandbox.ok('undo', '--yes');
    await terminal.sees('ready ["wrote one","wrote two"] key hush-hush', JSON.stringify(lasting).slice(0, -1));
    const folder = wrapperFolder(sandbox);
    expect(fs.statSync(folder).mode & 0o777).toBe(0o700);
    expect(sandbox.exec('grep', ['-rlD', 'skip', 'hush-hush', sandbox.home]).stdout).toBe('');
    await terminal.press('C-d').sees('ended 0');
    expect(fs.readdirSync(folder)).toEqual([]);
  });

  test('a shim between it and the agent is run again, and adds its own flags only once', async () => {
    const { sandbox, terminal } = await stage('true');
    sandbox.write(join(sandbox.folder, 'shims/droid'), '#!/bin/sh\ndroid --settings shim "$@"\nexit $?\n', 0o755);
    terminal.enter('rewind-tui run ../../shims/droid --disable-builtin-skills');
    await promptStandIn(terminal, 'one', 'two');
    sandbox.ok('back', '--yes');
    await terminal.sees('ready ["wrote one"]', '["--settings","shim","--disable-builtin-skills","--resume"');
  });

  test('typed inside the agent, `back` needs no --yes, and the agent comes back', async () => {
    const { sandbox, terminal } = await stage();
    await promptStandIn(terminal, 'one', 'two');
    await terminal.enter('!rewind-tui back').sees('ready ["wrote one"]');
    expect(sandbox.files()).toEqual({ one: 'one' });
  });

  test('without `run`, it says how to go on, and `resume` then restarts the agent as `run` does', async () => {
    const { sandbox, terminal } = await stage('droid --use-spec');
    await promptStandIn(terminal, 'one', 'two');
    await terminal.enter('!rewind-tui back').sees('Quit droid if it is running');
    await terminal.press('C-d').sees('ended 0');
    await terminal.enter('rewind-tui resume').sees('ready ["wrote one"]');
    expect(sandbox.ok('undo', '--yes')).toContain('droid is running again in its terminal');
    await terminal.sees('ready ["wrote one","wrote two"]', '--use-spec');
  });

  test('it comes back in the folder that it had at the prompt', async () => {
    const { sandbox, terminal, pid } = await stage('mkdir sub; cd sub; rewind-tui run droid');
    await promptStandIn(terminal, 'one', 'two');
    await terminal.press('C-d').sees('ended 0');
    const { session } = sandbox.json('sessions')[0];
    await terminal.enter(`cd ..; rewind-tui run droid --resume ${session}`).sees('ready');
    await until(pid, 'the agent');
    sandbox.ok('back', '--yes');
    await terminal.sees('ready ["wrote one"]');
    await promptStandIn(terminal, 'three');
    expect(Object.keys(sandbox.files())).toEqual(['sub/one', 'sub/three']);
  });

  test('an agent that was given a pipe is not stopped, since it could not read that again', async () => {
    const { sandbox, terminal } = await stage('rewind-tui run droid --settings <(echo {})');
    await promptStandIn(terminal, 'one');
    expect(sandbox.json('status').sessions).toMatchObject([{ reason: expect.stringContaining('is a pipe') }]);
  });

  test('a suspended agent is not signalled', async () => {
    const { sandbox, terminal, pid } = await stage();
    await promptStandIn(terminal, 'one');
    const before = pid();
    await terminal.press('C-z').sees('Stopped');
    expect(sandbox.ok('back', '--yes')).toContain('it is suspended');
    expect([pid(), sandbox.files()]).toEqual([before, {}]);
  });

  test('when the rewind fails after the agent has stopped, its own session comes back', async () => {
    const { sandbox, terminal } = await stage("ON_STOP='touch .git/MERGE_HEAD' rewind-tui run droid");
    await promptStandIn(terminal, 'one', 'two');
    expect(sandbox.refusal('back', '--yes')).toContain('middle of a merge');
    await terminal.sees('ready ["wrote one","wrote two"]');
  });

  test('when the rewind dies after the agent has stopped, the shell comes back with a word', async () => {
    const { sandbox, terminal } = await stage("ON_STOP='until [ -e ../go ]; do sleep 0.05; done' rewind-tui run droid");
    await promptStandIn(terminal, 'one');
    const { done } = sandbox.start('rewind-tui', ['back', '--yes']);
    const order = await until(() => fs.readdirSync(wrapperFolder(sandbox)).find((name) => name.endsWith('.order')));
    const { from } = JSON.parse(sandbox.read(join(wrapperFolder(sandbox), order)) as string);
    await terminal.sees('stopping');
    expect(commandLine(from.pid).join(' ')).toContain(`worker.js rewind ${sandbox.folder}`);
    process.kill(from.pid, 'SIGKILL');
    await done;
    sandbox.write('../go', '');
    await terminal.sees('was then cut short', 'ended 0');
    expect(sandbox.files()).toEqual({ one: 'one' });
  });

  test('an agent that fails to start again is reported, and `run` has its status', async () => {
    const { sandbox, terminal } = await stage();
    await promptStandIn(terminal, 'one', 'two');
    sandbox.write(join(sandbox.bin, 'droid'), '#!/bin/sh\necho broken; exit 5\n');
    expect(sandbox.run('back', '--yes')).toMatchObject({
      status: 1,
      stdout: expect.stringContaining('could not be restarted'),
    });
    await terminal.sees('broken', 'ended 5');
  });

  test('an agent that starts but sends no hook is not said to be running again', async () => {
    const { sandbox, terminal } = await stage();
    await promptStandIn(terminal, 'one', 'two');
    sandbox.write(join(sandbox.bin, 'droid'), '#!/bin/sh\necho "Trust this folder?"; read -r answer\n');
    const { conversation, notes } = sandbox.json('back', '--yes');
    expect([conversation.resumed, ...notes]).toEqual([false, expect.stringContaining('has not been heard from')]);
    await terminal.enter('no').sees('Trust this folder?', 'ended 0');
  });

  test('an agent that someone else ends is not started again', async () => {
    const { sandbox, terminal, pid } = await stage();
    await promptStandIn(terminal, 'one');
    const agent = processInfo(pid());
    expect(agent?.pid).toBeGreaterThan(1);
    process.kill(agent?.pid as number, 'SIGTERM');
    await terminal.sees('ended 143');
    expect(sandbox.json('status').sessions).toEqual([]);
  });
});
