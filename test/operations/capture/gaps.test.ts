// A prompt whose hook failed, or never arrived, still counts.
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { ScriptedSession } from '../../../src/apps/demo/scripted-session.ts';
import { HOOK_LIMIT, handleHook } from '../../../src/operations/index.ts';
import { readProblems } from '../../../src/store/problems.ts';
import { Stage, writeEach } from '../../support/stage.ts';

const isPromptHook = ({ hook_event_name }: Record<string, unknown>) => hook_event_name === 'UserPromptSubmit';

/** Every hook fails meanwhile, because the project is over its limit. */
async function failing(stage: Stage, work: () => Promise<unknown>, folder = stage.project): Promise<void> {
  stage.configure({ limits: { projectFiles: 10 } });
  for (let index = 0; index < 30; index++) stage.write(join(folder, `out/${index}`), String(index));
  await work();
  stage.exec('rm', ['-r', join(folder, 'out')]);
}

test('`back` refuses to stop at a turn with no checkpoint, and names one that it passes over', async () => {
  const stage = new Stage();
  const session = await stage.begin();
  await writeEach(session, 'good');
  await failing(stage, () => writeEach(session, 'bad'));
  expect(stage.refusal('back', '--yes')).toMatch(/"bad" has no checkpoint[\s\S]*back 2/);
  expect(stage.names).toEqual(['bad', 'good']);
  expect(stage.run('back', '2', '--yes').stderr).toContain('also drops the turn "bad"');
  expect(stage.names).toEqual([]);
});

test("a turn's first step makes up for its prompt's hook", async () => {
  const stage = new Stage();
  const session = await stage.begin();
  await writeEach(session, 'a');
  await failing(stage, () => session.prompt('b'));
  await session.write('b', 'b');
  await session.reply('Done.');
  stage.ok('back', '--yes');
  expect(stage.json('resume').prompt).toBe('b');
  expect(stage.names).toEqual(['a']);
});

test('a later step does not, since the files have changed by then', async () => {
  const stage = new Stage();
  const session = await stage.begin();
  await writeEach(session, 'a');
  await failing(stage, () => session.prompt('b').then(() => session.write('early', 'b')));
  await session.write('late', 'b');
  await session.reply('Done.');
  expect(stage.refusal('back', '--yes')).toContain('"b" has no checkpoint');
});

test('a turn with no step counts even if its hook left no trace', async () => {
  const stage = new Stage();
  const session = await stage.begin();
  await writeEach(session, 'a');
  stage.loses = isPromptHook;
  await session.turn('Why?');
  await session.hook('Stop');
  expect(stage.refusal('back', '--yes')).toContain('"Why?" has no checkpoint');
  expect(stage.json('back', '2', '--yes').deleted).toEqual(['a']);
});

test('it counts in a conversation that has worked in two projects', async () => {
  const stage = new Stage();
  stage.commit();
  const tree = join(stage.home, 'feat');
  stage.git('worktree', 'add', '-q', tree, '-b', 'feat');
  stage.env.CLAUDE_PROJECT_DIR = stage.project;
  const session = await stage.begin();
  await session.turn('visit', () => session.write('../feat/a', 'a'));
  await failing(stage, () => session.turn('lost'));
  expect(stage.refusal('back', '--yes')).toContain('"lost" has no checkpoint');
  expect(stage.run('back', '2', '--yes').stderr).toContain('also drops the turn "lost"');
  expect(stage.read(join(tree, 'a'))).toBeNull();
});

test('a step of which only the end arrives is not taken for work of the turn before', async () => {
  const stage = new Stage();
  const session = await stage.begin();
  await writeEach(session, 'a');
  const earlier = stage.checkpoints('prompt').at(-1)?.id as string;
  stage.loses = ({ hook_event_name }) => hook_event_name === 'UserPromptSubmit' || hook_event_name === 'PreToolUse';
  await writeEach(session, 'b');
  stage.ok('revert', earlier, '--yes');
  expect(stage.names).toEqual(['b']);
});

test("what a turn did while its hooks failed goes back, and the user's edits around it stay", async () => {
  const stage = new Stage();
  const session = await stage.begin();
  await writeEach(session, 'good');
  stage.write('before', 'mine');
  await sleep(50);
  await failing(stage, () => writeEach(session, 'bad'));
  await sleep(50);
  stage.write('after', 'mine');
  await writeEach(session, 'last');
  stage.ok('back', '3', '--yes');
  expect(stage.names).toEqual(['after', 'before']);
});

test('so does what a turn did of which only the end arrived', async () => {
  const stage = new Stage();
  const session = await stage.begin();
  await writeEach(session, 'good');
  stage.loses = ({ hook_event_name }) => hook_event_name !== 'Stop';
  await writeEach(session, 'bad');
  stage.ok('back', '2', '--yes');
  expect(stage.names).toEqual([]);
});

test.each([
  ['recorded', 'missed', 0],
  ['missed', 'missed', 1],
  ['missed', 'recorded', 1],
])('a prompt counts once if the recorder has %s it, and then the hook has %s it', async (first, second, gaps) => {
  const stage = new Stage();
  const fire = async (payload) => {
    if (payload.prompt !== 'b') return stage.fire(payload);
    for (const [attempt, outcome] of [first, second].entries()) {
      const handle = (limit) =>
        handleHook(stage.host, {
          agent: 'claude',
          caller: 0,
          deadline: stage.host.now() + limit,
          delivery: 'one-call',
          mayBeRecorded: () => attempt > 0,
          readPayload: () => Buffer.from(JSON.stringify(payload)),
        });
      await (outcome === 'recorded' ? handle(HOOK_LIMIT) : stage.store.withLock(() => handle(100)));
    }
  };
  const session = await new ScriptedSession(stage.home, stage.project, fire).start();
  await writeEach(session, 'a', 'b', 'c');
  stage.ok('back', '3', '--code', '--yes');
  expect(stage.names).toEqual([]);
  expect(readProblems(stage.host, stage.project)).toHaveLength(gaps);
});
