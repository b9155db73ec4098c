// A second story, in a home of its own: private files, a review, copies of commits, and one conversation that crosses
// two worktrees and a second repository. Like the first, it drives only the built program.
import { createHash } from 'node:crypto';
import fs from 'node:fs';
import { join } from 'node:path';
import { ScriptedSession } from '../../src/apps/demo/scripted-session.ts';
import { type Sandbox, until } from '../support/sandbox.ts';
import { claudeHookLine } from './story.ts';

/** The folders that the conversation works in, under the home. The first is the one that it starts in. */
export const PLACES = ['project', 'project-api', 'project-ui', 'library'];

/** Large enough to be stored in pieces. */
const TABLE = Array.from({ length: 40_000 }, (_, row) => `${row},${row * 7}\n`).join('');
const numbered = (changes: Record<number, string> = {}) =>
  Array.from({ length: 40 }, (_, index) => `${changes[index + 1] ?? `line ${index + 1}`}\n`).join('');

export const jsonIn = (sandbox: Sandbox, place: string, ...args: string[]) =>
  sandbox.json(...([...args, '-C', join(sandbox.home, place)] as [string]));

/** Each path of a place, with a digest of its mode and bytes. */
export function digestsIn(sandbox: Sandbox, place: string): Record<string, string> {
  const state = Object.entries(sandbox.state(join(sandbox.home, place)));
  return Object.fromEntries(state.map(([path, text]) => [path, createHash('sha1').update(text).digest('hex')]));
}

/** Keeps the first hunk, and rejects the second with a comment. */
async function review(sandbox: Sandbox): Promise<void> {
  const tmux = (...args: string[]) =>
    sandbox.exec('tmux', ['-u', '-f', '/dev/null', '-S', join(sandbox.folder, 'tmux'), ...args]).stdout;
  const press = async (keys: string[], sign: RegExp) => {
    tmux('send-keys', ...keys);
    await until(() => sign.test(tmux('capture-pane', '-p')), String(sign));
    await new Promise((resolve) => setTimeout(resolve, 1200));
  };
  tmux('new-session', '-d', '-x', '120', '-y', '40', '-c', sandbox.project, 'rewind-tui review');
  sandbox.onDispose(() => tmux('kill-server'));
  await press([], /3 hunks in 1 file/);
  await press(['a'], /1 kept/);
  await press(['x'], /1 rejected/);
  await press(['i'], /./);
  await press(['Keep this line', 'Enter'], /✎ Keep this line/);
  await press(['Enter'], /change rejected/);
  await press(['Enter'], /Rejected 1 hunk/);
  tmux('kill-server');
}

/** Returns the files of each place at the end. */
export async function playPlaces(sandbox: Sandbox): Promise<Record<string, Record<string, string>>> {
  const at = (...parts: string[]) => join(sandbox.home, ...parts);
  sandbox.write(at('.gitconfig'), '[user]\nname = Test\nemail = test@example.com\n');
  sandbox.writeAll({ '.gitignore': '.env\nnotes/\ndata/\n', 'app.txt': numbered() });
  sandbox.writeAll({ '.env': 'KEY=first-secret\n', 'notes/plan.md': 'The only copy\n', 'data/table.csv': TABLE });
  sandbox.commit('Base');
  for (const name of ['api', 'ui']) sandbox.git('worktree', 'add', '--quiet', '-b', name, at(`project-${name}`));
  sandbox.write(at('library/lib.txt'), 'library\n');
  for (const args of [
    ['init', '--template='],
    ['add', '--all'],
    ['commit', '-m', 'Library'],
  ])
    sandbox.git('-C', at('library'), ...args);
  sandbox.ok('init', '--agent', 'claude');
  for (const place of PLACES) jsonIn(sandbox, place, 'save', '--pin', 'start');

  const settings = { '.claude/settings.json': sandbox.read(at('.claude/settings.json')) as string };
  let cwd = sandbox.project;
  const fire = (payload: Record<string, unknown>) => {
    const line = claudeHookLine(settings, payload.hook_event_name as string);
    const options = { input: JSON.stringify({ ...payload, cwd }), env: { CLAUDE_PROJECT_DIR: sandbox.project } };
    return sandbox.start('/bin/sh', ['-c', line], options).done;
  };
  const session = await new ScriptedSession(sandbox.home, sandbox.project, fire).start();
  const workIn = (place: string) => {
    cwd = at(place);
    return session.shell('echo made > made.txt', () => sandbox.write(at(place, 'made.txt'), `made in ${place}\n`));
  };

  await session.turn('Commit and stash', async () => {
    await session.write('committed.txt', 'committed\n');
    await session.shell('git add -A; git commit -m Unpushed', () => sandbox.commit('Unpushed'));
    await session.write('committed.txt', 'stashed\n');
    await session.shell('git stash', () => sandbox.git('stash', '--quiet'));
  });
  sandbox.save('--pin', 'stashed');
  await session.turn('Drop the stash', () => session.shell('git stash drop', () => sandbox.git('stash', 'drop')));
  sandbox.ok('restore', 'stashed', '--code', '--git', '--everything', '--yes');
  await session.turn('Change three lines', () =>
    session.write('app.txt', numbered({ 5: 'kept', 20: 'rejected', 35: 'undecided' })),
  );
  await review(sandbox);
  await session.turn('Tidy up', async () => {
    await session.edit('.env', 'first-secret', 'second-secret');
    await session.shell('rm -r notes', () => fs.rmSync(sandbox.path('notes'), { recursive: true }));
    await session.shell('echo last >> data/table.csv', () => sandbox.write('data/table.csv', `${TABLE}last\n`));
  });
  await session.turn('Work on the api', () => workIn('project-api'));
  await session.turn('Work on the rest', async () => {
    for (const place of ['project-ui', 'library', 'project']) await workIn(place);
  });
  await session.hook('SessionEnd');
  for (const place of PLACES) {
    jsonIn(sandbox, place, 'save', '--pin', 'end');
    jsonIn(sandbox, place, 'stop');
  }
  return Object.fromEntries(PLACES.map((place) => [place, digestsIn(sandbox, place)]));
}

export function readingsOfPlaces(sandbox: Sandbox): Record<string, unknown> {
  const lines = PLACES.flatMap((place) => ['log', 'log --all', 'diff start end'].map((line) => `${place} ${line}`));
  return Object.fromEntries(lines.map((line) => [line, jsonIn(sandbox, ...(line.split(' ') as [string]))]));
}
