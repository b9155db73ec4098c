import { randomBytes } from 'node:crypto';
import fs from 'node:fs';
import { describe, expect, test } from 'vitest';
import type { ScriptedSession } from '../../../src/apps/demo/scripted-session.ts';
import { Sandbox, until } from '../../support/sandbox.ts';
import { openScreen } from '../../support/screen.tsx';

const LINES = 'one\n\ntwo\n\nthree\n\nfour\n';

async function started() {
  const sandbox = new Sandbox();
  sandbox.write('a', LINES);
  const stage = {
    sandbox,
    session: await sandbox.session(),
    change: (word: string, to = word.toUpperCase()) =>
      stage.session.turn(`Change ${word} to ${to}`, () => stage.session.edit('a', word, to), `Made it ${to}.`),
    /** Runs an operation, and goes on in the session that it leaves. */
    async run(...args: string[]) {
      const outcome = sandbox.json(args[0] as string, '--yes', ...args.slice(1));
      if (outcome.conversation)
        stage.session = (await sandbox.session('process', outcome.conversation.session)) as ScriptedSession;
      return outcome;
    },
    words: () => sandbox.read('a')?.split(/\n+/).join(' ').trim(),
    asked: () =>
      sandbox
        .read(stage.session.transcript)
        ?.match(/(?<="content":"Change )\w+/g)
        ?.join(' '),
    current: () => sandbox.json('branch').find(({ current }: { current: boolean }) => current).name,
  };
  return stage;
}

/** `main` has changed one and three; `other` has changed one and two. It ends on `main`. */
async function twoBranches() {
  const stage = await started();
  await stage.change('one');
  await stage.run('branch', 'create', 'other');
  await stage.change('two');
  await stage.run('branch', 'switch', 'main');
  await stage.change('three');
  return stage;
}

describe('revert', () => {
  test('takes back one turn or one step, and keeps later work in the same file', async () => {
    const stage = await started();
    const { sandbox, session } = stage;
    await session.turn('Two things', () => session.edit('a', 'one', 'ONE').then(() => session.write('new/b', 'b')));
    await stage.change('three');
    expect(await stage.run('revert', sandbox.checkpoints('pre-tool')[1]?.id as string)).toMatchObject({
      deleted: ['new/b'],
      conversation: null,
    });
    expect(Object.keys(sandbox.state())).toEqual(['a']);
    await stage.run('revert', sandbox.checkpoints('prompt')[0]?.id as string);
    expect(stage.words()).toBe('one two THREE four');
    await stage.run('undo');
    expect(stage.words()).toBe('ONE two THREE four');
    await stage.change('four');
    expect(sandbox.ok('revert', 'HEAD', '--yes')).toContain('Revert "Change four');
    expect(stage.words()).toBe('ONE two THREE four');
  });

  test('a conflict is in the plan, is written with markers, and exits 1', async () => {
    const stage = await started();
    await stage.change('one');
    await stage.change('ONE', 'uno');
    const target = stage.sandbox.checkpoints('prompt')[0]?.id as string;
    expect(stage.sandbox.ok('revert', target, '--dry-run')).toMatch(/conflict +a .*same lines/);
    const { status, stdout } = stage.sandbox.run('revert', target, '--yes', '--json');
    expect([status, JSON.parse(stdout).conflicts]).toEqual([1, ['a']]);
    expect(stage.sandbox.read('a')).toMatch(/^<{7} now\nuno\n={7}\none\n>{7} revert of/);
    await stage.run('undo');
    expect(stage.words()).toBe('uno two three four');
  });

  test('follows a file that has been renamed since', async () => {
    const stage = await started();
    const { sandbox } = stage;
    await stage.change('one');
    fs.renameSync(sandbox.path('a'), sandbox.path('b'));
    await stage.run('revert', 'HEAD');
    expect(sandbox.files()).toEqual({ b: LINES });
  });

  test('a file comes back in the place of folders that are empty', async () => {
    const { sandbox, session, run } = await started();
    await session.turn('Remove', () => session.shell('rm a', () => sandbox.remove('a')));
    fs.mkdirSync(sandbox.path('a/empty'), { recursive: true });
    expect(await run('revert', 'HEAD')).toMatchObject({ written: ['a'], kept: [] });
  });

  test('where markers cannot be written, the file stays as it is', async () => {
    const { sandbox, session } = await started();
    await session.turn('Make', () => session.shell('make', () => sandbox.writeAll({ made: 'text', binary: '\0a' })));
    sandbox.writeAll({ made: 'edited by me', binary: '\0b' });
    const before = sandbox.state();
    const { status, stdout } = sandbox.run('revert', sandbox.checkpoints('prompt')[0]?.id as string, '--yes', '--json');
    expect([status, JSON.parse(stdout).conflicts, sandbox.state()]).toEqual([1, ['binary', 'made'], before]);
  });
});

test("--only-agent spares the user's changes within one file, before, between and after the agent's", async () => {
  const stage = await started();
  const mine = (word: string) => stage.sandbox.write('a', stage.sandbox.read('a')?.replace(word, `my-${word}`) ?? '');
  await stage.change('one');
  mine('two');
  await stage.change('three');
  mine('four');
  await stage.run('back', '2', '--only-agent');
  expect(stage.words()).toBe('one my-two three my-four');
  await stage.run('undo');
  expect(stage.words()).toBe('ONE my-two THREE my-four');
});

test("--only-agent follows a rename, and leaves the user's merge, also one that was undone and redone", async () => {
  const stage = await twoBranches();
  const { sandbox } = stage;
  for (const operation of [['branch', 'merge', 'other'], ['undo'], ['redo']]) await stage.run(...operation);
  fs.renameSync(sandbox.path('a'), sandbox.path('b'));
  await stage.run('back', '--only-agent');
  expect(sandbox.files()).toEqual({ b: 'ONE\n\nTWO\n\nthree\n\nfour\n' });
});

test('an undo says what it undoes, and cuts off a prompt that the old session got meanwhile', async () => {
  const stage = await started();
  const { sandbox, session } = stage;
  await stage.change('one');
  await stage.change('two');
  sandbox.ok('back', '--yes');
  await session.turn('Change three', () => session.edit('a', 'three', 'THREE'));
  expect(sandbox.ok('undo', '--dry-run')).toMatch(
    /That was: Rewound to before "Change two.*\n.*work that has been done since/,
  );
  await stage.run('undo');
  expect([stage.words(), stage.asked()]).toEqual(['ONE TWO three four', 'one two']);
});

describe('branches', () => {
  test('one that an undo leaves keeps the session that last worked on it', async () => {
    const stage = await twoBranches();
    stage.session = await stage.sandbox.session();
    await stage.change('four');
    await stage.run('undo');
    await stage.run('branch', 'switch', 'main');
    expect([stage.words(), stage.asked()]).toEqual(['ONE two THREE FOUR', 'four']);
  });

  test('switching saves the present, and brings back the files and the conversation; undo too', async () => {
    const stage = await twoBranches();
    const where = () => [stage.current(), stage.words(), stage.asked()];
    stage.sandbox.write('unsaved', 'mine');
    await stage.run('branch', 'switch', 'other');
    expect([...where(), stage.sandbox.read('unsaved')]).toEqual(['other', 'ONE TWO three four', 'one two', null]);
    expect(stage.sandbox.ok('back', '--dry-run')).toContain('Change two');
    await stage.run('undo');
    expect([...where(), stage.sandbox.read('unsaved')]).toEqual(['main', 'ONE two THREE four', 'one three', 'mine']);
    expect(stage.sandbox.ok('branch', 'switch', 'other', '--conversation', '--dry-run')).toContain(
      'Its own stay at checkpoint',
    );
    await stage.run('branch', 'switch', 'other', '--conversation');
    expect(where()).toEqual(['other', 'ONE two THREE four', 'one two']);
  });

  test('a merge is three-way, hands over a digest, takes only what is new, and can be done again after an undo', async () => {
    const stage = await twoBranches();
    const { sandbox } = stage;
    expect(sandbox.ok('diff', 'main', 'other')).toMatch(/\+TWO[\s\S]*-THREE/);
    await stage.run('branch', 'merge', 'other');
    expect([stage.words(), stage.asked(), stage.current()]).toEqual(['ONE TWO THREE four', 'one three', 'main']);
    expect(sandbox.json('resume').prompt).toBe(
      'I have merged the work of "other" into these files. It was asked: "Change two to TWO". It concluded: "Made it TWO." It changed: a.',
    );
    await stage.run('undo');
    await stage.run('branch', 'merge', 'other');
    await stage.change('TWO', 'dos');
    await stage.run('branch', 'switch', 'other');
    await stage.change('four');
    await stage.run('branch', 'switch', 'main');
    await stage.run('branch', 'merge', 'other');
    expect(stage.words()).toBe('ONE dos THREE FOUR');
  });

  test('a merge brings edited and once-ignored files along, and names what was skipped', async () => {
    const stage = await started();
    const { sandbox } = stage;
    sandbox.configure({ limits: { fileMegabytes: 0.01 } });
    sandbox.writeAll({ '.gitignore': '.env\nlib/\n', '.env': 'A=1' });
    await stage.run('branch', 'create', 'other');
    await stage.session.turn('Work', () => stage.session.edit('.env', '1', '2'));
    sandbox.writeAll({ '.gitignore': '.env\n', 'lib/new': 'code', big: 'x'.repeat(20_000) });
    await stage.run('branch', 'switch', 'main');
    for (const path of ['lib', 'big']) sandbox.remove(path);
    expect(await stage.run('branch', 'merge', 'other')).toMatchObject({
      written: ['.env', '.gitignore', 'lib/new'],
      kept: [{ path: 'big' }],
    });
  });

  test('undoing a new branch, or a switch of the conversation alone, leaves each branch its own files', async () => {
    const stage = await started();
    await stage.change('one');
    await stage.run('branch', 'create', 'other');
    await stage.change('two');
    await stage.run('undo');
    expect([stage.current(), stage.words(), stage.asked()]).toEqual(['main', 'ONE two three four', 'one']);
    await stage.change('three');
    await stage.run('branch', 'switch', 'other');
    await stage.run('branch', 'switch', 'main', '--conversation');
    for (const operation of ['undo', 'redo', 'undo']) await stage.run(operation);
    expect([stage.current(), stage.words()]).toEqual(['other', 'ONE TWO three four']);
    await stage.run('branch', 'switch', 'main');
    expect([stage.words(), stage.asked()]).toEqual(['ONE two THREE four', 'one three']);
  });

  test('a plan names the files that it would leave without their ignore rule', async () => {
    const stage = await twoBranches();
    stage.sandbox.writeAll({ '.gitignore': '.env\nout/\n', '.env': 'secret', 'out/x': 'x', 'node_modules/x': 'x' });
    expect(stage.sandbox.ok('branch', 'switch', 'other', '--dry-run')).toMatch(/No longer ignored.*: \.env, out\/\.\n/);
  });

  test.each(['other', 'main'])('a merge follows a file that %s renamed', async (renaming) => {
    const stage = await twoBranches();
    const { sandbox } = stage;
    if (renaming === 'other') await stage.run('branch', 'switch', 'other');
    sandbox.write('new/name', sandbox.read('a') as string);
    fs.rmSync(sandbox.path('a'));
    if (renaming === 'other') await stage.run('branch', 'switch', 'main');
    await stage.run('branch', 'merge', 'other');
    expect(sandbox.files()).toEqual({ 'new/name': 'ONE\n\nTWO\n\nTHREE\n\nfour\n' });
  });

  test('a file against a folder is a conflict, which the digest names until the merge is undone', async () => {
    const stage = await twoBranches();
    const { sandbox } = stage;
    sandbox.write('d/f', 'f');
    await stage.run('branch', 'switch', 'other');
    sandbox.write('d', 'a file');
    expect(sandbox.exec('rewind-tui', ['branch', 'merge', 'main', '--yes']).status).toBe(1);
    expect(sandbox.json('resume').prompt).toContain('conflicts to resolve: d/f.');
    await stage.run('undo');
    expect(sandbox.json('resume').prompt).toBeNull();
  });

  test('pick applies one turn of another branch', async () => {
    const stage = await twoBranches();
    await stage.change('four');
    await stage.run('branch', 'switch', 'other');
    await stage.run('branch', 'pick', stage.sandbox.checkpoints('prompt').at(-1)?.id as string);
    expect(stage.words()).toBe('ONE TWO three FOUR');
    expect(stage.sandbox.json('resume').prompt).toContain('"Change four to FOUR"');
  });

  test('work that a rewind left behind can be named, and a tip survives clean-up', async () => {
    const stage = await started();
    await stage.change('one');
    await stage.change('two');
    const { safety } = await stage.run('back');
    await stage.run('branch', 'create', 'kept', safety);
    expect([stage.words(), stage.asked()]).toEqual(['ONE TWO three four', 'one two']);
    await stage.run('branch', 'switch', 'main');
    stage.sandbox.configure({ retention: { checkpoints: 0, days: 0, alwaysDays: 0, safetyDays: 0 } });
    stage.sandbox.ok('gc');
    await stage.run('branch', 'merge', 'kept');
    expect(stage.words()).toBe('ONE TWO three four');
  });

  test('mistakes are named, and a deleted branch says how to get it back', async () => {
    const { sandbox } = await twoBranches();
    const refusals = [
      ['create other', 'already'],
      ['create ../x', 'cannot name'],
      ['switch main', 'already'],
      ['switch none', 'main, other'],
      ['delete main', 'current branch'],
    ];
    for (const [words = '', cause] of refusals)
      expect(sandbox.refusal('branch', ...words.split(' '), '--yes')).toContain(cause);
    expect(sandbox.run('branch', 'create').status).toBe(2);
    const { tip } = sandbox.json('branch', 'delete', 'other');
    expect(sandbox.json('branch')).toHaveLength(1);
    sandbox.ok('branch', 'create', 'again', tip, '--yes');
    expect(sandbox.read('a')).toContain('TWO');
  });

  test('in the browser: the tree, comparing, merging, reverting and a new branch', async () => {
    const stage = await twoBranches();
    const screen = await openScreen(stage.sandbox);
    expect(screen.text).toMatch(/^ project · git:main\n[\s\S]*Change two to TWO +\(other\)/);
    expect(await screen.press('b')).toMatch(/› *● main .*Change three.*\n +╰─○ other +Change two.*1 turn/);
    expect(await screen.press('mjm')).toMatch(/other → main[\s\S]*− TWO/);
    await screen.press('qM\r');
    expect(stage.words()).toBe('ONE TWO THREE four');
    await screen.press('/three\rR\r');
    expect(stage.words()).toBe('ONE TWO three four');
    await screen.press('bBthird\r\r');
    expect([stage.current(), screen.text]).toEqual(['third', expect.stringMatching(/^ project · git:main · on third/)]);
  });

  test('someone who never makes a branch meets none', async () => {
    const stage = await started();
    await stage.change('one');
    await stage.run('back');
    expect((await openScreen(stage.sandbox)).text + stage.sandbox.ok('log') + stage.sandbox.ok('status')).not.toMatch(
      /(?<!project · )main|main.*main|branch/,
    );
  });
});

describe('conversations in git', () => {
  const graph = (sandbox: Sandbox) => sandbox.ok('git', 'log', '--all', '--graph', '--topo-order', '--format=%s%d');

  test('the log reads as the history of the work, the same after it is built again', async () => {
    const stage = await twoBranches();
    const { sandbox } = stage;
    graph(sandbox);
    await stage.run('branch', 'merge', 'other');
    const before = [graph(sandbox), sandbox.ok('git', 'reflog')];
    expect(before[0]).toMatch(
      /^\* +Merged other \(HEAD -> main\)\n\|\\ +\n\| \* Change two to TWO \(other\)\n\| \* Started the branch other\n\* \| Change three[\s\S]*\|\/ +\n\* Change one to ONE\n\* First snapshot\n$/,
    );
    expect(before[1]).toContain('merge: Merged other');
    fs.rmSync(sandbox.store.cachePath(''), { recursive: true });
    sandbox.ok('gc');
    expect([graph(sandbox), sandbox.ok('git', 'reflog')]).toEqual(before);
    sandbox.fsck();
  });

  test('a commit shows its turn readably, and is a reference', async () => {
    const stage = await twoBranches();
    const shown = stage.sandbox.ok('git', 'show', 'other');
    expect(shown).toMatch(/\+## You\n\+\n\+Change two to TWO\n\+\n\+- Edit: [\s\S]*\+Made it TWO\.[\s\S]*-two\n\+TWO/);
    expect(shown).not.toContain('parentUuid');
    await stage.run('restore', shown.slice(7, 15));
    expect([stage.words(), stage.asked()]).toEqual(['ONE TWO three four', 'one two']);
  });

  test('after the agent has deleted its transcripts, a conversation is read and resumed from the store', async () => {
    const sandbox = new Sandbox();
    const session = await sandbox.session('launcher');
    for (const name of ['one', 'two'])
      await session.turn(`Turn ${name}`, async () => session.say(name.repeat(100_000)), `Reply ${name}`);
    const whole = sandbox.read(session.transcript) as string;
    await until(() => [...sandbox.store.journal.ofType('archive')].filter(({ turn }) => turn).length === 2);
    fs.rmSync(`${sandbox.home}/.claude`, { recursive: true });
    sandbox.ok('gc');
    expect(await (await openScreen(sandbox)).press('c')).toContain('twotwotwo');
    const resumed = sandbox.read(sandbox.json('back', '--yes').conversation.transcript) as string;
    expect(resumed.startsWith(whole.slice(0, whole.indexOf('\n', whole.indexOf('Reply one'))))).toBe(true);
    expect(resumed).not.toContain('Turn two');
  });

  test('a turn stores what was appended, not the whole transcript again', async () => {
    const { sandbox, session } = await started();
    for (let reply = 0; reply < 100; reply++) session.say(randomBytes(40_000).toString('hex'));
    const sizeAfter = (prompt: string) =>
      session.turn(prompt).then(() => graph(sandbox) && sandbox.json('status').bytes);
    const [first, second] = [await sizeAfter('First'), await sizeAfter('Second')];
    expect(first).toBeGreaterThan(4e6);
    expect(second - first).toBeLessThan(200_000);
  });

  test('retention covers it, one setting turns it off, and git only reads', async () => {
    const stage = await started();
    const { sandbox } = stage;
    await stage.change('one');
    graph(sandbox);
    stage.session = await sandbox.session();
    await stage.change('two');
    sandbox.configure({ retention: { checkpoints: 0, days: 0, alwaysDays: 0 } });
    sandbox.ok('gc');
    expect(sandbox.ok('git', 'cat-file', '--batch-all-objects', '--batch')).not.toContain('Change one');
    for (const args of [['gc'], ['reflog', 'expire', '--all'], ['log', '--output=x'], ['archive', '-ox', 'HEAD']])
      expect(sandbox.run('git', ...args).status).toBe(2);
    sandbox.configure({ history: { enabled: false } });
    stage.session = await sandbox.session();
    await stage.change('three');
    sandbox.ok('gc');
    expect([...sandbox.store.journal.ofType('archive')].map(({ session }) => session)).not.toContain(stage.session.id);
    expect(sandbox.refusal('git', 'log')).toContain('turned off');
  });
});
