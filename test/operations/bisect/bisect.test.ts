import fs from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { listFolder } from '../../../src/base/files.ts';
import { processInfo } from '../../../src/base/processes.ts';
import { Sandbox, until } from '../../support/sandbox.ts';

/** Each turn's steps write these words to `state`, with a number that makes each state distinct. */
async function history(turns: string[], files: Record<string, string> = {}) {
  const sandbox = new Sandbox();
  sandbox.writeAll({ state: 'good 0\n', ...files });
  const session = await sandbox.session();
  let serial = 0;
  for (const [index, words] of turns.entries()) {
    await session.turn(`Turn ${index + 1}`, async () => {
      for (const word of words.split(' ')) await session.write('state', `${word} ${++serial}\n`);
    });
  }
  const log = join(sandbox.folder, 'runs');
  const check = `cat state >>${log}; read word rest <state; echo "it is $word"; [ $word != skip ] || exit 125; [ $word = good ]`;
  return {
    sandbox,
    session,
    check,
    stepId: (number: number) => sandbox.checkpoints('pre-tool')[number - 1]?.id,
    runs: () => sandbox.read(log)?.trim().split('\n') ?? [],
    failure: (...args: string[]) => JSON.parse(sandbox.run('bisect', '--json', ...args).stdout).error,
    copies: () => listFolder(sandbox.env.TMPDIR as string),
  };
}

const times = (amount: number, words: string): string[] => Array(amount).fill(words);

test('it finds the step from which the command stays broken, and its commands take that back', async () => {
  const turns = [...times(9, 'bad good'), 'bad good bad bad', ...times(6, 'bad')];
  const { sandbox, check, stepId, runs, copies } = await history(turns);
  const before = sandbox.state();
  const found = sandbox.json('bisect', '--', check);
  const turn = sandbox.checkpoints('prompt')[9]?.id;
  expect(found).toMatchObject({ step: stepId(21), turn, prompt: 'Turn 10', paths: ['state'], output: 'it is bad\n' });
  // Only the last two runs repeat a state.
  expect([runs().length, new Set(runs()).size]).toEqual([found.runs, found.runs - 2]);
  expect(found.runs).toBeLessThanOrEqual(12);
  expect([sandbox.state(), copies()]).toEqual([before, []]);

  const said = sandbox.ok('bisect', '--good', sandbox.checkpoints()[0]?.id as string, '--', 'sh', '-c', check);
  expect(said).toMatch(
    /It fails after Write state\nprompt +Turn 10[\s\S]*-good 20\n\+bad 21[\s\S]*\| it is bad[\s\S]*rewind-tui revert/,
  );
  sandbox.ok(...(/rewind-tui (restore \w+)/.exec(said)?.[1]?.split(' ') ?? []), '--code', '--yes');
  expect(sandbox.read('state')).toBe('good 20\n');
});

test('a long turn is halved, unless what that finds is another failure', async () => {
  const plain = await history([[...times(5, 'good'), ...times(27, 'bad')].join(' ')]);
  expect(plain.sandbox.json('bisect', '--', plain.check).step).toBe(plain.stepId(6));
  expect(plain.runs().length).toBeLessThanOrEqual(9);
  const mended = await history([['good', ...times(9, 'unfinished'), 'good bad bad'].join(' ')]);
  expect(mended.sandbox.json('bisect', '--', mended.check).step).toBe(mended.stepId(12));
});

test("work that was rewound is no suspect, and the user's own edit can be", async () => {
  const { sandbox, session, check } = await history(['good', 'bad']);
  sandbox.ok('back', '--code', '--yes');
  await session.turn('Other', () => session.write('other', ''));
  sandbox.write('state', 'bad by hand\n');
  const said = sandbox.ok('bisect', '--', check);
  expect(said).toContain('It fails after your own edits');
  sandbox.ok(...(/rewind-tui (revert \w+)/.exec(said)?.[1]?.split(' ') ?? []), '--yes');
  expect(sandbox.files()).toEqual({ state: 'good 1\n', other: '' });
});

test('it looks between old states in which the test did not pass yet', async () => {
  const { sandbox, check, stepId } = await history([...times(3, 'bad'), 'good', ...times(7, 'bad')], {
    state: 'bad 0\n',
  });
  expect(sandbox.json('bisect', '--', check).step).toBe(stepId(5));
});

describe('it says so when', () => {
  test('the command passes now, never passed, or does not pass at --good', async () => {
    const { sandbox, check, failure } = await history(['bad', 'bad']);
    expect(failure('--', 'true')).toMatchObject({ code: 'passes' });
    expect(sandbox.refusal('bisect', '--', 'no-such-program', 'x')).toMatch(
      /not found[\s\S]*never passed, in all 3 states/,
    );
    expect(failure('--good', sandbox.checkpoints('stop')[0]?.id as string, '--', check).message).toContain(
      'good checkpoint',
    );
    expect(failure('--good', 'HEAD', '--', check).code).toBe('invalid');
    expect([sandbox.run('bisect').status, sandbox.run('bisect', 'true').status]).toEqual([2, 2]);
  });

  test('it gives two answers for one state', async () => {
    const { sandbox, failure } = await history(times(4, 'good'));
    const flip = join(sandbox.folder, 'flip');
    expect(failure('--', `rm ${flip} || ! touch ${flip}`).code).toBe('inconsistent');
  });

  test('skipped states leave several suspects', async () => {
    const around = await history(['good', 'skip', 'good', 'bad', 'skip', 'bad']);
    expect(around.sandbox.json('bisect', '--', around.check).step).toBe(around.stepId(4));
    const { check, failure, stepId } = await history(['good', 'skip', 'bad']);
    const { code, message } = failure('--', check);
    expect([code, message.match(/(?<=\n {2})\w{7}/g)]).toEqual([
      'ambiguous',
      [2, 3].map((step) => stepId(step)?.slice(-7)),
    ]);
  });

  test('a lockfile differs from the installed one', async () => {
    const files = { '.gitignore': 'node_modules\n', 'node_modules/a/index.js': '', 'yarn.lock': 'one' };
    const { sandbox, session, check } = await history(['good', 'bad'], files);
    await session.turn('Upgrade', () => session.write('yarn.lock', 'two'));
    expect(sandbox.run('bisect', '--', check).stderr).toContain('yarn.lock differed');
  });
});

test('the copy has the private files and the dependencies, whose links and scripts lead to it and not the project', async () => {
  const sandbox = new Sandbox();
  sandbox.writeAll({
    '.gitignore': 'node_modules\n.env\n',
    '.env': 'KEY=1\n',
    'packages/sum/index.js': 'module.exports = 3;',
    'packages/app/test.js': `require('fs').readFileSync('../../.env');
      require('fs').writeFileSync('../../node_modules/uses/index.js', '// overwritten\\n', { flag: 'a' });
      process.exitCode = [require('near'), require('far'), require('uses')].includes(3) ? 0 : 1;`,
    'node_modules/uses/index.js': "module.exports = require('near');\n",
  });
  sandbox.write('node_modules/.bin/runner', `#!/bin/sh\nexec node ${sandbox.project}/packages/app/test.js\n`, 0o755);
  fs.symlinkSync('../packages/sum', sandbox.path('node_modules/near'));
  fs.symlinkSync(sandbox.path('packages/sum'), sandbox.path('node_modules/far'));
  const session = await sandbox.session();
  await session.turn('Break it', () => session.write('packages/sum/index.js', 'module.exports = 4;'));
  await session.turn('Go on', () => session.write('other', ''));
  const before = sandbox.state();
  const env = { PATH: `${sandbox.path('node_modules/.bin')}:${sandbox.env.PATH}` };
  const { stdout, stderr } = sandbox.exec('rewind-tui', ['bisect', '--json', '--', 'runner'], {
    cwd: sandbox.path('packages/app'),
    env,
  });
  expect(JSON.parse(stdout), stderr).toMatchObject({ prompt: 'Break it', paths: ['packages/sum/index.js'] });
  expect(sandbox.state()).toEqual(before);
});

test('moving writes only what differs, and takes back what the command has done', async () => {
  const { sandbox, check, stepId } = await history(['good', 'good', 'bad', 'bad'], { same: '', spoilt: 'clean' });
  const stamps = join(sandbox.folder, 'stamps');
  const stamp = `node -p 'fs.statSync("same").ctimeMs' >>${stamps}`;
  const command = `pwd | grep -q '/[.]' && exit 125; [ -e out ] && exit 125; grep -q clean spoilt || exit 125; mkdir out; echo x | tee out/x >spoilt; ${stamp}; ${check}`;
  expect(sandbox.json('bisect', '--', command).step).toBe(stepId(3));
  expect(new Set(sandbox.read(stamps)?.trim().split('\n')).size).toBe(1);
});

test('a run that hangs has failed, and what it started is ended', async () => {
  const { sandbox, check, stepId } = await history(['good', 'bad']);
  const pids = join(sandbox.folder, 'pids');
  const { stdout, stderr } = sandbox.run(
    'bisect',
    '--json',
    '--timeout',
    '1.5',
    '--',
    `sleep 99 & echo $! >>${pids}; ${check} || wait`,
  );
  expect([JSON.parse(stdout).step, stderr]).toEqual([stepId(2), expect.stringContaining('timed out')]);
  for (const pid of sandbox.read(pids)?.trim().split('\n') ?? ['none'])
    await until(() => processInfo(Number(pid)) === null);
});

test('Ctrl-c ends the command and removes the copy; after a kill, the next run does', async () => {
  const { sandbox, copies } = await history(['bad']);
  const start = async (name: string, seconds: number) => {
    const file = join(sandbox.folder, name);
    const run = sandbox.start('rewind-tui', ['bisect', '--', `echo $$ >${file}; exec sleep ${seconds}`]);
    return { ...run, command: Number(await until(() => sandbox.read(file))) };
  };
  const killed = await start('first', 2);
  killed.child.kill('SIGKILL');
  await killed.done;
  expect(copies()).toHaveLength(1);
  const { child, done, command } = await start('second', 99);
  child.kill('SIGINT');
  expect([(await done).status, processInfo(command), copies()]).toEqual([130, null, []]);
});

test.each(['.env', '../shared.env'])(
  "every state runs with today's %s, which names the copy and not the project",
  async (file) => {
    const { sandbox, check, stepId } = await history(['good good', 'bad'], { '.gitignore': '.env\n', '.env': 'old\n' });
    const log = join(sandbox.folder, 'settings');
    sandbox.remove('.env');
    sandbox.write(file, `${sandbox.path('marker')}\n`);
    if (file !== '.env') fs.symlinkSync(file, sandbox.path('.env'));
    const found = sandbox.json('bisect', '--', `cat .env >>${log}; touch "$(cat .env)"; ${check}`);
    expect(found.step).toBe(stepId(3));
    expect([sandbox.read(log)?.includes('old\n'), sandbox.read('marker')]).toEqual([false, null]);
  },
);

test('a folder that the command makes read-only breaks neither this run nor the next', async () => {
  const { sandbox, check, stepId, copies } = await history(['good good', 'bad']);
  sandbox.dropPrivileges();
  const command = `mkdir -p out/deep && touch out/deep/a && chmod -R a-w out || exit 125; ${check}`;
  for (const _twice of [1, 2]) expect(sandbox.json('bisect', '--', command).step).toBe(stepId(3));
  expect(copies()).toEqual([]);
});
