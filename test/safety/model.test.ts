// Random histories against a model that simply remembers what the files were at each checkpoint.
import fc from 'fast-check';
import { expect, test } from 'vitest';
import type { ScriptedSession } from '../../src/apps/demo/scripted-session.ts';
import { DAY } from '../../src/base/durations.ts';
import { pin } from '../../src/operations/capture/pins.ts';
import { saveCheckpoint } from '../../src/operations/capture/save.ts';
import type { OperationRequest } from '../../src/operations/index.ts';
import { execute } from '../../src/operations/rewind/execute.ts';
import { planOperation } from '../../src/operations/rewind/planner.ts';
import { collectGarbage } from '../../src/operations/upkeep/gc.ts';
import { currentBranch } from '../../src/store/summary.ts';
import { actionOn } from '../support/actions.ts';
import { effort, PATIENCE, SEED } from '../support/effort.ts';
import { type FileOperation, perform, plainOperation } from '../support/file-operations.ts';
import { Sandbox } from '../support/sandbox.ts';

type Files = Record<string, string>;

class World {
  readonly sandbox = new Sandbox();
  readonly states = new Map<string, Files>();
  readonly pinned = new Set<string>();
  readonly sessions: ScriptedSession[] = [];

  /** Notes the files for each checkpoint that is new. */
  note(files = this.sandbox.state()): void {
    for (const { id } of this.sandbox.checkpoints()) if (!this.states.has(id)) this.states.set(id, files);
  }

  async start(): Promise<void> {
    const { sandbox } = this;
    sandbox.configure({ retention: { checkpoints: 6 } });
    sandbox.write('tracked', 'x');
    sandbox.commit();
    const fire = sandbox.fire.bind(sandbox);
    sandbox.fire = (payload) => fire(payload).then(() => this.note());
    this.sessions.push(await sandbox.session(), await sandbox.session());
  }

  pick(which: number): string {
    const all = this.sandbox.checkpoints();
    return all[which % all.length]?.id as string;
  }

  apply(steps: readonly FileOperation[]): void {
    for (const step of steps) perform(this.sandbox, step);
  }

  async run(request: OperationRequest): Promise<void> {
    const { sandbox } = this;
    const before = sandbox.state();
    const project = sandbox.open();
    const plan = planOperation(project, request);
    const { safety, conversation, written, deleted } = await execute(project, plan);
    expect([...written, ...deleted].sort()).toEqual(plan.files.map(({ path }) => path).sort());
    this.states.set(safety as string, before);
    this.note();
    if (conversation) this.sessions.push(await sandbox.session('process', conversation.session as string));
  }

  /** Runs an operation, and checks that undo and redo are exact. */
  async reversibly(request: OperationRequest): Promise<void> {
    const before = this.sandbox.state();
    await this.run(request);
    const after = this.sandbox.state();
    await this.run({ kind: 'undo' });
    expect(this.sandbox.state()).toEqual(before);
    await this.run({ kind: 'redo' });
    expect(this.sandbox.state()).toEqual(after);
  }

  async restoreExactly(target: string, halves?: 'code'): Promise<void> {
    await this.run({ kind: 'restore', target, scope: 'everything', halves });
    expect(this.sandbox.state()).toEqual(this.states.get(target));
  }
}

const edits = fc.array(plainOperation, { minLength: 1, maxLength: 4 });
const action = actionOn<World>();

const actions = fc.oneof(
  { weight: 2, arbitrary: action('edit', [edits], (world, steps) => world.apply(steps)) },
  {
    weight: 4,
    arbitrary: action('turn', [fc.nat(1), edits], (world, which, steps) => {
      const session = world.sessions.at(-1 - which) as ScriptedSession;
      return session.turn('Work', () => session.shell('work', () => world.apply(steps)));
    }),
  },
  action('save', [], (world) => saveCheckpoint(world.sandbox.open()).then(() => world.note())),
  action('restore', [fc.nat()], (world, which) => world.restoreExactly(world.pick(which))),
  action('restore and undo', [fc.nat(), fc.constantFrom(undefined, 'everything' as const)], (world, which, scope) => {
    const request = { kind: 'restore', target: world.pick(which), scope } as const;
    const isQuestion = planOperation(world.sandbox.open(), request).obstacle?.kind === 'same-lines';
    return world.reversibly(isQuestion ? { ...request, scope: 'agent' } : request);
  }),
  action('undo or redo', [fc.constantFrom('undo' as const, 'redo' as const)], async (world, kind) => {
    if (world.sandbox.store.summary()[kind].length === 0) return;
    const expected = world.states.get(world.sandbox.store.summary()[kind].at(-1)?.safety as string);
    await world.run({ kind, scope: 'everything' });
    expect(world.sandbox.state()).toEqual(expected);
  }),
  action('branch', [fc.option(fc.nat())], (world, which) => {
    const name = `b${world.states.size}`;
    return world.reversibly({ kind: 'branch', name, from: which === null ? undefined : world.pick(which) });
  }),
  action('switch or merge', [fc.nat(), fc.boolean()], async (world, which, merges) => {
    const { store } = world.sandbox;
    const others = store.summary().branches.filter(({ name }) => name !== currentBranch(store.summary()));
    const other = others[which % others.length];
    if (!other) return;
    if (merges) return world.reversibly({ kind: 'merge', name: other.name, tip: other.tip });
    await world.reversibly({ kind: 'switch', branch: other.name });
    expect(world.sandbox.state()).toEqual(world.states.get(other.tip));
  }),
  action('revert or pick', [fc.nat(), fc.boolean()], (world, which, reverts) => {
    return world.reversibly({ kind: reverts ? 'revert' : 'pick', target: world.pick(which) });
  }),
  action('pin', [fc.nat()], (world, which) => {
    const id = world.pick(which);
    world.pinned.add(id);
    return pin(world.sandbox.open(), `pin-${id}`, id);
  }),
  action('gc', [fc.nat(40)], (world, days) => {
    world.sandbox.skew += days * DAY;
    return collectGarbage(world.sandbox.open());
  }),
);

test('every surviving checkpoint restores byte for byte, and undo is exact', { timeout: PATIENCE }, async () => {
  const property = fc.asyncProperty(
    fc.array(actions, { minLength: 1, maxLength: 24, size: 'max' }),
    async (history) => {
      const world = new World();
      const { sandbox } = world;
      await world.start();
      const repository = sandbox.state(sandbox.path('.git'));
      for (const { run } of history) await run(world);
      const surviving = sandbox.checkpoints().map(({ id }) => id);
      expect(surviving).toEqual(expect.arrayContaining([...world.pinned]));
      for (const id of surviving) await world.restoreExactly(id, 'code');
      expect(sandbox.state(sandbox.path('.git'))).toEqual(repository);
      sandbox.fsck();
      await sandbox.dispose();
    },
  );
  await fc.assert(property, { seed: SEED, numRuns: effort(15, 300), endOnFailure: process.env.CI !== undefined });
});
