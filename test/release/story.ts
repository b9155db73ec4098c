// A varied day's work, played through the installed hook lines and the command line alone. It imports nothing of the
// product's insides, so that the release and every later build play the very same story.
import fs from 'node:fs';
import { join } from 'node:path';
import { ScriptedSession } from '../../src/apps/demo/scripted-session.ts';
import type { Sandbox } from '../support/sandbox.ts';

export const AGENTS = ['claude', 'droid', 'codex', 'gemini'];
export const ORIGIN = 'laptop';

export interface Story {
  /** What each command printed with `--json`, by a name for that call. */
  readonly outputs: Record<string, unknown>;
  /** The project's files at each pin. */
  readonly states: Record<string, Record<string, string>>;
  /** The settings files that `init` wrote, by their path in the home folder. */
  readonly settings: Record<string, string>;
}

/** The hook line for one event, as it stands in Claude Code's settings. */
export const claudeHookLine = (settings: Story['settings'], event: string): string =>
  JSON.parse(settings['.claude/settings.json'] as string).hooks[event][0].hooks[0].command;

export function installedSession(sandbox: Sandbox, settings: Story['settings'], id?: string) {
  const fire = (payload: Record<string, unknown>) => {
    const line = claudeHookLine(settings, payload.hook_event_name as string);
    return sandbox.start('/bin/sh', ['-c', line], { input: JSON.stringify(payload) }).done;
  };
  return new ScriptedSession(sandbox.home, sandbox.project, fire, id).start();
}

export async function playStory(sandbox: Sandbox): Promise<Story> {
  const outputs: Story['outputs'] = {};
  const states: Story['states'] = {};
  const record = (name: string, command: string, ...args: string[]) => {
    const output = sandbox.json(command, ...args);
    outputs[name] = output;
    return output;
  };
  const pin = (name: string) => {
    record('save', 'save', '-m', `State ${name}`, '--pin', name, '--tag', 'milestone');
    states[name] = sandbox.state();
  };

  sandbox.write(join(sandbox.home, '.gitconfig'), '[user]\nname = Test\nemail = test@example.com\n');
  sandbox.writeAll({ '.gitignore': '.env\n', '.env': 'KEY=first-secret\n', 'src/app.ts': 'one\ntwo\nthree\n' });
  sandbox.write('run.sh', '#!/bin/sh\n', 0o750);
  sandbox.commit('Base');
  const remote = join(sandbox.home, 'remote.git');
  sandbox.git('init', '--quiet', '--bare', '--template=', remote);
  sandbox.git('remote', 'add', 'origin', remote);
  record('config set', 'config', 'set', 'sync.origin', ORIGIN);
  const { files } = record('init', 'init', ...AGENTS.flatMap((agent) => ['--agent', agent]));
  const settings = Object.fromEntries(
    files.map(({ file }: { file: string }) => [file.slice(sandbox.home.length + 1), fs.readFileSync(file, 'utf8')]),
  );
  const open = (id?: string) => installedSession(sandbox, settings, id);

  // Work that clean-up takes, between a pin and the work that stays.
  pin('start');
  const scratch = await open();
  await scratch.turn('Try something', () => scratch.write('scratch.txt', 'scratch\n'));
  await scratch.hook('SessionEnd');
  const limits = ['retention.checkpoints', 'retention.days', 'retention.alwaysDays'];
  for (const key of limits) sandbox.ok('config', 'set', key, '0');
  record('gc', 'gc');
  for (const key of limits) record('config unset', 'config', 'unset', key);

  let first = await open();
  const second = await open();
  await first.turn('Add the login', async () => {
    await first.write('src/login.ts', 'login\n');
    await first.edit('.env', 'first-secret', 'second-secret');
    await first.shell('ln -s src/app.ts link', () => fs.symlinkSync('src/app.ts', sandbox.path('link')));
  });
  sandbox.write('notes.md', 'Written by hand\n');
  await second.turn('Write the docs', () => second.write('docs/guide.md', 'guide\n'), 'The guide is written.');
  await first.prompt('Start on the logout');
  await first.write('src/logout.ts', 'logout\n');
  await first.hook('Interrupt');
  await second.hook('SessionEnd');
  pin('two-sessions');

  await first.turn('Break the app', () => first.edit('src/app.ts', 'two', 'broken'));
  record('back --dry-run', 'back', '--dry-run');
  record('back', 'back', '--yes');
  record('resume', 'resume');
  record('undo', 'undo', '--yes');
  first = await open(record('redo', 'redo', '--yes').conversation.session);
  await first.turn('Break it again', () => first.edit('src/app.ts', 'three', 'broken'));
  first = await open(record('back --in-place', 'back', '--in-place', '--yes').conversation.session);
  await first.compact();

  first = await open(record('branch create', 'branch', 'create', 'cache', '--yes').conversation.session);
  await first.turn('Add a cache', () => first.write('src/cache.ts', 'cache\n'));
  pin('on-cache');
  first = await open(record('branch switch', 'branch', 'switch', 'main', '--yes').conversation.session);
  await first.turn('Rename one', () => first.edit('src/app.ts', 'one', 'uno'));
  record('branch merge', 'branch', 'merge', 'cache', '--yes');
  const [docs] = sandbox.json('search', 'Write the docs');
  record('revert', 'revert', docs.id, '--yes');
  record('branch pick', 'branch', 'pick', docs.id, '--yes');
  sandbox.ok('branch', 'create', 'doomed', '--yes');
  sandbox.ok('branch', 'switch', 'main', '--yes');
  record('branch delete', 'branch', 'delete', 'doomed');
  record('pin', 'pin', 'HEAD', 'passing');
  record('unpin', 'unpin', 'passing');

  const { path } = record('worktree add', 'worktree', 'add', 'aside');
  sandbox.write(join(path, 'aside.txt'), 'aside\n');
  record('worktree switch', 'worktree', 'switch', 'aside');
  record('diff ws:', 'diff', 'HEAD', 'ws:aside');
  sandbox.ok('worktree', 'add', 'brief');
  record('worktree remove', 'worktree', 'remove', 'brief');
  record('restore', 'restore', 'two-sessions', '--yes', '--', 'src/app.ts');
  pin('end');

  record('publish', 'publish', 'HEAD');
  record('push', 'push');
  record('pull', 'pull');
  record('sync', 'sync', '--with-conversation', '--yes');
  for (const command of ['start', 'status', 'doctor', 'stop', 'projects']) record(command, command);
  record('config list', 'config', 'list');
  record('uninstall --dry-run', 'uninstall', '--dry-run');
  sandbox.ok('gc');
  return { outputs, states, settings };
}

/** Commands that only read, and must go on giving the same answers about the store that the story leaves. */
export function readings(sandbox: Sandbox): Record<string, unknown> {
  const prompts: string[] = sandbox
    .json('log', '--all')
    .filter(({ trigger }: { trigger: string }) => trigger === 'prompt')
    .map(({ id }: { id: string }) => `show ${id}`);
  const lines = [
    ...['log', 'log --all', 'log --tag milestone', 'log -- src/login.ts', 'search guide', 'branch', 'worktree'],
    ...['diff start end', 'diff two-sessions on-cache', 'show cache --level full', ...prompts],
  ];
  return Object.fromEntries(lines.map((line) => [line, sandbox.json(...(line.split(' ') as [string]))]));
}
