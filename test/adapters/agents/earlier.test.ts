// The sessions that a project had before anything was recorded.
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { EarlierConversations } from '../../../src/operations/inspect/earlier.ts';
import type { Anchor } from '../../../src/store/entries.ts';
import { Sandbox } from '../../support/sandbox.ts';
import { claudeFolder, PlayedClaude, PlayedCodex, PlayedSession } from './played.ts';

function listed(sandbox: Sandbox, project = sandbox.project): (string | undefined)[] {
  const rows = new EarlierConversations(sandbox.host, project).rows();
  return rows.map(({ checkpoint }) => checkpoint?.prompt).sort();
}

test("a session is this project's by the folder in its records", () => {
  const sandbox = new Sandbox();
  const { project } = sandbox;
  sandbox.write('linked/.git', 'gitdir: elsewhere');
  new PlayedClaude(sandbox).turn('root');
  new PlayedClaude(sandbox, `${project}/web`).turn('subfolder');
  new PlayedClaude(sandbox, `${project}-web`).turn('a neighbour whose name collides');
  new PlayedClaude(sandbox, `${project}/linked`).turn('a linked worktree');
  new PlayedClaude(sandbox, `${project}/.claude/worktrees/gone`).turn('a worktree that was removed');
  const moved = new PlayedClaude(sandbox, '/elsewhere', claudeFolder(project));
  moved.turn('moved here');
  moved.put({ type: 'relocated', relocatedCwd: project });
  expect(listed(sandbox)).toEqual(['moved here', 'root', 'subfolder']);
});

test('a long path is found under its shortened name', () => {
  const sandbox = new Sandbox();
  const parent = join(sandbox.home, 'a'.repeat(200));
  for (const name of ['mine', 'other']) {
    new PlayedClaude(sandbox, join(parent, name), `${claudeFolder(parent).slice(0, 200)}-${name}hash`).turn(name);
  }
  expect(listed(sandbox, join(parent, 'mine'))).toEqual(['mine']);
});

test('only what a person asked for is listed, also from versions that write no origin', () => {
  const sandbox = new Sandbox();
  const session = new PlayedClaude(sandbox);
  const command =
    '<command-message>mend</command-message>\n<command-name>/mend</command-name>\n<command-args>login</command-args>';
  session.add('user', command);
  session.add('user', 'Mend the login', { isMeta: true });
  session.add('user', command, { sourceToolUseID: 'toolu_1' });
  session.add('user', '<command-name>/model</command-name>\n<command-message>model</command-message>');
  session.add('user', '<task-notification>Done</task-notification>');
  session.add('user', 'tick', { turnOrigin: 'scheduled' });
  session.add('user', '<ide_selection>x</ide_selection>explain');
  expect(listed(sandbox)).toEqual(['/mend login', 'explain']);
});

test("every agent's sessions are listed, however many, and each turn can be read", () => {
  const sandbox = new Sandbox();
  const { project } = sandbox;
  for (let count = 0; count < 30; count++) new PlayedClaude(sandbox).turn(`job ${count}`);
  new PlayedCodex(sandbox).turn('codex');
  new PlayedCodex(sandbox, { isLegacy: true }).turn('legacy');
  new PlayedCodex(sandbox, { header: { cwd: `${project}-other` } }).turn('another project');
  new PlayedCodex(sandbox, { header: { source: { subagent: 'review' } } }).turn('a subagent');
  sandbox.write(join(sandbox.home, '.gemini/projects.json'), JSON.stringify({ projects: { [project]: 'slug' } }));
  const gemini = new PlayedSession(sandbox, 'gemini', () => '.gemini/tmp/slug/chats/session-1.jsonl');
  gemini.put({ sessionId: gemini.ref.session, projectHash: 'p' });
  gemini.put({ id: 'a', type: 'user', content: 'gemini' });
  gemini.put({ id: 'b', type: 'gemini', content: 'finished gemini' });
  const droid = new PlayedSession(
    sandbox,
    'droid',
    (id) => `.factory/sessions/${project.replaceAll('/', '-')}-web/${id}.jsonl`,
  );
  droid.put({ type: 'session_start', cwd: `${project}/web` });
  droid.put({ type: 'message', id: 'a', message: { role: 'user', content: 'droid' } });
  droid.put({ type: 'message', id: 'b', message: { role: 'assistant', content: 'finished droid' } });

  const earlier = new EarlierConversations(sandbox.host, project);
  const rows = earlier.rows();
  expect(rows).toHaveLength(34);
  for (const { checkpoint } of rows) {
    expect(earlier.turnAt(checkpoint?.anchor as Anchor)).toEqual([
      { type: 'prompt', text: checkpoint?.prompt },
      { type: 'reply', text: `finished ${checkpoint?.prompt}` },
    ]);
  }
});
