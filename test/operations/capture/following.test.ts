// An agent that works in more than one project.
import fs from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { ScriptedSession } from '../../../src/apps/demo/scripted-session.ts';
import { endpointOf, type JsonObject, readyRecorder } from '../../../src/operations/index.ts';
import { installLauncher } from '../../../src/operations/setup/launcher.ts';
import { openOrCreateStore, openStore } from '../../../src/store/open-store.ts';
import { Sandbox, until } from '../../support/sandbox.ts';
import { openScreen } from '../../support/screen.tsx';
import { agentRuns, sh } from '../../support/shell.ts';

const INSIDE = '.claude/worktrees/feat';

/** A project with a linked worktree, and a session whose hooks carry whatever is in `at`. */
async function stage({ ignored = false, launcher = false } = {}) {
  const sandbox = new Sandbox();
  sandbox.writeAll({ a: 'base', '.gitignore': ignored ? '.claude/worktrees/\n' : '' });
  sandbox.commit();
  sandbox.git('worktree', 'add', '-q', INSIDE, '-b', 'feat');
  sandbox.env.CLAUDE_PROJECT_DIR = sandbox.project;
  installLauncher(sandbox.host);
  const at: { cwd: string; agent_id?: string } = { cwd: sandbox.project };
  const fire = (payload: JsonObject) =>
    launcher ? sandbox.installedHook({ ...payload, ...at }, { cwd: at.cwd }) : sandbox.fire({ ...payload, ...at });
  const resume = (id?: string) => new ScriptedSession(sandbox.home, sandbox.project, fire, id).start();
  const entries = (root: string) =>
    Array.from(openOrCreateStore(sandbox.host, root).journal.oldestFirst(), ({ entry }) => entry);
  const triggers = (root: string) => entries(root).map(({ trigger }) => trigger);
  const put = (session: ScriptedSession, text: string) =>
    session.shell('change a', () => sandbox.write(join(at.cwd, 'a'), text));
  const tree = sandbox.path(INSIDE);
  const both = () => [sandbox.read('a'), sandbox.read(join(tree, 'a'))];
  return { sandbox, tree, at, session: await resume(), resume, entries, triggers, put, both };
}

test.each([
  ['the main folder', false],
  ['the worktree', true],
])('a turn that moves to a worktree is taken back in both, from %s', async (_, fromWorktree) => {
  const { sandbox, tree, at, session, triggers, put, both } = await stage({ ignored: fromWorktree });
  await session.turn('One');
  await session.turn('Two', async () => {
    await put(session, 'main');
    at.cwd = tree;
    await put(session, 'tree');
  });
  await session.turn('Three', () => put(session, 'later'));
  expect(triggers(sandbox.project).slice(3)).toEqual(['prompt', 'pre-tool', 'post-tool', 'stop']);
  expect(triggers(tree).slice(0, 4)).toEqual(['prompt', 'pre-tool', 'post-tool', 'stop']);

  const cwd = fromWorktree ? tree : sandbox.project;
  expect(sandbox.ok('back', '2', '--dry-run', '-C', cwd)).toMatch(
    /In ~\/project:[\s\S]*In ~\/project\/\S+feat:[\s\S]*Drops 2 turns/,
  );
  const { conversation, elsewhere } = sandbox.json('back', '2', '--yes', '-C', cwd);
  expect(both()).toEqual(['base', 'base']);
  expect(elsewhere).toMatchObject([{ project: tree, written: ['a'], conversation: null }]);
  expect(sandbox.read(conversation.transcript)).toMatch(/^(?![\s\S]*Two)[\s\S]*One/);
  for (const place of [tree, sandbox.project])
    expect(sandbox.refusal('back', '2', '-C', place)).toContain('only 1 prompt');
  sandbox.ok('undo', '--yes');
  expect(both()).toEqual(['main', 'later']);
  expect(sandbox.ok('back', '--dry-run', '-C', cwd)).toContain('Three');
});

test('a restore covers the turns that were typed in a worktree, and one to a pin says what stays there', async () => {
  const { sandbox, tree, at, session, put, both } = await stage();
  await session.turn('One', () => put(session, 'one'));
  at.cwd = tree;
  for (const name of ['Two', 'Three']) await session.turn(name, () => put(session, name));
  at.cwd = sandbox.project;
  await session.turn('Four');
  const [one = '', four = ''] = sandbox.checkpoints('prompt').map(({ id }) => id);
  expect(sandbox.ok('restore', four, '--dry-run')).not.toContain('feat');
  sandbox.ok('pin', one, 'start');
  expect(sandbox.ok('restore', 'start', '--dry-run')).toContain("The agent's changes in feat stay");
  expect(sandbox.ok('restore', one, '--yes')).toContain('Drops 4 turns');
  expect(both()).toEqual(['base', 'base']);
  expect(sandbox.ok('log', '-C', tree).match(/\(rewound\)/g)).toHaveLength(2);
});

test('an undo returns to the session that a rewind in the worktree had made', async () => {
  const { sandbox, tree, at, session, resume, put } = await stage();
  await session.turn('One', () => put(session, 'one'));
  at.cwd = tree;
  for (const name of ['Two', 'Three']) await session.turn(name, () => put(session, name));
  const made = sandbox.json('back', '--yes').conversation.session;
  const resumed = await resume(made);
  await resumed.turn('Four', () => put(resumed, 'four'));
  sandbox.ok('restore', sandbox.checkpoints('prompt')[0]?.id as string, '--yes');
  expect(sandbox.json('undo', '--yes').conversation.session).toBe(made);
});

test('a conversation that was rewound in the worktree goes on counting in the main folder', async () => {
  const { sandbox, tree, at, session, resume, put, both } = await stage();
  await session.turn('One', () => put(session, 'one'));
  at.cwd = tree;
  for (const name of ['Two', 'Three']) await session.turn(name, () => put(session, name));
  const resumed = await resume(sandbox.json('back', '--yes').conversation.session);
  expect(both()).toEqual(['one', 'Two']);
  at.cwd = sandbox.project;
  await resumed.turn('Four', () => put(resumed, 'four'));
  sandbox.ok('back', '2', '--yes');
  expect(both()).toEqual(['one', 'base']);
  sandbox.ok('back', '--yes', '-C', tree);
  expect(both()).toEqual(['base', 'base']);
});

test.each(['/clear', 'a rewind'])(
  'after %s in the worktree, the agent returns as the same conversation',
  async (how) => {
    const { sandbox, tree, at, session, resume, put, entries } = await stage();
    await session.turn('Enter', async () => {
      at.cwd = tree;
      await put(session, 'tree');
    });
    let next: ScriptedSession;
    if (how === '/clear') {
      await session.hook('SessionEnd', { reason: 'clear' });
      next = new ScriptedSession(sandbox.home, sandbox.project, (payload) => sandbox.fire({ ...payload, ...at }));
      await next.hook('SessionStart', { source: 'clear' });
    } else {
      await session.turn('Dropped');
      next = await resume(sandbox.json('back', '--yes').conversation.session);
    }
    await next.turn('Leave', async () => {
      at.cwd = sandbox.project;
      await next.shell('echo b > b', () => sandbox.write('b', 'b'));
    });
    expect(new Set(entries(sandbox.project).map(({ conversation }) => conversation))).toEqual(new Set([session.id]));
    const plan = sandbox.ok('back', '2', '--dry-run');
    expect(plan).toMatch(/delete +b\b/);
    expect(plan).toContain('Drops 2 turns');
    expect(plan).not.toMatch(/another/i);
    sandbox.ok('back', '2', '--yes');
    expect([sandbox.read('b'), sandbox.read(join(tree, 'a'))]).toEqual([null, 'base']);
    const log = sandbox.ok('log');
    for (const name of ['Enter', 'Leave']) expect(log).toMatch(new RegExp(`^(?=.*rewound).*${name}`, 'm'));
    expect(sandbox.json('undo', '--yes').conversation.session).toBe(next.id);
  },
);

test.each([
  ['heard of in the main folder', true, false],
  ['started in the worktree', false, false],
  ['after an older rewind in the main folder', true, true],
])('resume and sessions follow a session that a rewind in the worktree made: %s', async (_, startsInMain, hasOlder) => {
  const { sandbox, tree, at, session: first, resume, put } = await stage();
  const back = () => sandbox.json('back', '--yes').conversation.session;
  await first.turn('One', () => put(first, 'one'));
  if (hasOlder) await first.turn('Dropped');
  const session = hasOlder ? await resume(back()) : first;
  at.cwd = tree;
  for (const name of ['Two', 'Three']) await session.turn(name, () => put(session, name));
  const made = back();
  const opens = (prompt: string | null) => {
    const rows = sandbox.json('sessions');
    expect(rows).toMatchObject([{ session: made, firstPrompt: 'One', turns: prompt ? 2 : 3 }]);
    for (const words of [[], [made.slice(0, 8)], [rows[0].conversation], ['-C', tree]])
      expect(sandbox.json('resume', ...words)).toMatchObject({ command: expect.arrayContaining([made]), prompt });
  };
  opens('Three');
  if (startsInMain) at.cwd = sandbox.project;
  const resumed = await resume(made);
  opens('Three');
  if (!hasOlder) at.cwd = tree;
  await resumed.turn('Four', () => put(resumed, 'four'));
  opens(null);
});

test('resume in a worktree that was added opens its fork, however the main folder went on', async () => {
  const { sandbox, session, put } = await stage();
  await session.turn('One', () => put(session, 'one'));
  const other = join(sandbox.home, 'other');
  sandbox.ok('worktree', 'add', 'other', '--path', other);
  const [fork, rows] = [sandbox.json('resume', '-C', other), sandbox.json('sessions', '-C', other)];
  await session.turn('Two', () => put(session, 'two'));
  expect(fork.cwd).toBe(other);
  expect(sandbox.json('resume', '-C', other)).toEqual(fork);
  expect(sandbox.refusal('resume')).toContain('No conversation has been rewound');
  sandbox.ok('back', '--yes');
  expect(sandbox.json('resume', '-C', other)).toEqual(fork);
  expect(sandbox.json('sessions', '-C', other)).toEqual(rows);
  expect(sandbox.exec('rewind-tui', ['undo', '--yes'], { cwd: other }).stderr).toContain('There is no rewind to undo');
});

test('undo takes the operations of a conversation in their order, wherever each was', async () => {
  const { sandbox, tree, at, session, resume, put, both } = await stage();
  for (const name of ['One', 'Two']) await session.turn(name, () => put(session, name));
  const resumed = await resume(sandbox.json('back', '--yes').conversation.session);
  at.cwd = tree;
  for (const name of ['Three', 'Four']) await resumed.turn(name, () => put(resumed, name));
  expect(sandbox.ok('back', '--yes')).toContain(`\`rewind-tui undo --session ${session.id.slice(-4)}\` takes it back`);
  expect(sandbox.ok('undo', '--dry-run', '-C', sandbox.project)).toContain('"Two"');
  const screen = await openScreen(sandbox, { columns: 140 });
  expect(await screen.press('u')).toContain('"Four"');
  await screen.press('\r');
  expect(both()).toEqual(['One', 'Four']);
  sandbox.ok('redo', '--yes');
  expect(both()).toEqual(['One', 'Three']);
  sandbox.ok('undo', '--yes');
  expect(sandbox.ok('undo', '--dry-run')).toContain('"Two"');
});

/** One turn enters the worktree, one works there, and one removes it and goes on in the main folder. */
async function stageRemoval() {
  const staged = await stage();
  const { sandbox, tree, at, session, put } = staged;
  await session.turn('Enter', async () => {
    at.cwd = tree;
    await put(session, 'entered');
  });
  await session.turn('Work', () => put(session, 'worked'));
  await session.turn('Leave', async () => {
    await session.shell('leave', () => {
      sandbox.git('worktree', 'remove', '--force', tree);
      at.cwd = sandbox.project;
    });
    await put(session, 'main');
  });
  return staged;
}

test('a rewind over the removal of a worktree brings it back, and undo removes it again', async () => {
  const { sandbox, tree, both } = await stageRemoval();
  sandbox.git('branch', '-D', 'feat');
  expect(sandbox.refusal('back', '--conversation', '--yes')).toMatch(/feat, which has been removed/);
  expect(sandbox.ok('back', '--yes')).toContain('It comes back on the branch feat');
  expect([...both(), sandbox.git('-C', tree, 'status', '--short', '--branch')]).toEqual([
    'base',
    'worked',
    '## feat\n M a\n',
  ]);
  expect(sandbox.json('resume').cwd).toBe(tree);
  sandbox.ok('undo', '--yes');
  expect([...both(), sandbox.git('worktree', 'list').includes(tree)]).toEqual(['main', null, false]);
  sandbox.ok('redo', '--yes');
  expect(both()).toEqual(['base', 'worked']);
});

test.each([
  ['keeps', 'true', 'two'],
  ['deletes', 'git branch -qD feat', ''],
])(
  'a turn that commits, removes its worktree and %s the branch goes back whole, with no flag',
  async (_, last, left) => {
    const { sandbox, tree, at, session } = await stage();
    const run = (command: string, then = at.cwd) =>
      session.shell(command, () => {
        sh(sandbox, command, at.cwd);
        at.cwd = then;
      });
    const commit = (name: string) =>
      `echo "test('${name}', () => {});" >${name}.test.js; git add .; git commit -qm ${name}`;
    const tip = () => sandbox.git('for-each-ref', '--format=%(subject)', 'refs/heads/feat').trim();
    at.cwd = tree;
    await session.turn('Work', () => run(commit('one')));
    sandbox.write(join(tree, 'a'), 'a line of my own\n');
    await session.turn('Land', async () => {
      await run(commit('two'));
      await run(`cd ${sandbox.project} && git worktree remove ${tree} && ${last}`, sandbox.project);
    });
    expect(sandbox.ok('log', '--worktrees')).not.toContain('!');
    for (const command of ['back', 'redo']) {
      sandbox.ok(command, '--yes');
      expect([tip(), sandbox.git('-C', tree, 'status', '--short', '--branch')]).toEqual(['one', '## feat\n M a\n']);
      expect(sandbox.ok('undo', '--yes')).not.toContain('left as it is');
      expect([tip(), sandbox.read(join(tree, 'a'))]).toEqual([left, null]);
    }
  },
);

test.each([
  ['cd PROJECT && git worktree remove ../other', false],
  ['cd PROJECT && rm -rf build', false],
  ['git commit -m "$(date)" && git worktree remove $HOME/other', false],
  ['cd PROJECT && for each in *; do rm -rf "$each"; done', true],
  ['git worktree remove "$each"', true],
  ['ls | xargs -n1 git worktree remove', true],
  ['cd .. && rm -rf project/*', true],
])('`%s` may remove a worktree inside the project: %s', async (line, isReached) => {
  const sandbox = new Sandbox();
  sandbox.write('a', 'a');
  sandbox.commit();
  sandbox.git('worktree', 'add', '--quiet', 'trees/inner');
  const command = line.replace('PROJECT', sandbox.project);
  const call = { hook_event_name: 'PreToolUse', session_id: 'one', tool_name: 'Bash', tool_use_id: 'call' };
  await sandbox.fire({
    ...call,
    cwd: sandbox.project,
    transcript_path: join(sandbox.home, 't.jsonl'),
    tool_input: { command },
  });
  expect(sandbox.json('log', '--all', '-C', 'trees/inner').length > 0).toBe(isReached);
});

test('a commit from a worktree goes back with its merge, once that worktree and its branch are gone', async () => {
  const { sandbox, tree, session } = await stage({ ignored: true });
  const commands = [
    `cd ${tree} && echo x >sub && git add sub && git commit -qm sub`,
    'git merge -q feat',
    `git worktree remove ${tree} && git branch -qD feat`,
  ];
  await session.turn('Delegate', async () => {
    for (const command of commands) await session.shell(command, () => sh(sandbox, command));
  });
  sandbox.ok('back', '--yes');
  expect([sandbox.git('log', '--format=%s'), sandbox.git('status', '--short')]).toEqual(['Commit\n', '']);
});

test('the browser rewinds a turn that began in a removed worktree', async () => {
  const { sandbox, both } = await stageRemoval();
  const screen = await openScreen(sandbox, { columns: 140 });
  expect(await screen.press('/Leave\rr')).toContain('It comes back on the branch feat');
  await screen.press('\r');
  expect(both()).toEqual(['base', 'worked']);
});

test('a removed worktree stays readable, and comes back detached if its branch has moved', async () => {
  const { sandbox, tree, entries } = await stageRemoval();
  sandbox.commit('Later');
  sandbox.git('branch', '-f', 'feat');
  const work = entries(tree).find(({ prompt }) => prompt === 'Work')?.id as string;
  expect(sandbox.ok('show', work)).toContain('+worked');
  expect(sandbox.ok('restore', work, '--code', '--yes', '-C', tree)).toContain('with a detached HEAD');
  expect([sandbox.read(join(tree, 'a')), sandbox.git('-C', tree, 'log', '--format=%s')]).toEqual([
    'entered',
    'Commit\n',
  ]);
});

test('a worktree that the user has removed is named, and one that the rewound turn made stays away', async () => {
  const { sandbox, tree, at, session, put } = await stage();
  const made = join(sandbox.home, 'made');
  await session.turn('Delegate', async () => {
    await session.shell('git worktree add', () => sandbox.git('worktree', 'add', '-q', made));
    for (const cwd of [tree, made]) {
      Object.assign(at, { cwd, agent_id: cwd });
      await put(session, 'helped');
    }
    Object.assign(at, { cwd: sandbox.project, agent_id: undefined });
    await session.shell('git worktree remove -f ../ma*', () => sandbox.git('worktree', 'remove', '-f', made));
  });
  sandbox.git('worktree', 'remove', '--force', tree);
  const said = sandbox.ok('back', '--yes');
  expect([fs.existsSync(tree), fs.existsSync(made), said.includes(made)]).toEqual([false, false, false]);
  const [, command] = /To bring that back, run `(.*)`/.exec(said) ?? [];
  expect(sandbox.exec('/bin/sh', ['-c', `${command?.replace(' -- ', ' --yes -- ')}`]).status).toBe(0);
  expect(sandbox.git('-C', tree, 'status', '--short', '--branch')).toBe('## feat\n');
});

test('a main folder that was deleted is brought back, though the agent has worked in another project', async () => {
  const { sandbox, at, session, put } = await stage();
  const other = join(sandbox.home, 'other');
  sandbox.git('init', '-q', other);
  await session.turn('Move', async () => {
    at.cwd = other;
    await put(session, 'other');
  });
  fs.rmSync(sandbox.project, { recursive: true });
  expect(sandbox.exec('rewind-tui', ['back', '--yes'], { cwd: other })).toMatchObject({ status: 0 });
  expect(sandbox.read('a')).toBe('base');
});

test('a plan lists a linked worktree only if that is named', async () => {
  const { sandbox, session, put } = await stage();
  await session.turn('One', () => put(session, 'one'));
  expect(sandbox.json('back', '--dry-run').kept).toEqual([]);
  expect(sandbox.json('back', '--dry-run', '--', INSIDE).kept).toMatchObject([{ path: INSIDE }]);
});

test('back gives one command that undoes it in each place, also from outside them', async () => {
  const { sandbox, tree, at, session, put, both } = await stage();
  await session.turn('One', async () => {
    await put(session, 'main');
    at.cwd = tree;
    await put(session, 'tree');
  });
  const [, line = ''] = /`(.*)` takes it back/.exec(sandbox.ok('back', '--yes', '-C', tree)) ?? [];
  expect(sandbox.exec('/bin/sh', ['-c', `${line} --yes`], { cwd: sandbox.home }).status).toBe(0);
  expect(both()).toEqual(['main', 'tree']);
});

test("a subagent's worktree has the turn too, and sees it end", async () => {
  const { sandbox, tree, at, session, triggers, put, both } = await stage();
  await session.turn('Delegate', async () => {
    Object.assign(at, { cwd: tree, agent_id: 'helper' });
    await put(session, 'helped');
    Object.assign(at, { cwd: sandbox.project, agent_id: undefined });
    await put(session, 'main');
  });
  for (const root of [tree, sandbox.project])
    expect(triggers(root).slice(-4)).toEqual(['prompt', 'pre-tool', 'post-tool', 'stop']);
  sandbox.ok('back', '--yes');
  expect(both()).toEqual(['base', 'base']);
});

test.each([true, false])('a step that reaches into a worktree is recorded there (ignored: %s)', async (ignored) => {
  const { sandbox, tree, at, session, both } = await stage({ ignored });
  await session.turn('Edit', () => session.write(`${INSIDE}/a`, 'edited'));
  expect(sandbox.store.summary().edited).toEqual([]);
  expect(Object.keys(sandbox.captured())).toEqual(['.gitignore', 'a']);
  await session.turn('Go there', () =>
    session.shell(`cd ${INSIDE} && change a`, () => {
      sandbox.write(join(tree, 'a'), 'changed');
      at.cwd = tree;
    }),
  );
  expect(sandbox.store.summary().sessions).toMatchObject([{ activity: 'idle', steps: [] }]);
  sandbox.ok('back', '--yes');
  expect(both()).toEqual(['base', 'edited']);
  sandbox.ok('back', '--yes');
  expect(both()).toEqual(['base', 'base']);
});

test("a command that names a worktree is taken back there, and the user's own edit there stays", async () => {
  const { sandbox, tree, session, both } = await stage();
  await session.turn('Reach', () => session.shell(`echo x >${INSIDE}/a`, () => sandbox.write(join(tree, 'a'), 'x')));
  sandbox.write(join(tree, 'mine'), 'mine');
  sandbox.ok('back', '--yes');
  expect([...both(), sandbox.read(join(tree, 'mine'))]).toEqual(['base', 'base', 'mine']);
});

async function besideAnotherRepository() {
  const { sandbox, session } = await stage();
  const site = join(sandbox.home, 'site');
  sh(sandbox, 'git init -q ~/site; cd ~/site; echo base >a; git add a; git commit -qm first');
  return { sandbox, session, site };
}

test.each([
  'echo x >~/site/a; git -C ~/site commit -qam second',
  'cd ~/site && echo x >a && git commit -qam second',
  'echo going; (cd "$HOME/site"; echo x >a; git commit -qam second)',
  'git -C ../site rm -q a && git -C ../site commit -qm second',
  'echo x >>../site/a',
  "sed -i 's/base/x; y/' ~/site/a",
  'echo x >b && cp b "$HOME/site/a"',
  'mv ../site/a taken',
])('another repository goes back with its commits after: %s', async (command) => {
  const { sandbox, session, site } = await besideAnotherRepository();
  await agentRuns(sandbox, session, command);
  sandbox.ok('back', '--yes');
  expect(sh(sandbox, 'cat a; git log --format=%s; git status --short', site)).toBe('base\nfirst\n');
});

test('another repository is not recorded for being read, and any command reaches one that is known', async () => {
  const { sandbox, session, site } = await besideAnotherRepository();
  await agentRuns(sandbox, session, 'git -C ../site log; cat ../site/a');
  await agentRuns(sandbox, session, 'cp ../site/a copy');
  expect(openStore(sandbox.host, site)).toBeNull();
  await agentRuns(sandbox, session, 'echo x >../site/b');
  await agentRuns(sandbox, session, 'rm ~/site/a');
  sandbox.ok('back', '--yes');
  expect(sandbox.files(site)).toEqual({ a: 'base\n', b: 'x\n' });
});

test('back says when a command moved to a project that had no checkpoint from before it', async () => {
  const { sandbox, tree, at, session } = await stage();
  await session.turn('Wander', () =>
    session.shell('. ./go-and-change', () => {
      sandbox.write(join(tree, 'a'), 'changed');
      at.cwd = tree;
    }),
  );
  expect(sandbox.ok('back', '--yes')).toContain(`A command moved to ${tree} as it ran`);
});

test('a nested repository and a folder in no project stay with the project that the agent was last in', async () => {
  const { sandbox, tree, at, session, triggers } = await stage();
  const [nested, other] = [sandbox.path('vendor/lib'), join(sandbox.home, 'other')];
  for (const folder of [nested, other]) sandbox.git('init', '-q', folder);
  for (const cwd of [nested, other, sandbox.env.TMPDIR as string, nested]) {
    at.cwd = cwd;
    await session.turn(`In ${cwd}`);
  }
  const prompts = (root: string) => triggers(root).filter((trigger) => trigger === 'prompt').length;
  expect([prompts(sandbox.project), prompts(other)]).toEqual([2, 2]);
  expect([openStore(sandbox.host, nested), openStore(sandbox.host, tree)]).toEqual([null, null]);
});

test('back names a worktree where another session was prompted later, and leaves it alone', async () => {
  const { sandbox, tree, at, session, resume, put, both } = await stage();
  await session.turn('Here', () => put(session, 'main'));
  at.cwd = tree;
  const other = await resume();
  await other.turn('There', () => put(other, 'precious'));
  const fromInside = { env: { CLAUDE_CODE_SESSION_ID: session.id } };
  expect(sandbox.exec('rewind-tui', ['back', '--dry-run'], fromInside)).toMatchObject({ status: 0, stderr: '' });
  expect(sandbox.run('back', '--yes')).toMatchObject({
    status: 0,
    stderr: expect.stringContaining(`rewind-tui back 1 -C ${tree}`),
  });
  expect(both()).toEqual(['base', 'precious']);
});

test('when the second place refuses, nothing changes in the first', async () => {
  const { sandbox, tree, at, session, put, both } = await stage();
  await session.turn('Move', async () => {
    await put(session, 'main');
    at.cwd = tree;
    await put(session, 'tree');
  });
  sandbox.write('.git/worktrees/feat/MERGE_HEAD', '');
  expect(sandbox.refusal('back', '--yes')).toContain('in the middle of a merge');
  expect([...both(), sandbox.checkpoints('safety')]).toEqual(['main', 'tree', []]);
});

test('a checkpoint that holds a folder writes nothing there once it is a linked worktree', () => {
  const sandbox = new Sandbox();
  sandbox.write('a', 'base');
  sandbox.commit();
  sandbox.writeAll({ 'side/a': 'old', 'side/deep/b': 'old' });
  const old = sandbox.save();
  sandbox.remove('side');
  sandbox.git('worktree', 'add', '-q', 'side');
  sandbox.writeAll({ 'side/new': 'new', a: 'changed' });
  const before = sandbox.state(sandbox.path('side'));
  expect(sandbox.run('restore', old, '--yes').stdout).toContain('a linked worktree');
  expect([sandbox.read('a'), sandbox.state(sandbox.path('side'))]).toEqual(['base', before]);
});

test('a worktree that git made is listed, compared and merged from where it parted', async () => {
  const { sandbox, tree } = await stage();
  sandbox.writeAll({ mine: 'mine', [`${INSIDE}/a`]: 'theirs' });
  expect(sandbox.json('worktree', 'list')).toEqual([{ name: 'feat', path: tree, from: null, exists: true }]);
  expect(sandbox.ok('diff', 'HEAD', 'ws:feat')).toContain('+theirs');
  sandbox.ok('branch', 'merge', 'ws:feat', '--yes');
  expect([sandbox.read('a'), sandbox.read('mine')]).toEqual(['theirs', 'mine']);
  expect(sandbox.refusal('worktree', 'remove', 'feat', '--delete-files', '--yes')).toContain('git worktree remove');
  sandbox.ok('gc');
  sandbox.fsck();
});

test("hooks follow the agent to the worktree's recorder, and those that stay keep their own", async () => {
  const { sandbox, tree, at, session, resume, entries, put } = await stage({ launcher: true });
  const ready = (root: string) => until(() => readyRecorder(endpointOf(sandbox.host, root)));
  await ready(sandbox.project);
  await session.turn('Move', async () => {
    at.cwd = tree;
    await put(session, 'first');
    await ready(tree);
    await put(session, 'second');
  });
  at.cwd = sandbox.project;
  await resume();
  expect([entries(tree).at(-1), entries(sandbox.project).at(-1)]).toMatchObject([
    { trigger: 'stop', delivery: expect.any(String) },
    { trigger: 'session-start', delivery: expect.any(String) },
  ]);
});
