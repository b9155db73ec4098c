import fc from 'fast-check';
import { expect, test } from 'vitest';
import { takeSnapshot } from '../../../src/operations/core/take-snapshot.ts';
import { HOOK_LIMIT, handleHook, ResidentEngine } from '../../../src/operations/index.ts';
import { effort, PATIENCE, SEED } from '../../support/effort.ts';
import { anyOperation, perform } from '../../support/file-operations.ts';
import { Sandbox } from '../../support/sandbox.ts';

const batches = fc.array(fc.array(anyOperation, { maxLength: 6 }), { minLength: 4, maxLength: 20 });

/** These hooks look at no file, so the events before them must be left for the next one. */
const WITHOUT_SNAPSHOT = [
  { hook_event_name: 'Rewind' },
  { hook_event_name: 'PermissionRequest', tool_name: 'Bash', tool_input: { command: 'make' } },
];

test("with no pause before the hook, the recorder's snapshot equals a full scan's", { timeout: PATIENCE }, async () => {
  const property = fc.asyncProperty(batches, async (steps) => {
    const sandbox = new Sandbox();
    const engine = new ResidentEngine(sandbox.open(), sandbox.env.TMPDIR as string);
    sandbox.onDispose(() => engine.watcher.close());
    const send = async (fields) => {
      const readPayload = () => Buffer.from(JSON.stringify({ ...fields, session_id: 's', cwd: sandbox.project }));
      const call = { agent: 'claude', caller: 0, deadline: Date.now() + HOOK_LIMIT, readPayload };
      expect((await handleHook(sandbox.host, call, engine)).outcome).toBe('handled');
    };
    for (const [index, batch] of steps.entries()) {
      for (const step of batch) perform(sandbox, step);
      if (index % 2 === 1) await send(WITHOUT_SNAPSHOT[(index >> 1) % WITHOUT_SNAPSHOT.length]);
      await send({ hook_event_name: 'PreCompact' });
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
