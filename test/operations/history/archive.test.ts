import fs from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { Transcript } from '../../../src/adapters/agents/jsonl/transcript.ts';
import { archiveConversations } from '../../../src/operations/history/archive.ts';
import { Sandbox } from '../../support/sandbox.ts';

test('a transcript that the agent moves while it is being archived is found in its new place', async () => {
  const sandbox = new Sandbox();
  const session = await sandbox.session();
  await session.turn('Hello');
  const [store, checkpoints] = [sandbox.store, sandbox.checkpoints()];
  const moved = join(`${dirname(session.transcript)}-sub`, basename(session.transcript));
  fs.mkdirSync(dirname(moved));
  const { openSync } = fs;
  const spy = vi.spyOn(fs, 'openSync').mockImplementation((path, ...rest) => {
    if (path === session.transcript && !fs.existsSync(moved)) fs.renameSync(path, moved);
    return openSync(path, ...rest);
  });
  onTestFinished(() => spy.mockRestore());
  expect(archiveConversations(store, checkpoints, new Map())).toMatchObject([{ transcript: moved }]);
});

test('a turn costs no more to archive in a long session than in a short one', async () => {
  const stepsForEachTurn = async (turns: number) => {
    const sandbox = new Sandbox();
    const session = await sandbox.session();
    for (let turn = 0; turn < turns; turn++) await session.turn(`Prompt ${turn}`);
    const spy = vi.spyOn(Transcript.prototype, 'previous');
    const archives = archiveConversations(sandbox.store, sandbox.checkpoints(), new Map());
    const steps = spy.mock.calls.length;
    spy.mockRestore();
    expect(archives.filter(({ turn }) => turn)).toHaveLength(turns);
    return steps / turns;
  };
  expect(await stepsForEachTurn(40)).toBeLessThan(1.5 * (await stepsForEachTurn(4)));
});
