// A turn is what the agent says it is.
import fs from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import type { ScriptedSession } from '../../../src/apps/demo/scripted-session.ts';
import { Stage, writeEach } from '../../support/stage.ts';

async function sendBlocked(session: ScriptedSession, prompt: string): Promise<void> {
  // The agent does not wait for our hook, so its notice may be the earlier of the two.
  const timestamp = new Date(Date.now() - 10).toISOString();
  await session.hook('UserPromptSubmit', { prompt, prompt_id: prompt });
  const parentUuid = JSON.parse(fs.readFileSync(session.transcript, 'utf8').trim().split('\n').at(-1) as string).uuid;
  const notice = { parentUuid, uuid: prompt, type: 'system', timestamp };
  fs.appendFileSync(
    session.transcript,
    `${JSON.stringify({ ...notice, promptSubmitEnding: { promptKept: false } })}\n`,
  );
}

test('prompts that another hook has blocked are not counted, whether or not a turn follows', async () => {
  const stage = new Stage();
  const session = await stage.begin();
  await writeEach(session, 'one', 'two');
  for (const prompt of ['no', 'never']) await sendBlocked(session, prompt);
  const planned = (...args: string[]) => stage.json('back', '--dry-run', ...args).conversationPlan;
  expect(planned()).toMatchObject({ prompt: 'two', dropsTurns: [stage.idOf('two')] });
  await writeEach(session, 'three');
  expect(planned('2')).toMatchObject({ prompt: 'two', dropsTurns: ['three', 'two'].map((name) => stage.idOf(name)) });
});

test('what the user edits while a question waits is theirs, and the question is listed as a step', async () => {
  const stage = new Stage();
  const session = await stage.begin();
  const input = { questions: [{ question: 'Which database?' }] };
  await session.turn('design', async () => {
    await session.call('AskUserQuestion', input, () => stage.write('mine', 'mine\n'));
    await session.write('theirs', 'theirs\n');
  });
  expect(stage.ok('log', '--all')).toContain('AskUserQuestion Which database?');
  stage.ok('back', '--yes');
  expect(stage.names).toEqual(['mine']);
});

test("a teammate's work belongs to its lead's turn, also once the lead has gone on", async () => {
  const stage = new Stage();
  const lead = await stage.begin();
  await writeEach(lead, 'one', 'team');
  const mate = stage.unstarted();
  const opening = { type: 'user', teamName: `session-${lead.id.slice(0, 8)}`, agentName: 'builder' };
  stage.write(mate.transcript, `${JSON.stringify(opening)}\n`);
  await mate.write('early', 'early\n');
  await writeEach(lead, 'three');
  await mate.write('late', 'late\n');
  await mate.reply('Built.');
  expect(stage.json('sessions')).toHaveLength(1);
  stage.ok('revert', stage.idOf('team'), '--yes');
  expect(stage.names).toEqual(['one', 'three']);
});

test("the sandbox's placeholders are neither captured nor made, but such a file of the user's is", async () => {
  const stage = new Stage();
  stage.writeAll({ '.gitignore': '.idea\n', '.bashrc': '' });
  stage.write('locked', '', 0o444);
  const session = await stage.begin();
  const placeholders = ['.zshrc', '.idea', '.mcp.json', '.claude/settings.json'];
  await session.turn('serve', () =>
    session.shell('npm run dev', () => placeholders.map((path) => stage.write(path, '', 0o444))),
  );
  await writeEach(session, 'two');
  for (const path of [...placeholders, '.bashrc', 'locked']) stage.remove(path);
  stage.ok('back', '--everything', '--include', '.', '--yes');
  expect(stage.names).toEqual(['.bashrc', '.gitignore', 'locked']);
});

test.each([
  ['VS Code', { timestamp: '2026-01-01T10:00:00Z' }, 'workspaceStorage/1a/GitHub.copilot-chat/transcripts/s.jsonl'],
  ['Cursor', { conversation_id: 's' }, '.cursor/projects/shop/agent-transcripts/s/s.jsonl'],
])("the agent of %s is not taken for Claude Code when it runs that one's hooks", async (_, fields, transcript) => {
  const stage = new Stage();
  stage.save();
  const payload = { hook_event_name: 'UserPromptSubmit', session_id: 's', cwd: stage.project, prompt: 'hi', ...fields };
  await stage.fire({ ...payload, transcript_path: join(stage.home, transcript) });
  expect(stage.checkpoints('prompt')).toEqual([]);
  await stage.fire({ ...payload, transcript_path: join(stage.home, '.claude/projects/shop/s.jsonl') });
  expect(stage.checkpoints('prompt')).toHaveLength(1);
});
