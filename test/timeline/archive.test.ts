import fs from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { archiveConversations } from '../../src/operations/inspect/git-history/archive.ts';
import { Sandbox } from '../support/sandbox.ts';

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
