import { randomBytes } from 'node:crypto';
import fs from 'node:fs';
import fc from 'fast-check';
import { expect, onTestFinished, test, vi } from 'vitest';
import { saveCheckpoint } from '../../../src/operations/capture/save.ts';
import { takeSnapshot } from '../../../src/operations/core/take-snapshot.ts';
import { HOOK_LIMIT, handleHook, ResidentEngine } from '../../../src/operations/index.ts';
import { effort, PATIENCE, SEED } from '../../support/effort.ts';
import { anyOperation, perform } from '../../support/file-operations.ts';
import { Sandbox, until } from '../../support/sandbox.ts';
import { heldPrivately, numbered, projectWith, sh } from '../../support/shell.ts';

test('ignored files are captured, but for dependencies, caches and logs', () => {
  const sandbox = projectWith({
    '.env': 'a',
    'sub/.env': 'b',
    'notes/deep/plan.md': 'c',
    'debug.log': 'no',
    'data/.claude/scheduled_tasks.lock': 'no',
    'node_modules/left-pad/index.js': 'no',
    'data/node_modules/x': 'no',
    'data/env/pyvenv.cfg': 'no',
    'data/env/lib/x.py': 'no',
    'data/thumbs/CACHEDIR.TAG': 'no',
    '.mypy_cache/.gitignore': '*\n',
    '.mypy_cache/CACHEDIR.TAG': 'no',
    '.mypy_cache/3.12/a.json': 'no',
  });
  sandbox.save();
  expect(heldPrivately(sandbox)).toEqual(['.env', 'notes/deep/plan.md', 'sub/.env']);
  expect(Object.keys(sandbox.captured())).toEqual(['.gitignore', 'a.txt']);
  expect(sandbox.ok('status')).toMatch(/Private +3 ignored files protected: \.env, notes\/, sub\/\.env\n/);
  sandbox.ok('gc');
  sandbox.fsck();
});

test('.rewindignore bars a path, and adds one', () => {
  const sandbox = projectWith({ '.env': 'a', 'notes/a': 'b', 'notes/diary/b': 'c', 'data/cache/c': 'd' });
  sandbox.write('.rewindignore', '.env\nnotes/diary/\n!data/cache/\n');
  sandbox.save();
  expect(heldPrivately(sandbox)).toEqual(['data/cache/c', 'notes/a']);
  expect(sandbox.ok('status')).toContain('barred by .rewindignore: .env, notes/diary/');
});

test('init says that they are kept, and one setting turns it off', () => {
  const sandbox = projectWith({ '.env': 'KEY=1' });
  expect(sandbox.ok('init', '--agent', 'claude', '--dry-run')).toContain('config set private.enabled false');
  sandbox.ok('config', 'set', 'private.enabled', 'false');
  sandbox.save();
  expect([heldPrivately(sandbox), fs.existsSync(sandbox.objectFile('KEY=1'))]).toEqual([[], false]);
  expect(sandbox.ok('status')).toMatch(/Private +not captured/);
  sandbox.ok('config', 'set', 'private.enabled', 'true');
  sandbox.save();
  expect(heldPrivately(sandbox)).toEqual(['.env']);
});

test('over the budget, small folders come first, and status names the rest', () => {
  const sandbox = projectWith({
    '.env': 'a',
    'huge.bin': randomBytes(30_000),
    ...numbered('notes', 3),
    ...numbered('data', 9),
  });
  sandbox.configure({ private: { files: 6, fileMegabytes: 0.02 } });
  sandbox.save();
  expect(heldPrivately(sandbox)).toEqual(['.env', 'data/0', 'data/1', 'notes/0', 'notes/1', 'notes/2']);
  const status = sandbox.ok('status');
  expect(status).toMatch(/Unprotected +over the budget: data\/2, .* and 1 more/);
  expect(status).toMatch(/Unprotected +too big: huge\.bin/);

  // What gets room again is read again, although clean-up has been by.
  sandbox.ok('gc');
  sandbox.remove('notes');
  sandbox.save();
  expect(heldPrivately(sandbox)).toEqual(['.env', 'data/0', 'data/1', 'data/2', 'data/3', 'data/4']);
  sandbox.fsck();
});

test('a folder with far more files than the budget is left out as a whole', () => {
  const sandbox = projectWith({ 'data/readme': 'a', ...numbered('data/images', 1100) });
  sandbox.configure({ private: { files: 50 } });
  sandbox.save();
  expect(heldPrivately(sandbox)).toEqual(['data/readme']);
  expect(sandbox.json('status').private.leftOut).toEqual([
    { path: 'data/images', isFolder: true, reason: 'over-budget' },
  ]);
});

test('a scan never looks into node_modules, and opens only the private file that changed', async () => {
  const sandbox = projectWith({
    ...numbered('notes', 20),
    ...numbered('node_modules/a', 3),
    ...numbered('data/node_modules', 3),
  });
  const written = Date.now();
  await until(() => Date.now() - written > 100, 'the times to settle');
  const spies = (['readdirSync', 'lstatSync', 'openSync'] as const).map((name) => vi.spyOn(fs, name));
  onTestFinished(() => void vi.restoreAllMocks());
  const touched = (index: number) => spies[index]?.mock.calls.map(([path]) => String(path)) ?? [];
  await saveCheckpoint(sandbox.open());
  expect(
    [0, 1, 2].flatMap(touched).filter((path) => path.startsWith(sandbox.project) && path.includes('node_modules')),
  ).toEqual([]);

  sandbox.write('notes/7', 'changed');
  vi.clearAllMocks();
  await saveCheckpoint(sandbox.open());
  expect(touched(2).filter((path) => path.startsWith(sandbox.path('notes')))).toEqual([sandbox.path('notes/7')]);
});

test('a large file is stored in pieces, which survive clean-up and which plain git can put together', () => {
  const content = randomBytes(1_500_000);
  const sandbox = projectWith({ 'big.bin': content });
  const id = sandbox.save();
  sandbox.write('big.bin', content.subarray(5));
  sandbox.save();
  sandbox.ok('gc');
  sandbox.ok('restore', id, '--yes', '--', 'big.bin');
  expect(fs.readFileSync(sandbox.path('big.bin')).equals(content)).toBe(true);
  const recover = `git --git-dir=${sandbox.store.folder} archive ${sandbox.checkpoints()[0]?.extra} private | tar -x`;
  sh(sandbox, `${recover}; cat private/big.bin/*/* | cmp - ${sandbox.path('big.bin')}`, sandbox.env.TMPDIR);
});

test("within any budget, the recorder's private files equal a full scan's", { timeout: PATIENCE }, async () => {
  const batches = fc.array(fc.array(anyOperation, { maxLength: 6 }), { minLength: 4, maxLength: 12 });
  const property = fc.asyncProperty(batches, fc.constantFrom(1, 3, 100), async (steps, files) => {
    const sandbox = new Sandbox();
    sandbox.configure({ private: { files } });
    sandbox.writeAll({ '.git/info/exclude': 'a\n', 'a/a/a': '1', 'a/b': '22', 'b/a': '333' });
    const engine = new ResidentEngine(sandbox.open(), sandbox.env.TMPDIR as string);
    sandbox.onDispose(() => engine.watcher.close());
    const payload = Buffer.from(
      JSON.stringify({ hook_event_name: 'PreCompact', session_id: 's', cwd: sandbox.project }),
    );
    for (const batch of steps) {
      for (const step of batch) perform(sandbox, step);
      const call = { agent: 'claude', caller: 0, deadline: Date.now() + HOOK_LIMIT, readPayload: () => payload };
      expect((await handleHook(sandbox.host, call, engine)).outcome).toBe('handled');
      const fresh = sandbox.open();
      fresh.scanner.distrust();
      expect(sandbox.checkpoints().at(-1)).toMatchObject(takeSnapshot(fresh));
      expect(heldPrivately(sandbox).length).toBeLessThanOrEqual(files);
    }
    await sandbox.dispose();
  });
  await fc.assert(property, { seed: SEED, numRuns: effort(30, 1000) });
});
