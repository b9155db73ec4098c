// Random histories of private files and git commands, against a model that remembers how all was before each turn.
import fc from 'fast-check';
import { expect, test } from 'vitest';
import type { ScriptedSession } from '../../src/apps/demo/scripted-session.ts';
import { keepCommits } from '../../src/operations/capture/kept-commits.ts';
import type { ExecutionOptions, OperationRequest } from '../../src/operations/index.ts';
import { execute } from '../../src/operations/rewind/execute.ts';
import { planOperation } from '../../src/operations/rewind/planner.ts';
import { collectGarbage } from '../../src/operations/upkeep/gc.ts';
import { actionOn } from '../support/actions.ts';
import { effort, PATIENCE, SEED } from '../support/effort.ts';
import { gitState, richProject } from '../support/rich-project.ts';
import { sh } from '../support/shell.ts';

const COMMANDS = [
  'echo $$ >> .env',
  'mkdir -p notes; echo $$ > notes/$$',
  'rm -rf notes',
  'chmod 700 notes .env',
  'echo $$ >> model.bin',
  'echo $$ >> a.txt',
  'git clean -qfdx',
  'git add -A',
  'git commit -q --allow-empty -am $$',
  'git reset -q --hard HEAD~1',
  'git checkout -qb b$$',
  'git checkout -qf feature/x',
  'git checkout -qf --detach',
  'git branch -D feature/x',
  'git tag -f light',
  'git stash -q',
  'git stash drop -q',
  'git reflog expire --expire=now HEAD main; git gc -q --prune=now',
];

class World {
  readonly sandbox = richProject();
  readonly before = new Map<string, ReturnType<World['state']>>();
  session!: ScriptedSession;

  state() {
    return { files: this.sandbox.state(), git: gitState(this.sandbox) };
  }

  async turn(commands: readonly string[]): Promise<void> {
    const state = this.state();
    await this.session.turn('Work', async () => {
      for (const command of commands) {
        // One that is not possible as things are does nothing.
        await this.session.shell(command, () => sh(this.sandbox, `(${command}) || true`));
        // An installed hook leaves this to a background job, which a hook in this process does not start.
        await keepCommits(this.sandbox.open());
      }
    });
    this.before.set(this.sandbox.checkpoints('prompt').at(-1)?.id as string, state);
  }

  pick(which: number): string {
    return [...this.before.keys()][which % this.before.size] as string;
  }

  async run(request: OperationRequest, options?: ExecutionOptions): Promise<void> {
    const project = this.sandbox.open();
    const { git } = await execute(project, planOperation(project, request, options));
    expect(git?.failed ?? []).toEqual([]);
  }

  async restoreExactly(target: string): Promise<void> {
    await this.run({ kind: 'restore', target, halves: 'code' }, { git: 'steps', include: [''] });
    const [state, wanted] = [this.state(), this.before.get(target)];
    expect(state).toEqual(wanted);
  }
}

const action = actionOn<World>();
const commands = fc.array(fc.constantFrom(...COMMANDS), { minLength: 1, maxLength: 4 });

const actions = fc.oneof(
  { weight: 4, arbitrary: action('turn', [commands], (world, steps) => world.turn(steps)) },
  action('restore', [fc.nat()], (world, which) => world.restoreExactly(world.pick(which))),
  action('restore, undo and redo', [fc.nat()], async (world, which) => {
    const [before, target] = [world.state(), world.pick(which)];
    await world.run({ kind: 'restore', target, halves: 'code' }, { git: 'steps' });
    const after = world.state();
    // Unless they are named, private files that a command has made stay. All else is as it was.
    expect(after.files).toMatchObject(world.before.get(target)?.files ?? {});
    await world.run({ kind: 'undo' });
    expect(world.state()).toEqual(before);
    await world.run({ kind: 'redo' });
    expect(world.state()).toEqual(after);
  }),
  action('gc', [], (world) => collectGarbage(world.sandbox.open())),
);

test('private files and git go back exactly to before any turn, and undo is exact', { timeout: PATIENCE }, async () => {
  const property = fc.asyncProperty(
    fc.array(actions, { minLength: 2, maxLength: 10, size: 'max' }),
    async (history) => {
      const world = new World();
      world.sandbox.save();
      world.session = await world.sandbox.session();
      await world.turn([]);
      for (const { run } of history) await run(world);
      for (const target of world.before.keys()) await world.restoreExactly(target);
      world.sandbox.fsck();
      await world.sandbox.dispose();
    },
  );
  await fc.assert(property, { seed: SEED, numRuns: effort(4, 100), endOnFailure: process.env.CI !== undefined });
});
