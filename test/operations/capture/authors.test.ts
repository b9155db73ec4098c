// Whose change it is, where a step's hooks alone would mislead.
import fs from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { until } from '../../support/sandbox.ts';
import { Stage } from '../../support/stage.ts';

const COMMAND = { tool_name: 'Bash', tool_input: { command: 'make' } };
const takeBackOwn = (stage: Stage, nth = '1') => stage.json('back', nth, '--only-agent', '--code', '--yes');

test('an edit made while a dialog is open stays, when the command is refused', async () => {
  const stage = new Stage();
  const session = await stage.begin();
  await session.prompt('try');
  await session.write('own', 'own');
  await session.hook('PreToolUse', { ...COMMAND, tool_use_id: 'call' });
  await session.hook('PermissionRequest', COMMAND);
  stage.write('mine', 'mine');
  await session.hook('Interrupt');
  expect(takeBackOwn(stage).kept).toMatchObject([{ path: 'mine' }]);
  expect(stage.names).toEqual(['mine']);
});

test('so does a deletion, although the refusal reaches the transcript only after its hook has begun', async () => {
  const stage = new Stage();
  stage.write('mine', 'mine');
  const session = await stage.begin();
  await session.prompt('try');
  await session.hook('PreToolUse', { ...COMMAND, tool_use_id: 'call' });
  await session.hook('PermissionRequest', COMMAND);
  stage.remove('mine');
  const message = { role: 'user', content: [{ type: 'tool_result', tool_use_id: 'call', content: 'No' }] };
  const refusal = JSON.stringify({ type: 'user', uuid: 'refusal', toolDenialBeforeRun: true, message });
  const writing = stage.start('sh', ['-c', 'sleep 0.15; echo "$0" >>"$1"', refusal, session.transcript]);
  await session.hook('Interrupt');
  await writing.done;
  expect(stage.checkpoints('stop')[0]?.authors).toMatchObject([{ by: 'user', paths: ['mine'] }]);
});

test('a command that is allowed owns only what changed once it ran', async () => {
  const stage = new Stage();
  const session = await stage.begin();
  await session.prompt('try');
  await session.hook('PreToolUse', { ...COMMAND, tool_use_id: 'call' });
  await session.hook('PermissionRequest', COMMAND);
  await sleep(50);
  stage.write('mine', 'mine');
  await sleep(1000);
  const allowed = Date.now();
  stage.write('built', 'built');
  await session.hook('PostToolUse', { ...COMMAND, tool_use_id: 'call', duration_ms: Date.now() - allowed });
  await session.reply('Done.');
  takeBackOwn(stage);
  expect(stage.names).toEqual(['mine']);
});

test('an edit made during the dialog stays, although the command names that file', async () => {
  const stage = new Stage();
  const session = await stage.begin();
  const call = { tool_name: 'Bash', tool_input: { command: 'node mine' } };
  await session.prompt('try');
  await session.hook('PreToolUse', { ...call, tool_use_id: 'call' });
  await session.hook('PermissionRequest', call);
  await sleep(50);
  stage.write('mine', 'mine');
  stage.skew = 5000;
  await session.hook('PostToolUse', { ...call, tool_use_id: 'call', duration_ms: 10 });
  await session.reply('Done.');
  takeBackOwn(stage);
  expect(stage.names).toEqual(['mine']);
});

test.runIf(process.platform === 'linux').each(['Edit', 'Bash'])(
  'with the recorder, it stays even where the %s that is allowed writes the same file',
  async (tool_name) => {
    const stage = new Stage();
    stage.write('a', 'one\n\n\n\ntwo\n');
    stage.ok('start');
    const session = await stage.session('launcher');
    const tool_input = tool_name === 'Edit' ? { file_path: stage.path('a') } : { command: 'sed -i s/one/agent/ a' };
    await session.prompt('try');
    await session.hook('PreToolUse', { tool_name, tool_input, tool_use_id: 'call' });
    await session.hook('PermissionRequest', { tool_name, tool_input });
    const mine = 'one\n\n\n\nmine\n';
    stage.write('a', mine);
    await until(() => fs.existsSync(stage.objectFile(mine)), 'the recorder to look');
    await sleep(1000);
    stage.write('a', 'agent\n\n\n\nmine\n');
    await session.hook('PostToolUse', { tool_name, tool_input, tool_use_id: 'call', duration_ms: 10 });
    await session.reply('Done.');
    stage.ok('back', '--yes');
    expect(stage.read('a')).toBe(mine);
  },
);

test.each([
  ["a formatter's rewrite goes with the edit", 'let x = 1;\n', []],
  ['a change of meaning just after it does not', 'let x = 2;\n', ['m.js']],
])('%s', async (_, rewritten, left) => {
  const stage = new Stage();
  const session = await stage.begin();
  await session.turn('add', async () => {
    await session.write('m.js', 'let   x=1');
    stage.write('m.js', rewritten);
  });
  stage.run('revert', stage.idOf('add'), '--yes');
  expect(stage.names).toEqual(left);
});

async function withBackgroundBuild() {
  const stage = new Stage();
  const session = await stage.begin();
  await session.prompt('build');
  await session.call('Bash', { command: 'make > out.txt', run_in_background: true }, () => {});
  session.say('Started.');
  await session.hook('Stop', { background_tasks: [{ command: 'make > out.txt' }] });
  return { stage, session };
}

test('a background command owns the file that it names, even in a later turn, and no other', async () => {
  const { stage, session } = await withBackgroundBuild();
  stage.writeAll({ 'out.txt': 'built', mine: 'mine' });
  await session.turn('wait');
  takeBackOwn(stage, '2');
  expect(stage.names).toEqual(['mine']);
});

test.each(['node server.js --log new.txt', 'npx vitest --watch server.js > new.txt'])(
  'your edit of a file that `%s` reads in the background stays',
  async (command) => {
    const stage = new Stage();
    stage.write('server.js', 'old\n\n\n\nold\n');
    const session = await stage.begin();
    await session.prompt('serve');
    await session.write('server.js', 'agent\n\n\n\nold\n');
    await session.call('Bash', { command, run_in_background: true }, () => {});
    session.say('Started.');
    await session.hook('Stop', { background_tasks: [{ command }] });
    stage.writeAll({ 'server.js': 'agent\n\n\n\nmine\n', 'new.txt': 'listening' });
    stage.ok('back', '--yes');
    expect(stage.files()).toEqual({ 'server.js': 'old\n\n\n\nmine\n' });
  },
);

test('what the background command of a kept turn has written stays, when a later turn goes', async () => {
  const { stage, session } = await withBackgroundBuild();
  await session.turn('next', async () => {
    stage.write('out.txt', 'built');
    await session.write('next', 'next');
  });
  expect(stage.ok('back', '--yes')).toContain('a background job of an earlier turn has done stays: out.txt');
  expect(stage.names).toEqual(['out.txt']);
  stage.ok('back', '--yes');
  expect(stage.names).toEqual([]);
});

test('files that git brings from another terminal during a command are in doubt, and stay', async () => {
  const stage = new Stage();
  stage.commit();
  stage.git('switch', '-qc', 'theirs');
  stage.write('pulled', 'pulled');
  stage.commit();
  stage.git('switch', '-q', 'main');
  const session = await stage.begin();
  await session.turn('test', () =>
    session.shell('make', () => {
      stage.git('merge', '-q', 'theirs');
      stage.write('report', 'report');
    }),
  );
  expect(stage.json('back', '--code', '--yes').kept).toMatchObject([{ path: 'pulled' }]);
  expect(stage.names).toEqual(['pulled']);
});

test("an ignored file that is deleted beside a commit is the user's change, and not git's", async () => {
  const stage = new Stage();
  stage.writeAll({ '.gitignore': '.env\n', '.env': 'A=1' });
  stage.commit();
  stage.save();
  stage.remove('.env');
  stage.write('a', 'a');
  stage.commit();
  stage.save();
  expect(stage.checkpoints().at(-1)?.authors).toContainEqual(expect.objectContaining({ by: 'user', paths: ['.env'] }));
});
