import fs from 'node:fs';
import { expect, test } from 'vitest';
import { Project } from '../../../src/operations/index.ts';
import { effort, PATIENCE, seededRandom } from '../../support/effort.ts';
import { connect } from '../../support/mcp.ts';
import { Sandbox } from '../../support/sandbox.ts';

const text = (...lines: string[]) => lines.map((line) => `${line}\n`).join('');
const FILLER = ['first filler', 'second filler', 'third filler', 'fourth filler'];

async function project(files: Record<string, string> = { file: text('old') }) {
  const sandbox = new Sandbox();
  sandbox.writeAll(files);
  const session = await sandbox.session();
  return {
    sandbox,
    session,
    write: (prompt: string, ...lines: string[]) => session.turn(prompt, () => session.write('file', text(...lines))),
    turnId: (prompt: string) => sandbox.checkpoints('prompt').find((one) => one.prompt === prompt)?.id as string,
    /** By each line's text: its prompt, or else who wrote it. */
    writers: (path = 'file', ...args: string[]) =>
      Object.fromEntries(sandbox.json('blame', path, ...args).map(({ text, prompt, by }) => [text, prompt ?? by])),
  };
}

test('each line has its turn, step and prompt, or the user, or git, or is unrecorded', async () => {
  const { sandbox, write, writers, turnId } = await project();
  sandbox.commit();
  sandbox.git('switch', '-qc', 'other');
  sandbox.write('file', text('old', 'merged'));
  sandbox.commit();
  sandbox.save();
  await write('Add one', 'old', 'merged', 'one');
  sandbox.write('file', text('old', 'merged', 'one', 'mine'));
  await write('Add two', 'two', 'old', 'merged', 'one', 'mine');
  fs.appendFileSync(sandbox.path('file'), 'not saved yet');
  const count = sandbox.checkpoints().length;
  expect(writers()).toEqual({
    two: 'Add two',
    old: 'unrecorded',
    merged: 'git',
    one: 'Add one',
    mine: 'user',
    'not saved yet': 'user',
  });
  expect(sandbox.checkpoints()).toHaveLength(count);
  const [step, end] = [sandbox.checkpoints('pre-tool')[0], sandbox.checkpoints('post-tool')[0]];
  expect(sandbox.json('blame', 'file', '-L', '4,+1')).toEqual([
    {
      line: 4,
      text: 'one',
      by: 'agent',
      agent: 'claude',
      turn: turnId('Add one'),
      step: step?.id,
      prompt: 'Add one',
      time: end?.time,
    },
  ]);
  expect(Object.keys(writers('file', '--at', turnId('Add two')))).toEqual(['old', 'merged', 'one', 'mine']);
  expect(sandbox.ok('blame', 'file', '-L', '2,4')).toMatch(
    /^-{7} +\(before recording\) 2\) old\n.*\(git\) +3\) merged\n\w{7} +now Add one +4\) one\n$/,
  );
});

test('it passes through rewinds, undos, reverts, merges and picks to the first author', async () => {
  const { sandbox, write, writers, turnId } = await project({ file: text(...FILLER) });
  const own = () => Object.entries(writers()).filter(([, by]) => by !== 'unrecorded');
  await write('Add a', 'a', ...FILLER);
  await write('Drop a', ...FILLER);
  await write('Add a again', 'a', ...FILLER);
  await write('Drop it again', ...FILLER);
  sandbox.ok('restore', turnId('Drop a'), '--code', '--yes');
  expect(own()).toEqual([['a', 'Add a']]);
  sandbox.ok('undo', '--yes');
  await write('Add z', ...FILLER, 'z');
  sandbox.ok('revert', turnId('Drop it again'), '--yes');
  expect(own()).toEqual([
    ['a', 'Add a again'],
    ['z', 'Add z'],
  ]);

  const middle = (line: string) => [...FILLER.slice(0, 2), line, ...FILLER.slice(2)];
  sandbox.ok('branch', 'create', 'side', '--yes');
  await write('On the side', 'a', ...middle('m'), 'z');
  sandbox.ok('branch', 'switch', 'main', '--yes');
  await write('On main', 'a', ...FILLER, 'y');
  const all = [
    ['a', 'Add a again'],
    ['m', 'On the side'],
    ['y', 'On main'],
  ];
  sandbox.ok('branch', 'pick', turnId('On the side'), '--yes');
  expect(own()).toEqual(all);
  sandbox.ok('undo', '--yes');
  sandbox.ok('branch', 'merge', 'side', '--yes');
  expect(own()).toEqual(all);
  expect(Object.values(writers()).filter((by) => by === 'unrecorded')).toHaveLength(4);
});

test('it follows a rename in one step, in two, and one that no checkpoint has yet', async () => {
  const { sandbox, session, write, writers } = await project({});
  await write('Write it', ...FILLER);
  await session.turn('Move it', () =>
    session.shell('mv', () => fs.renameSync(sandbox.path('file'), sandbox.path('second'))),
  );
  await session.turn('Move it again', async () => {
    await session.write('lib/third', text(...FILLER, 'new'));
    await session.shell('rm second', () => sandbox.remove('second'));
  });
  fs.renameSync(sandbox.path('lib/third'), sandbox.path('fourth'));
  expect(Object.values(writers('fourth'))).toEqual([...FILLER.map(() => 'Write it'), 'Move it again']);
});

test('-w looks past white space, and a file beyond the paths that a large step lists has its author', async () => {
  const { sandbox, session, writers } = await project({});
  const fill = (content: string) => () => {
    for (let index = 100; index < 400; index++) sandbox.write(`many/${index}`, content);
  };
  await session.turn('Generate', () => session.shell('generate', fill('a = 1\nb\n')));
  for (const prompt of ['Talk', 'Talk more']) await session.turn(prompt);
  await session.turn('Format', () => session.shell('format', fill('  a=1\r\nb\n')));
  await session.turn('Talk again');
  expect(writers('many/399')).toEqual({ '  a=1': 'Format', b: 'Generate' });
  expect(writers('many/399', '-w')).toEqual({ '  a=1': 'Generate', b: 'Generate' });
});

test('what cannot be blamed is refused with the reason', async () => {
  const { sandbox } = await project({
    'src/file': 'one\n',
    image: 'a\0b',
    '.gitignore': 'out.log\n',
    'out.log': 'x',
    empty: '',
  });
  expect(sandbox.refusal('blame', 'src')).toContain('src is a folder');
  expect(sandbox.refusal('blame', 'nothing')).toContain('There is no nothing now');
  expect(sandbox.refusal('blame', 'image')).toContain('binary');
  expect(sandbox.refusal('blame', 'out.log')).toContain('has not been captured (ignored)');
  expect(sandbox.refusal('blame', 'src/file', '-L', '2,3')).toContain('has only 1 line');
  expect([sandbox.run('blame', 'src/file', '-L', '3,2').status, sandbox.run('blame').status]).toEqual([2, 2]);
  expect(sandbox.json('blame', 'empty')).toEqual([]);
});

test('an agent can ask through MCP, but not about an ignored file', async () => {
  const { sandbox, session, write } = await project({ file: text('old'), '.gitignore': '.env\n' });
  await session.turn('Keep the key', () => session.write('.env', 'KEY=planted-1234567\n'));
  await write('Retry with KEY=planted-1234567, since the API drops calls', 'old', 'retry(3)');
  const { call } = await connect(sandbox);
  const answer = await call('blame', { path: 'file', from: 2 });
  expect(answer).toMatch(/^# \w{7} .* Retry with .*since the API drops calls\n2: retry\(3\)$/);
  expect(answer).not.toContain('planted');
  expect(await call('blame', { path: '.env' })).toMatch(/^ERROR .env is a private file/);
});

test('on random edits it agrees with git blame', { timeout: PATIENCE }, async () => {
  const { sandbox, write } = await project({});
  const random = seededRandom();
  const below = (limit: number) => Math.floor(random() * limit);
  const lines: string[] = [];
  for (let turn = 0; turn < effort(25, 300); turn++) {
    for (let edit = below(3); edit >= 0; edit--) {
      const added = Array.from({ length: below(6) }, () => ['', '}', `  call(${below(30)});`][below(3)] as string);
      lines.splice(below(lines.length + 1), below(3), ...added);
    }
    await write(`Turn ${turn}`, ...lines);
    sandbox.commit(`Turn ${turn}`);
  }
  const theirs = sandbox.git('blame', '--line-porcelain', 'file').match(/(?<=^summary ).*/gm);
  const { lines: ours } = (await Project.open(sandbox.host).inspector()).blame({ path: 'file' });
  expect(ours.map(({ prompt }) => prompt)).toEqual(theirs);
});

test("a line of your own is not shown with the id of the agent's next turn", async () => {
  const sandbox = new Sandbox();
  const session = await sandbox.session();
  await session.turn('Write it', () => session.write('a', 'theirs\n'));
  sandbox.write('a', 'theirs\nmine\n');
  await session.turn('Something else', () => session.write('b', 'b\n'));
  expect(sandbox.ok('blame', 'a')).toMatch(/^\w{7} .*Write it +1\) theirs\n-{7} .*\(you\) +2\) mine\n$/);
});
