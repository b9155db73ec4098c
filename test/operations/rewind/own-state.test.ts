// What an agent keeps for itself beside its transcript goes with its conversation.
import { randomUUID } from 'node:crypto';
import fs from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { withDraft } from '../../../src/adapters/agents/draft.ts';
import type { ScriptedSession } from '../../../src/apps/demo/scripted-session.ts';
import { Stage, writeEach } from '../../support/stage.ts';

/** Writes a file outside the project, and puts what it held in the call's result, as Claude Code does. */
async function overwrite(stage: Stage, session: ScriptedSession, file: string, content: string): Promise<void> {
  const originalFile = stage.read(file);
  await session.call('Write', { file_path: file, content }, () => stage.write(file, content));
  const lines = fs.readFileSync(session.transcript, 'utf8').trimEnd().split('\n');
  const toolUseResult = { type: originalFile === null ? 'create' : 'update', filePath: file, content, originalFile };
  const result = JSON.stringify({ ...JSON.parse(lines.pop() as string), toolUseResult });
  fs.writeFileSync(session.transcript, `${[...lines, result].join('\n')}\n`);
}

const NOTES = Array.from({ length: 12 }, (_, line) => `- note ${line}\n`).join('');

async function withMemory() {
  const stage = new Stage();
  const session = await stage.begin();
  const [plan, memory] = [join(stage.home, '.claude/plans/otter.md'), join(session.transcript, '../memory/MEMORY.md')];
  stage.write(memory, NOTES);
  await session.turn('plan', () => overwrite(stage, session, plan, '# A cache\n'));
  await session.turn('again', async () => {
    await overwrite(stage, session, plan, '# A rewrite\n');
    await overwrite(stage, session, memory, `- wrong\n${NOTES}`);
  });
  return { stage, session, plan, memory };
}

test.each([[[]], [['--in-place']]])(
  "back %j undoes the plan and the memory, but not another session's note",
  async (flags) => {
    const { stage, plan, memory } = await withMemory();
    fs.appendFileSync(memory, '- theirs\n');
    expect(stage.ok('back', '--yes', ...flags)).not.toContain('outside the project');
    expect([stage.read(plan), stage.read(memory)]).toEqual(['# A cache\n', `${NOTES}- theirs\n`]);
    stage.ok('undo', '--yes');
    expect([stage.read(plan), stage.read(memory)]).toEqual(['# A rewrite\n', `- wrong\n${NOTES}- theirs\n`]);
    stage.ok('back', '2', '--yes');
    expect(stage.read(plan)).toBeNull();
  },
);

test.each([
  ['2', '# A rewrite\n', `- wrong\n${NOTES}`],
  ['3', '# A cache\n', NOTES],
])('back %s past a /clear takes back the memory of the rewound turns alone', async (turns, planThen, memoryThen) => {
  const { stage, session, plan, memory } = await withMemory();
  await session.turn('last before');
  await session.hook('SessionEnd', { reason: 'clear' });
  const next = stage.unstarted();
  await next.hook('SessionStart', { source: 'clear' });
  const later = join(memory, '../later.md');
  await next.turn('after', () => overwrite(stage, next, later, 'later\n'));
  const state = () => [plan, memory, later].map((file) => stage.read(file));
  const before = state();
  expect(stage.ok('back', turns, '--yes')).not.toContain('had other changes');
  expect(state()).toEqual([planThen, memoryThen, null]);
  stage.ok('undo', '--yes');
  expect(state()).toEqual(before);
  stage.ok('redo', '--yes');
  expect(state()).toEqual([planThen, memoryThen, null]);
});

test('a plan that the user has rewritten stays, and is named', async () => {
  const { stage, plan } = await withMemory();
  stage.write(plan, '# Mine\n');
  expect(stage.ok('back', '--yes')).toMatch(/otter\.md had other changes too, and stayed/);
  expect(stage.read(plan)).toBe('# Mine\n');
});

test('neither a rewind of the code alone nor a fork for a worktree touches them', async () => {
  const { stage, plan } = await withMemory();
  stage.ok('back', '--code', '--yes');
  stage.ok('worktree', 'add', 'side', '--from', stage.idOf('again'), '--yes');
  expect(stage.read(plan)).toBe('# A rewrite\n');
});

test('a fork has the subagents of its own turns, without what they were told later', async () => {
  const stage = new Stage();
  const session = await stage.begin();
  const folderOf = (id: string) => join(session.transcript, '..', id, 'subagents');
  const said = (content: string, timestamp: string) =>
    `${JSON.stringify({ type: 'user', uuid: randomUUID(), isSidechain: true, timestamp, message: { content } })}\n`;
  const first = said('Look around', '2020-01-01T00:00:00Z');
  for (const name of ['early', 'late']) {
    await session.turn(name, () => session.call('Agent', { prompt: name }, () => {}));
    const [, toolUseId] =
      [...fs.readFileSync(session.transcript, 'utf8').matchAll(/"tool_use_id":"(.*?)"/g)].at(-1) ?? [];
    stage.write(join(folderOf(session.id), `agent-${name}.meta.json`), JSON.stringify({ toolUseId }));
    stage.write(join(folderOf(session.id), `agent-${name}.jsonl`), first + said('And then?', '2022-01-01T00:00:00Z'));
  }
  const dated = fs
    .readFileSync(session.transcript, 'utf8')
    .replaceAll('{"parentUuid"', '{"timestamp":"2021-01-01T00:00:00Z","parentUuid"');
  fs.writeFileSync(session.transcript, dated);
  const folder = folderOf(stage.json('back', '--yes').conversation.session);
  expect(fs.readdirSync(folder).sort()).toEqual(['agent-early.jsonl', 'agent-early.meta.json']);
  expect(stage.read(join(folder, 'agent-early.jsonl'))).toBe(first);
});

test("Gemini CLI's plan is in the fork's folder, as it was at the cut", async () => {
  const stage = new Stage();
  const id = randomUUID();
  const base = join(stage.home, '.gemini/tmp/project');
  const transcript_path = join(base, `chats/session-2026-01-01T10-00-${id.slice(0, 8)}.jsonl`);
  const add = (record: object) =>
    stage.write(transcript_path, `${stage.read(transcript_path) ?? ''}${JSON.stringify(record)}\n`);
  const fire = (hook_event_name: string, fields = {}) =>
    stage.fire({ hook_event_name, session_id: id, transcript_path, cwd: stage.project, ...fields }, 'gemini');
  add({ sessionId: id, projectHash: 'p', startTime: '2026-01-01T10:00:00Z', kind: 'main' });
  const file_path = join(base, id, 'plans/plan.md');
  for (const [prompt, content] of [
    ['plan', '# A cache\n'],
    ['again', '# A rewrite\n'],
  ]) {
    await fire('BeforeAgent', { prompt });
    add({ id: `u-${prompt}`, type: 'user', content: [{ text: prompt }] });
    add({
      id: `g-${prompt}`,
      type: 'gemini',
      content: 'Done.',
      toolCalls: [{ id: prompt, name: 'write_file', args: { file_path, content } }],
    });
    stage.write(file_path, content);
    await fire('AfterAgent');
  }
  const { session } = stage.json('back', '--yes').conversation;
  expect([stage.read(join(base, session, 'plans/plan.md')), stage.read(file_path)]).toEqual([
    '# A cache\n',
    '# A rewrite\n',
  ]);
});

test('undo gives back the mode from before the rewind, also a looser one', async () => {
  const stage = new Stage();
  const session = await stage.begin();
  for (const mode of ['default', 'plan', 'acceptEdits']) {
    stage.fields = { permission_mode: mode };
    await writeEach(session, mode);
  }
  expect(stage.json('back', '2', '--yes').conversation.resumeCommand).toContain('--permission-mode plan');
  expect(stage.json('undo', '--yes').conversation.resumeCommand).toContain('--permission-mode acceptEdits');
});

test.each([
  ['nothing', '', undefined, 'two'],
  ['their own words', 'a thought', undefined, 'two\n\na thought'],
  ['the prompt of the last rewind', 'the  third\tone', 'the third one', 'two'],
  ['that, and their own words', 'three\n\na thought', 'three', 'two\n\na thought'],
  ['that, but changed', 'threefold', 'three', 'two\n\nthreefold'],
])('with %s in the input box, only what the user typed stays beside the prompt', (_, draft, earlier, wanted) => {
  expect(withDraft('two', draft, earlier)).toBe(wanted);
});
