// What a conversation is, and the commands that are about one.
import fs from 'node:fs';
import { expect, test } from 'vitest';
import { quit, Stage, writeEach } from '../../support/stage.ts';

test('/clear goes on with the conversation, and `back` counts across it', async () => {
  const stage = new Stage();
  const first = await stage.begin();
  await writeEach(first, 'a', 'b');
  await first.hook('SessionEnd', { reason: 'clear' });
  const second = stage.unstarted();
  await second.hook('SessionStart', { source: 'clear' });
  await writeEach(second, 'c');
  expect(stage.json('sessions')).toMatchObject([{ session: second.id, firstPrompt: 'a', turns: 3, files: 3 }]);
  const { conversation, kept } = stage.json('back', '2', '--yes');
  expect([stage.names, kept]).toEqual([['a'], []]);
  expect(stage.read(conversation.transcript)?.match(/"content":"\w"/g)).toEqual(['"content":"a"']);
});

test('the mode goes through /clear as the hooks last gave it, whatever the session recorded earlier', async () => {
  const stage = new Stage();
  const first = await stage.begin();
  const record = (line: object) => fs.appendFileSync(first.transcript, `${JSON.stringify(line)}\n`);
  stage.fields = { permission_mode: 'plan' };
  await first.prompt('Plan it');
  record({ type: 'permission-mode', permissionMode: 'plan' });
  stage.fields = { permission_mode: 'acceptEdits' };
  await first.write('a', 'a');
  await first.reply('Done.');
  stage.fields = {};
  record({ type: 'cost-state' });
  await first.hook('SessionEnd', { reason: 'clear' });
  await stage.unstarted().hook('SessionStart', { source: 'clear' });
  expect(stage.checkpoints('session-start').at(-1)?.settings?.mode).toBe('acceptEdits');
});

test('undo, redo and resume are for one conversation', async () => {
  const stage = new Stage();
  const [one, other] = [await stage.begin(), await stage.begin()];
  for (const session of [one, other]) await session.turn('hello');
  await writeEach(one, 'a');
  await writeEach(other, 'b');
  const forks = [one, other].map(({ id }) => stage.json('back', '--session', id, '--only-agent', '--yes').conversation);
  const resumed = () => [one, other].map(({ id }) => stage.json('resume', id.slice(0, 8)));
  expect(resumed()).toMatchObject([
    { prompt: 'a', command: expect.arrayContaining([forks[0].session]) },
    { prompt: 'b', command: expect.arrayContaining([forks[1].session]) },
  ]);

  stage.ok('undo', '--session', one.id, '--yes');
  expect(stage.names).toEqual(['a']);
  expect(resumed()[0]).toMatchObject({ prompt: null, command: expect.arrayContaining([one.id]) });
  expect(stage.refusal('undo', '--session', one.id, '--yes')).toContain('but another has');
  stage.ok('undo', '--yes');
  stage.ok('redo', '--session', one.id, '--yes');
  expect(stage.names).toEqual(['b']);
});

test('`sessions` lists each conversation, the latest first', async () => {
  const stage = new Stage();
  const first = await stage.begin();
  await writeEach(first, 'a', 'b');
  await quit(first);
  const second = await stage.begin();
  await second.turn('What is \x1b[31mthis?');
  const [, latest, earlier] = stage.ok('sessions').split('\n');
  expect(latest).toMatch(new RegExp(`^${second.id.slice(-4)} +${second.id.slice(0, 8)} +claude .* 1 +0 +What is `));
  expect(latest).not.toContain('\x1b');
  expect(earlier).toMatch(new RegExp(`^${first.id.slice(-4)} +${first.id.slice(0, 8)} +claude .* 2 +2 +a$`));
  expect(stage.refusal('resume', 'nosuch')).toContain('nosuch');
});

test('the agent comes back in the folder and with the model of that prompt, and in the stricter mode', async () => {
  const stage = new Stage();
  stage.write('sub/file', '');
  const session = await stage.begin();
  await session.turn('hello');
  const turnIn = (name: string, permission_mode: string, model: string) => {
    stage.fields = { permission_mode, model };
    return writeEach(session, name);
  };
  await turnIn('a', 'plan', 'opus');
  await turnIn('b', 'bypassPermissions', 'haiku');
  await turnIn('c', 'acceptEdits', 'sonnet');
  const comesBackWith = () => {
    stage.ok('back', '--yes');
    return stage.json('resume').command.join(' ');
  };
  expect(comesBackWith()).toMatch(/--permission-mode acceptEdits.*--model sonnet/);
  expect(comesBackWith()).toMatch(/--permission-mode acceptEdits.*--model haiku/);
  expect(comesBackWith()).toMatch(/--permission-mode plan.*--model opus/);
});

test('the notice to resume goes away once the agent has been resumed', async () => {
  const stage = new Stage();
  await writeEach(await stage.begin(), 'a', 'b');
  const { conversation } = stage.json('back', '--yes');
  expect(stage.ok('status')).toContain('rewind-tui resume');
  await stage.begin(conversation.session);
  expect(stage.ok('status')).not.toContain('rewind-tui resume');
});

test('--session takes the mark that the browser shows, and does not guess when it also starts another id', async () => {
  const stage = new Stage();
  await writeEach(await stage.begin('aaaa-3f'), 'one');
  await writeEach(await stage.begin('bbbb-7c'), 'two');
  await writeEach(await stage.begin('7ccc-00'), 'three');
  expect(stage.ok('log', '--session', '3f').match(/\b(one|two|three)\b/g)).toEqual(['one']);
  expect(stage.refusal('log', '--session', '7c')).toContain('fits several sessions: 7ccc-00, bbbb-7c');
});
