// The rewind's end of the channel to Claude Code's mod. The test plays the mod.
import fs from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test, vi } from 'vitest';
import { switcher } from '../../../src/adapters/agents/claude/switcher.ts';
import { dataFolder } from '../../../src/base/host.ts';
import { thisProcess } from '../../../src/base/processes.ts';
import { Sandbox, until } from '../../support/sandbox.ts';

test('a rewind that was typed after `!` ends only once the mod has its order, or the model would answer it', async () => {
  const sandbox = new Sandbox();
  const folder = join(dataFolder(sandbox.host), 'mod');
  const bell = join(folder, `${process.pid}.bell`);
  fs.mkdirSync(folder, { recursive: true });
  sandbox.exec('mkfifo', [bell]);
  const listener = fs.openSync(bell, 'r+');
  sandbox.onDispose(() => fs.closeSync(listener));

  const endTypedCommand = vi.fn();
  const agent = { ...thisProcess(), session: 'old' };
  const opened = switcher.open(sandbox.host, agent, { session: 'new', prompt: 'again', endTypedCommand }, '');
  const order = await until(() => fs.readdirSync(folder).find((name) => name.endsWith('.order')), 'the order');
  await sleep(100);
  expect(endTypedCommand).not.toHaveBeenCalled();

  fs.rmSync(join(folder, order));
  await until(() => endTypedCommand.mock.calls.length === 1, 'the command to be let go');
  fs.writeFileSync(join(folder, order.replace('.order', '.answer')), JSON.stringify({ failure: null, draft: '' }));
  await opened;
});
