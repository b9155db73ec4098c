import fs from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { TIER_SCHEMA } from '../../../src/base/config/schemas.ts';
import { DEFAULTS } from '../../../src/base/config/settings.ts';
import { BUILT_IN_TIERS, type Tier } from '../../../src/base/config/tiers.ts';
import { checkpointDetails } from '../../../src/model/checkpoint-details.ts';
import { listCheckpoints } from '../../../src/model/log.ts';
import { type EditFacts, isMajorEdit, isRisky, type RecentEdits } from '../../../src/operations/capture/policy.ts';
import { FIXTURES, Sandbox } from '../../support/sandbox.ts';

const tier = (name: string) => BUILT_IN_TIERS.get(name) as Tier;

/**
 * About half an hour of work: 8 prompts, 3 new files, 19 edits of mixed size, and 12 commands of which 3 change files.
 * A tool call takes 12 s, and the user thinks for 2 minutes before each prompt.
 */
async function typicalSession(sandbox: Sandbox): Promise<void> {
  sandbox.writeAll({ 'package.json': '{}\n', 'app.ts': '\n', 'db.ts': '\n', 'README.md': '\n' });
  const session = await sandbox.session();
  const edit = (path: string, size: number) => () => session.edit(path, '\n', `${'x'.repeat(size)}\n`);
  const create = (path: string) => () => session.write(path, `${'y'.repeat(900)}\n`);
  const look = (command: string) => () => session.shell(command, () => {});
  const change = (command: string, path: string) => () =>
    session.shell(command, () => sandbox.write(path, `${command}\n`));
  const test = look('npm test');
  const turns = {
    'How does login work?': [look('grep -r login .'), look('git log')],
    'Add a rate limiter': [
      change('npm i limiter', 'lock'),
      create('limit.ts'),
      edit('app.ts', 40),
      edit('app.ts', 300),
      test,
    ],
    'The test fails': [test, edit('limit.ts', 8), test],
    'Add tests for it': [create('limit.test.ts'), test, edit('limit.test.ts', 120), edit('limit.test.ts', 10), test],
    'Store the counts in the database': [
      edit('db.ts', 400),
      edit('limit.ts', 200),
      edit('limit.ts', 30),
      create('001.sql'),
      change('npm run migrate', 'schema'),
      edit('app.ts', 20),
      test,
    ],
    'Rename it to throttle': [edit('limit.ts', 6), edit('app.ts', 6), edit('limit.test.ts', 6), edit('db.ts', 6), test],
    'Add a script and document it': [edit('package.json', 30), edit('README.md', 500), edit('README.md', 15)],
    'Tidy up': [change('npm run format', 'app.ts'), edit('db.ts', 12), edit('limit.ts', 60)],
  };
  for (const [prompt, steps] of Object.entries(turns)) {
    sandbox.skew += 120_000;
    await session.turn(prompt, async () => {
      for (const step of steps) {
        sandbox.skew += 12_000;
        await step();
      }
    });
  }
}

test.each([
  ['minimal', 2, 5],
  ['balanced', 5, 15],
  ['aggressive', 15, 40],
])('a typical session under %s has %i to %i major checkpoints besides prompts', async (name, fewest, most) => {
  const sandbox = new Sandbox();
  sandbox.env.CHECKPOINT_TIER = name;
  await typicalSession(sandbox);
  const { store } = sandbox;
  const major = [...listCheckpoints(store)]
    .map(({ checkpoint }) => checkpoint)
    .filter(({ trigger }) => trigger !== 'prompt');
  const forNothing = major.filter(
    (one) => one.trigger === 'pre-tool' && checkpointDetails(store, one).changes.length === 0,
  );
  process.stdout.write(
    `${name}: ${major.length} major checkpoints, ${forNothing.length} before a step that changed nothing\n`,
  );
  expect(major.length).toBeGreaterThanOrEqual(fewest);
  expect(major.length).toBeLessThanOrEqual(most);
  if (name === 'balanced') expect(forNothing.length / major.length).toBeLessThan(0.1);
  expect(sandbox.checkpoints('prompt')).toHaveLength(8);
  expect(sandbox.captured()).toEqual(sandbox.files());
});

test('the aggressive tier flags 80% of the risky prompts, and few others', () => {
  const labelled: { prompt: string; risky: boolean }[] = JSON.parse(
    fs.readFileSync(join(FIXTURES, 'risky-prompts.json'), 'utf8'),
  );
  const flagged = (label: boolean, name = 'aggressive') => {
    const own = labelled.filter(({ risky }) => risky === label);
    return own.filter(({ prompt }) => isRisky(prompt, tier(name), DEFAULTS)).length / own.length;
  };
  process.stdout.write(`Flagged: ${flagged(true)} of the risky prompts, ${flagged(false)} of the others\n`);
  expect(flagged(true)).toBeGreaterThanOrEqual(0.8);
  expect(flagged(false)).toBeLessThan(0.2);
  expect(flagged(true, 'balanced')).toBe(0);
});

describe('under balanced, an edit', () => {
  test.each<[string, Partial<EditFacts>, RecentEdits, boolean]>([
    ['of 49 characters', { size: 49 }, { edits: [] }, false],
    ['of 50 characters', { size: 50 }, { edits: [] }, true],
    ['of a critical file', { paths: ['web/vite.config.ts'] }, { edits: [] }, true],
    ['that is the third in a minute', {}, { edits: [41_000, 90_000] }, true],
    ['that is the third in two minutes', {}, { edits: [1000, 90_000] }, false],
    ['during the cooldown', { size: 500 }, { edits: [], majorEdit: 71_000 }, false],
    ['after the cooldown', { size: 500 }, { edits: [], majorEdit: 70_000 }, true],
    ['outside the project', { size: 500, paths: [] }, { edits: [] }, false],
  ])('%s', (_, facts, recent, isMajor) => {
    const edit = { paths: ['a.ts'], size: 1, createsFile: false, ...facts };
    expect(isMajorEdit(edit, recent, tier('balanced'), DEFAULTS, 100_000)).toBe(isMajor);
  });
});

test('the built-in tiers fit the schema, and a user can override one or add one', async () => {
  for (const builtIn of BUILT_IN_TIERS.values()) expect(TIER_SCHEMA.parse(builtIn)).toEqual(builtIn);
  const sandbox = new Sandbox();
  sandbox.write(join(sandbox.home, '.config/rewind-tui/tiers/quiet.json'), '{ "captures": ["prompt"], } // mine');
  sandbox.ok('config', 'set', 'tier', 'quiet');
  const session = await sandbox.session();
  await session.turn('Write', () => session.write('a', 'a'));
  expect(sandbox.checkpoints().map(({ trigger }) => trigger)).toEqual(['prompt']);
});
