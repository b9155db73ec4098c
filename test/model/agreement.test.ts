// Over random histories, every reader of the journal agrees with an independent account of who changed what.
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Project } from '../../src/operations/index.ts';
import { actionOn } from '../support/actions.ts';
import { effort, PATIENCE, SEED } from '../support/effort.ts';
import { SHARED, tokensIn, USER, World } from './oracle.ts';

const who = fc.nat(1);
/** One of the shared files, or a new one. */
const file = fc.nat(SHARED.length);
const agentOf = (world: World, which: number) => world.agents[which] as World['agents'][0];
const step = actionOn<World>();

const actions = fc.oneof(
  { weight: 3, arbitrary: step('prompt', [who], (world, which) => world.prompt(agentOf(world, which))) },
  { weight: 3, arbitrary: step('stop', [who], (world, which) => world.stop(agentOf(world, which))) },
  { weight: 6, arbitrary: step('edit', [who, file], (world, which, path) => world.edit(agentOf(world, which), path)) },
  { weight: 3, arbitrary: step('edit by hand', [file], (world, path) => world.editByHand(path)) },
  step('subagent', [who, file], (world, which, path) => world.edit(agentOf(world, which), path, undefined, 'helper')),
  step('overlap', [who, file, file], (world, which, path, other) =>
    world.edit(agentOf(world, which), path, async (taken) => {
      world.editByHand(other, taken);
      await world.edit(agentOf(world, 1 - which), SHARED.length);
    }),
  ),
  step(
    'shell',
    [who, fc.constantFrom('delete' as const, 'delete' as const, 'generate' as const)],
    (world, which, what) => world.shell(agentOf(world, which), what),
  ),
  step('save', [], (world) => world.project.save()),
  {
    weight: 3,
    arbitrary: step(
      'rewind',
      [
        fc.nat(),
        fc.constantFrom('agent' as const, 'everything' as const),
        fc.constantFrom('code' as const, 'both' as const),
        fc.boolean(),
      ],
      async (world, which, scope, halves, undoes) => {
        if (world.survivingPrompts().length === 0) return;
        const before = world.sandbox.files();
        await world.rewind(which, scope, halves);
        if (!undoes) return;
        await world.run({ kind: 'undo' });
        expect(world.sandbox.files()).toEqual(before);
      },
    ),
  },
  {
    weight: 3,
    arbitrary: step(
      'rewind by default',
      [fc.nat(), fc.constantFrom('code' as const, 'both' as const), fc.boolean()],
      async (world, which, halves, undoes) => {
        const before = world.sandbox.files();
        if (!(await world.rewindByDefault(which, halves)) || !undoes) return;
        await world.run({ kind: 'undo' });
        expect(world.sandbox.files()).toEqual(before);
      },
    ),
  },
  step('branch', [fc.option(fc.nat())], (world, which) => {
    const prompts = world.survivingPrompts();
    const from = which === null ? undefined : world.prompts.get(prompts[which % prompts.length] as string)?.id;
    return world.run({ kind: 'branch', name: `side-${world.project.names().branches.length}`, from: from as never });
  }),
  {
    weight: 2,
    arbitrary: step('switch', [fc.nat()], async (world, which) => {
      const { branches, currentBranch } = world.project.names();
      const others = branches.filter(({ name }) => name !== currentBranch);
      const other = others[which % others.length];
      if (other) await world.run({ kind: 'switch', branch: other.name });
    }),
  },
  step('gc', [], (world) => world.cleanUp()),
);

const sorted = (items: Iterable<string> = []) => [...new Set(items)].sort();

async function checkTurns(world: World): Promise<void> {
  const { project } = world;
  const follower = Project.follow(world.sandbox.host);
  follower.read();
  follower.readOlder(Infinity);
  const { rows } = follower.read();
  const pathsIn = (changes: readonly { path: string }[]) => changes.map(({ path }) => path);
  for (const prompt of world.survivingPrompts()) {
    const expected = sorted(world.changed.get(prompt));
    const shown = project.show(await project.resolve(world.prompts.get(prompt)?.id as string));
    expect(pathsIn(shown.changes), `show ${prompt}`).toEqual(expected);
    const row = rows.find(({ kind, title }) => kind === 'turn' && title === prompt);
    expect(pathsIn(project.changesOf(row as never)), `the row of ${prompt}`).toEqual(expected);
  }
  const yours = rows.filter(({ kind }) => kind === 'edits').flatMap((row) => pathsIn(project.changesOf(row)));
  expect(sorted(yours), 'the rows of your edits').toEqual(sorted(world.changed.get(USER)));
}

function checkPaths(world: World): void {
  const { project } = world;
  const prompts = world.survivingPrompts();
  // The last path of each turn, since the journal does not list the last of many.
  const paths = new Set([...SHARED, ...[...world.changed.values()].flatMap((own) => sorted(own).slice(-1))]);
  for (const path of paths) {
    const expected = [...prompts, USER].filter((author) => world.changed.get(author)?.has(path)).sort();
    for (const [name, entries] of Object.entries({
      log: project.log({ paths: [path] }),
      search: project.search(path),
    })) {
      const found = entries.flatMap(({ checkpoint, changedBy = [] }) => [
        ...(changedBy.includes('user') ? [USER] : []),
        ...(changedBy.includes('agent') && checkpoint.prompt ? [checkpoint.prompt] : []),
      ]);
      expect(sorted(found), `${name} ${path}`).toEqual(expected);
    }
  }
}

const BY_HAND = /^(Your edits|Changes between turns|Saved by hand)$/;
const OF_LOST_TURN = /^(Earlier work of an agent|Changes between turns)$/;
const OPERATION = /^(Rewound|Undid|Started the branch|Switched|Restore )/;

/** `log` is `git log -p`, oldest first. Returns the tokens that a commit of their own author added. */
function checkCommits(world: World, log: string, name: string): Set<string> {
  const surviving = world.survivingPrompts();
  const credited = new Set<string>();
  for (const commit of log.split('\0').slice(1)) {
    const [subject = ''] = commit.split('\n');
    if (OPERATION.test(subject)) continue;
    for (const token of tokensIn(commit.match(/^\+.*/gm)?.join() ?? '')) {
      const author = world.authors.get(token) as string;
      if (author === USER) expect(subject, `${name}: ${token}`).toMatch(BY_HAND);
      else if (surviving.includes(author)) expect(subject, `${name}: ${token}`).toBe(author);
      else expect(subject, `${name}: ${token}`).toMatch(OF_LOST_TURN);
      credited.add(token);
    }
  }
  return credited;
}

function checkGit(world: World): void {
  const { sandbox } = world;
  const present = tokensIn(Object.values(sandbox.files()).join());
  const format = ['log', '--reverse', '--patch', '--no-renames', '--format=%x00%s'];
  const inHistory = checkCommits(world, sandbox.ok('git', ...format, '--all', '--', 'files'), 'history');
  expect(
    present.filter((token) => !inHistory.has(token) && !world.interim.has(token)),
    'history',
  ).toEqual([]);

  const { commits } = sandbox.json('publish', 'HEAD', '-b', 'out', '--no-pin');
  const end = commits.length > 0 ? 'out' : 'main';
  const published = checkCommits(world, sandbox.git(...format, end), 'publish');
  expect(
    present.filter((token) => !published.has(token) && !world.mergedBack.has(token)),
    'publish',
  ).toEqual([]);
  sandbox.git('add', '--all');
  expect(sandbox.git('diff', '--cached', '--stat', end)).toBe('');
}

/** Looks at the plan alone, so that every prompt can be tried. */
function checkOnlyAgent(world: World): void {
  const { project, sandbox } = world;
  for (const prompt of world.survivingPrompts()) {
    const target = world.prompts.get(prompt)?.id as never;
    const files = sandbox.files();
    for (const { path, after } of project.plan({ kind: 'restore', target, scope: 'agent', halves: 'code' }).files) {
      if (after) files[path] = sandbox.store.objects.read(after.id).toString();
      else delete files[path];
    }
    expect(files, `--only-agent to ${prompt}`).toEqual(world.withOnlyAgentRewound(prompt));
  }
}

test('log, show, search, publish, the git history, the rows and --only-agent agree', {
  timeout: PATIENCE,
}, async () => {
  const property = fc.asyncProperty(
    fc.array(actions, { minLength: 8, maxLength: 40, size: 'max' }),
    async (history) => {
      const world = new World();
      await world.start();
      for (const { run } of history) await run(world);
      await world.project.save();
      await checkTurns(world);
      checkPaths(world);
      checkOnlyAgent(world);
      checkGit(world);
      await world.sandbox.dispose();
    },
  );
  await fc.assert(property, { seed: SEED, numRuns: effort(20, 400), endOnFailure: process.env.CI !== undefined });
});
