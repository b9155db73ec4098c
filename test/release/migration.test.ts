// The migration from format 1, on the stores that 0.2.0 left for one conversation in three worktrees and a second repository.
import fs from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { ScriptedSession } from '../../src/apps/demo/scripted-session.ts';
import { processInfo } from '../../src/base/processes.ts';
import { Project, storesFolder, takeLock } from '../../src/operations/index.ts';
import { encodeEntry } from '../../src/store/journal-line.ts';
import { storeFolder } from '../../src/store/places.ts';
import { effort, PATIENCE, seededRandom } from '../support/effort.ts';
import { FIXTURES, type Sandbox, until } from '../support/sandbox.ts';
import { digestsIn, PLACES } from './places.ts';
import { unpackHome } from './unpack.ts';

function unpack() {
  const text = fs.readFileSync(join(FIXTURES, 'release-0.2.0/places.json'), 'utf8');
  const { sandbox: oldName, stores } = JSON.parse(text);
  const { sandbox, moved } = unpackHome(join(FIXTURES, 'release-0.2.0/places.tar.gz'), oldName, stores);
  return { sandbox, expected: JSON.parse(moved(text)) };
}

const projectIn = (sandbox: Sandbox, place: string) =>
  Project.open({ ...sandbox.host, cwd: join(sandbox.home, place) });
const oldStore = (sandbox: Sandbox, place: string) => storeFolder(sandbox.host, join(sandbox.home, place));

/** All that a migration could lose or get wrong, in a form that does not depend on the sandbox. */
function essence(sandbox: Sandbox): unknown {
  const places = PLACES.map((place) => {
    const project = projectIn(sandbox, place);
    const rows = project
      .log({ all: true })
      .map(({ checkpoint: { id, tree, extra, description }, rewound }) => [id, tree, extra, description, rewound]);
    const turns = project.conversations().map((each) => each.turns.map(({ prompt }) => prompt));
    return { rows, turns, pins: project.names().pins };
  });
  const { store } = sandbox;
  const local = ['review.json', 'kept'].map((name) => fs.existsSync(store.localPath(name)));
  const undo = store.summary().undo.map(({ safety }) => safety);
  return JSON.parse(JSON.stringify({ places, local, undo }).replaceAll(sandbox.folder, ''));
}

test('the worktrees come to share one store, and no copy of a prompt is left', () => {
  const { sandbox } = unpack();
  const rows = sandbox
    .json('log', '--worktrees')
    .filter(({ prompt }: { prompt: string }) => prompt?.startsWith('Work on'));
  expect(rows.map(({ prompt, worktree }: Record<string, string>) => [prompt, worktree])).toEqual([
    ['Work on the rest', join(sandbox.home, 'project-api')],
    ['Work on the api', sandbox.project],
  ]);
  const stores = new Set(sandbox.json('projects').map(({ store }: { store: string }) => store));
  expect([stores.size, fs.readdirSync(storesFolder(sandbox.host)).length]).toEqual([2, 2]);
  expect(sandbox.read(sandbox.store.journal.file)?.match(/"prompt":"Work on the rest"/g)).toHaveLength(1);
  sandbox.fsck();
});

/** Node kills itself at the file operation of that number, among those that change something. */
const KILLER = `const fs = require('node:fs');
let left = Number(process.env.KILL_AT);
for (const name of ['renameSync', 'linkSync', 'rmSync', 'writeFileSync', 'appendFileSync', 'mkdirSync', 'fsyncSync']) {
  const real = fs[name];
  fs[name] = (...args) => (--left === 0 ? process.kill(process.pid, 'SIGKILL') : real(...args));
}
process.on('exit', () => process.stderr.write('operations: ' + (Number(process.env.KILL_AT) - left)));`;

function runKilledAt(sandbox: Sandbox, operation: number, place: string) {
  sandbox.write(join(sandbox.folder, 'killer.cjs'), KILLER);
  const env = { NODE_OPTIONS: `--require ${sandbox.folder}/killer.cjs`, KILL_AT: String(operation) };
  return sandbox.exec('rewind-tui', ['log'], { env, cwd: join(sandbox.home, place) });
}

test('killed at 100 random moments, it is finished by the next command, and loses nothing', {
  timeout: PATIENCE,
}, async () => {
  const first = unpack();
  const operations = Number(/operations: (\d+)/.exec(runKilledAt(first.sandbox, 1e9, 'project').stderr)?.[1]);
  expect(operations).toBeGreaterThan(100);
  const whole = essence(first.sandbox);
  const random = seededRandom();
  const pick = <T>(items: readonly T[]) => items[Math.floor(random() * items.length)] as T;
  let kills = 0;
  while (kills < effort(100, 1000)) {
    const { sandbox, expected } = unpack();
    // The second kill falls in the attempt to finish it.
    const moments = [0, 1].map(() => 1 + Math.floor(random() * operations));
    for (const moment of moments) kills += Number(runKilledAt(sandbox, moment, pick(PLACES)).status === null);
    projectIn(sandbox, pick(PLACES));
    expect(essence(sandbox), `killed at ${moments}`).toEqual(whole);
    sandbox.fsck();
    const place = pick(PLACES);
    const project = projectIn(sandbox, place);
    for (const pin of ['start', 'end']) {
      const { id } = await project.resolve(pin);
      await project.execute(
        project.plan({ kind: 'restore', target: id, halves: 'code', meansWholeProject: true }, { include: [''] }),
      );
    }
    expect(digestsIn(sandbox, place), `killed at ${moments}`).toEqual(expected.ends[place]);
    await sandbox.dispose();
  }
});

test('a large store is migrated in the background, and a turn that is recorded meanwhile is part of it', async () => {
  const { sandbox } = unpack();
  const journal = join(oldStore(sandbox, 'project-ui'), 'journal.jsonl');
  fs.appendFileSync(journal, encodeEntry({ type: 'later', padding: 'x'.repeat(5e6) } as never));
  // With this held, the job cannot finish before the hooks have run.
  const release = await takeLock(join(oldStore(sandbox, 'library'), 'upkeep-lock'), 0);
  const tree = join(sandbox.home, 'project-ui');
  const session = await new ScriptedSession(sandbox.home, tree, (payload) => sandbox.fire(payload)).start();
  await session.turn('Meanwhile', () => session.write('new.txt', 'new'));
  expect(fs.existsSync(journal)).toBe(true);
  release();
  await until(() => !fs.existsSync(journal), 'the migration', 30_000);
  await session.turn('Afterwards', () => session.write('later.txt', 'later'));
  sandbox.ok('back', '2', '--yes', '-C', tree);
  expect(Object.keys(sandbox.files(tree)).filter((path) => /new|later|made/.test(path))).toEqual(['made.txt']);
  expect(sandbox.read(sandbox.store.journal.file)).toContain('"type":"later"');
});

test('a recorder of the older version is stopped first', async () => {
  const { sandbox } = unpack();
  const { child, done } = sandbox.start('sleep', ['600']);
  const mark = `record-old-${child.pid}-${processInfo(child.pid as number)?.started}`;
  sandbox.write(join(oldStore(sandbox, 'project-api'), 'local/jobs', mark), '');
  sandbox.ok('log');
  expect((await done).status).toBeNull();
});
