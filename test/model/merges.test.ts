// Branches that are edited and merged at random, side by side with a real git repository.
import fs from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { type OperationRequest, Project } from '../../src/operations/index.ts';
import { actionOn } from '../support/actions.ts';
import { effort, PATIENCE, SEED } from '../support/effort.ts';
import { Sandbox } from '../support/sandbox.ts';

const BRANCHES = ['main', 'red', 'blue'];

/** No two files have a line in common, so neither side sees a rename. */
const textOf = (name: string, values: readonly number[]): string =>
  values
    .map(
      (value, slot) =>
        `${name} ${slot} = ${value}\n${[1, 2, 3, 4].map((line) => `${name} ${slot}.${line}\n`).join('')}`,
    )
    .join('');

class Twins {
  readonly sandbox = new Sandbox({ git: false });
  readonly twin = join(this.sandbox.home, 'twin');
  branch = 'main';
  /** The merges that git found to have more than one base. */
  crissCrossed = 0;
  #commits = 0;

  git(...args: string[]) {
    return this.sandbox.exec('git', ['-c', 'user.name=Test', '-c', 'user.email=test@example.com', ...args], {
      cwd: this.twin,
    });
  }

  async start(): Promise<this> {
    fs.mkdirSync(this.twin);
    this.git('init', '--quiet', '--initial-branch=main');
    await this.write({ a: textOf('a', [0, 0]) });
    for (const name of BRANCHES.slice(1)) {
      this.git('checkout', '--quiet', '-b', name);
      await this.run({ kind: 'branch', name });
      this.branch = name;
    }
    return this;
  }

  async run(request: OperationRequest): Promise<readonly string[]> {
    const project = Project.open(this.sandbox.host);
    const plan = project.plan(request);
    // A merge whose only conflicts cannot be written is recorded here too, since git has to commit something.
    if (plan.isNeedless && plan.kept.length === 0) return [];
    return (await project.execute(plan)).conflicts;
  }

  async write(files: Record<string, string | null>): Promise<void> {
    for (const [name, text] of Object.entries(files)) {
      for (const file of [this.sandbox.path(name), join(this.twin, name)]) {
        if (text === null) fs.rmSync(file, { force: true });
        else fs.writeFileSync(file, text);
      }
    }
    this.git('add', '--all');
    // Two branches that made the same commit within one second would share it, so each has a message of its own.
    this.git('commit', '--quiet', '--allow-empty', '-m', `Change ${++this.#commits}`);
    await Project.openOrCreate(this.sandbox.host).save();
  }

  async switchTo(branch: string): Promise<void> {
    if (branch === this.branch) return;
    this.git('checkout', '--quiet', branch);
    await this.run({ kind: 'switch', branch });
    this.branch = branch;
  }

  async merge(name: string): Promise<void> {
    if (name === this.branch) return;
    if (this.git('merge-base', '--all', 'HEAD', name).stdout.trim().includes('\n')) this.crissCrossed++;
    this.git('merge', '--quiet', '--no-ff', '--no-edit', name);
    const expected = this.git('diff', '--name-only', '--diff-filter=U').stdout.split('\n').filter(Boolean);
    const conflicts = await this.run({
      kind: 'merge',
      name,
      tip: (await Project.open(this.sandbox.host).resolve(name)).id,
    });
    expect(conflicts.toSorted()).toEqual(expected);
    if (expected.length > 0) await this.write(Object.fromEntries(expected.map((path) => [path, textOf(path, [9, 9])])));
    expect(this.sandbox.files()).toEqual(this.sandbox.files(this.twin));
  }
}

test.each([
  ['deletes', null],
  ['edits', textOf('b', [2, 0])],
])('after a criss-cross, a merge takes a branch that %s what one ancestor added', async (_, text) => {
  const twins = await new Twins().start();
  await twins.switchTo('red');
  await twins.write({ b: textOf('b', [1, 0]) });
  await twins.switchTo('blue');
  await twins.merge('red');
  await twins.switchTo('main');
  await twins.write({ a: textOf('a', [1, 0]) });
  for (const branch of ['blue', 'red']) {
    await twins.switchTo(branch);
    await twins.merge('main');
  }
  await twins.write({ b: text });
  await twins.switchTo('blue');
  await twins.merge('red');
  expect([twins.crissCrossed, twins.sandbox.read('b')]).toEqual([1, text]);
});

test('after a criss-cross of an edit and a deletion, the edit is not taken for something that both sides had', async () => {
  const twins = await new Twins().start();
  await twins.switchTo('main');
  await twins.write({ b: textOf('b', [9, 0]) });
  for (const branch of ['red', 'blue']) {
    await twins.switchTo(branch);
    await twins.merge('main');
  }
  await twins.write({ b: null });
  await twins.switchTo('red');
  await twins.merge('blue');
  await twins.switchTo('main');
  await twins.write({ b: textOf('b', [3, 0]) });
  await twins.switchTo('blue');
  await twins.merge('main');
  await twins.switchTo('main');
  await twins.merge('red');
  await twins.write({ b: textOf('b', [3, 9]) });
  await twins.merge('blue');
  expect([twins.crissCrossed, twins.sandbox.read('b')]).toEqual([1, textOf('b', [3, 9])]);
});

test('a merge of changes that cancel out is recorded, so a third branch does not bring them back', async () => {
  const twins = await new Twins().start();
  await twins.switchTo('red');
  await twins.write({ b: textOf('b', [1, 0]) });
  await twins.switchTo('blue');
  await twins.merge('red');
  await twins.switchTo('red');
  await twins.write({ b: null });
  await twins.switchTo('main');
  for (const branch of ['red', 'blue']) await twins.merge(branch);
  expect(twins.sandbox.read('b')).toBeNull();
});

const step = actionOn<Twins>();
const branch = fc.constantFrom(...BRANCHES);
const change = fc.tuple(fc.constantFrom('a', 'b', 'c', 'd'), fc.nat(2), fc.integer({ min: 1, max: 999 }));

/** Slot 2 deletes the file. */
async function edit(twins: Twins, on: string, [name, slot, value]: [string, number, number]): Promise<void> {
  await twins.switchTo(on);
  const old = twins.sandbox.read(name) ?? textOf(name, [0, 0]);
  const edited = old.replace(new RegExp(`(?<=^${name} ${slot} = ).*`, 'm'), `${value}`);
  await twins.write({ [name]: slot === 2 ? null : edited });
}

async function merge(twins: Twins, on: string, other: string): Promise<void> {
  await twins.switchTo(on);
  await twins.merge(other);
}

/** Leaves two branches that have each merged the other's earlier tip. Single merges seldom come to that by chance. */
async function crissCross(twins: Twins, [left, right, third]: string[], ...changes: [string, number, number][]) {
  await edit(twins, left, changes[0]);
  await edit(twins, right, changes[1]);
  await merge(twins, third, left);
  await merge(twins, left, right);
  await merge(twins, right, third);
}

const actions = fc.oneof(
  { weight: 7, arbitrary: step('edit', [branch, change], edit) },
  { weight: 7, arbitrary: step('merge', [branch, branch], merge) },
  {
    weight: 1,
    arbitrary: step('criss-cross', [fc.shuffledSubarray(BRANCHES, { minLength: 3 }), change, change], crissCross),
  },
);

test('random merges give the files and the conflicts that git gives', { timeout: PATIENCE }, async () => {
  let crissCrossed = 0;
  const property = fc.asyncProperty(fc.array(actions, { minLength: 20, maxLength: 40 }), async (history) => {
    const twins = await new Twins().start();
    for (const { run } of history) await run(twins);
    crissCrossed += twins.crissCrossed;
    await twins.sandbox.dispose();
  });
  await fc.assert(property, { seed: SEED, numRuns: effort(12, 300), endOnFailure: process.env.CI !== undefined });
  expect(crissCrossed).toBeGreaterThan(0);
});
