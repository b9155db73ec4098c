import fc from 'fast-check';
import { expect, test } from 'vitest';
import { takeSnapshot } from '../../../src/operations/core/take-snapshot.ts';
import { HOOK_LIMIT, handleHook, ResidentEngine } from '../../../src/operations/index.ts';
import { effort, PATIENCE, SEED } from '../../support/effort.ts';
import { anyOperation, perform } from '../../support/file-operations.ts';
import { Sandbox } from '../../support/sandbox.ts';

const batches = fc.array(fc.array(anyOperation, { maxLength: 6 }), { minLength: 4, maxLength: 20 });

test("with no pause before the hook, the recorder's snapshot equals a full scan's", { timeout: PATIENCE }, async () => {
  const property = fc.asyncProperty(batches, async (steps) => {
    const sandbox = new Sandbox();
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
    }
    // Otherwise it has scanned every time, and events have not been put to the test.
    if (process.platform === 'linux') expect(engine.watcher.isReliable).toBe(true);
    await sandbox.dispose();
  });
  await fc.assert(property, { seed: SEED, numRuns: effort(60, 1500) });
});
