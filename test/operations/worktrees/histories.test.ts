// Random histories over worktrees that are added, renamed, removed and brought back, a second repository, and a clock
// that jumps.
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { DAY, MINUTE } from '../../../src/base/durations.ts';
import { Project } from '../../../src/operations/index.ts';
import { actionOn } from '../../support/actions.ts';
import { effort, PATIENCE, SEED } from '../../support/effort.ts';
import { type Agent, Wanderings } from './world.ts';

const act = actionOn<Wanderings>();
const who = fc.nat(1);
const where = fc.nat(20);
const agentOf = (world: Wanderings, which: number) => world.agents[which] as Agent;
const kinds = fc.constantFrom(...(['here', 'move', 'move', 'subagent', 'reach', 'remove'] as const));
const steps = fc.array(fc.tuple(kinds, where), { maxLength: 4 });
const rarely = fc.nat(4).map((number) => number === 0);

const actions = fc.oneof(
  {
    weight: 8,
    arbitrary: act('turn', [who, steps, rarely], (world, which, list, stops) =>
      world.turn(agentOf(world, which), list, stops),
    ),
  },
  {
    weight: 4,
    arbitrary: act('back', [who, fc.integer({ min: 1, max: 3 }), where, rarely], (world, which, turns, from, undoes) =>
      world.back(agentOf(world, which), turns, from, undoes),
    ),
  },
  { weight: 2, arbitrary: act('write by hand', [where], (world, which) => world.writeByHand(which)) },
  act('add a worktree', [], (world) => world.addWorktree()),
  act('rename', [where], (world, which) => world.rename(which)),
  {
    weight: 2,
    arbitrary: act('set the clock', [fc.constantFrom(-DAY, -MINUTE, MINUTE, DAY)], (world, by) => {
      world.sandbox.skew += by;
    }),
  },
  act('gc', [], async (world) => void (await Project.openOrCreate(world.sandbox.host).collectGarbage())),
);

test('the files, the log, the conversations and blame agree with an account of their own', {
  timeout: PATIENCE,
}, async () => {
  const property = fc.asyncProperty(
    fc.array(actions, { minLength: 8, maxLength: 30, size: 'max' }),
    async (history) => {
      const world = new Wanderings();
      await world.start();
      for (const { run } of history) {
        await run(world);
        world.checkFiles();
      }
      await world.checkReadings();
      world.sandbox.fsck();
      await world.sandbox.dispose();
    },
  );
  await fc.assert(property, { seed: SEED, numRuns: effort(20, 400), endOnFailure: process.env.CI !== undefined });
});

test('a worktree comes back although the turn that removed it began in another repository', async () => {
  const world = new Wanderings();
  await world.start();
  const agent = agentOf(world, 0);
  await world.turn(agent, [['move', 1]], false);
  await world.turn(
    agent,
    [
      ['move', 0],
      ['remove', 2],
    ],
    false,
  );
  expect(world.folders[2]?.removedBy).toBeDefined();
  await world.back(agent, 2, 0, false);
  world.checkFiles();
});

test.each([0, -DAY])(
  'a worktree comes back again after an undo has removed it, with the clock off by %i',
  async (skew) => {
    const world = new Wanderings();
    await world.start();
    const agent = agentOf(world, 0);
    await world.turn(agent, [['remove', 2]], true);
    await world.back(agent, 1, 0, true);
    world.sandbox.skew = skew;
    await world.turn(agent, [], true);
    await world.back(agent, 2, 0, false);
    world.checkFiles();
  },
);

test('a rewind that was made while the clock was ahead is not taken back with a later turn', async () => {
  const world = new Wanderings();
  await world.start();
  const agent = agentOf(world, 0);
  await world.turn(agent, [['move', 1]], true);
  world.sandbox.skew = DAY;
  await world.back(agent, 1, 0, false);
  world.sandbox.skew = 0;
  for (const undoes of [true, false]) {
    await world.turn(agent, [], true);
    if (!undoes) await world.turn(agent, [], true);
    await world.back(agent, 1, 0, undoes);
    world.checkFiles();
  }
});
