// What is cheap on Linux and dear on macOS is done only a few times there.
import { join } from 'node:path';
import { describe, expect, test, vi } from 'vitest';
import { listFolder } from '../../src/base/files.ts';
import { childProcess } from '../../src/base/programs.ts';
import { HOOK_LIMIT, handleHook } from '../../src/operations/index.ts';
import { knownAgents } from '../../src/store/live-agents.ts';
import { Sandbox } from '../support/sandbox.ts';

/** Notes each flush, and each file that was made without O_SYNC and never flushed. */
const SPY = `
const fs = require('node:fs');
const { openSync, fsyncSync, renameSync } = fs;
const [paths, buffered, log] = [new Map(), new Set(), []];
fs.openSync = (path, flags, mode) => {
  const fd = openSync(path, flags, mode);
  paths.set(fd, String(path));
  if (flags === 'wx' || (flags & fs.constants.O_CREAT && !(flags & fs.constants.O_SYNC))) buffered.add(String(path));
  return fd;
};
fs.fsyncSync = (fd) => { buffered.delete(paths.get(fd)); log.push('flush'); fsyncSync(fd); };
fs.renameSync = (from, to) => {
  if (/objects|file-/.test(to)) log.push(buffered.has(String(from)) ? 'buffered' : 'put');
  renameSync(from, to);
};
process.on('exit', () => fs.writeFileSync(__filename + '.log', log.join(' ')));
`;

describe.runIf(process.platform === 'darwin')('on macOS', () => {
  test('saving and restoring many files takes a few flushes, the last of them after every write', () => {
    const sandbox = new Sandbox();
    const spy = join(sandbox.folder, 'spy.cjs');
    sandbox.write(spy, SPY);
    const fill = (count: number, text: string) => {
      for (let index = 0; index < count; index++) sandbox.write(`${index % 20}/file-${index}`, `${text} ${index}`);
    };
    const check = (...args: string[]) => {
      expect(sandbox.exec('node', ['--require', spy, join(sandbox.bin, 'rewind-tui'), ...args]).status).toBe(0);
      const log = sandbox.read(`${spy}.log`)?.split(' ') ?? [];
      expect(log).toContain('put');
      expect(log).not.toContain('buffered');
      expect(log.at(-1)).toBe('flush');
      expect(log.filter((step) => step === 'flush').length).toBeLessThan(12);
    };
    fill(190, 'first');
    const first = sandbox.save();
    fill(190, 'second');
    const packs = () => listFolder(join(sandbox.store.folder, 'objects/pack')).filter((name) => name.endsWith('.pack'));
    const before = packs().length;
    check('save');
    expect(packs()).toHaveLength(before + 1);
    fill(40, 'third');
    check('restore', first, '--yes');
    expect(sandbox.read('3/file-23')).toBe('first 23');
  });

  test("a session's agent is found once, and again when another process takes the session up", async () => {
    const sandbox = new Sandbox();
    sandbox.write(join(sandbox.bin, 'claude'), '#!/usr/bin/env node\nsetInterval(() => {}, 1000);\n', 0o755);
    const start = () => sandbox.start('node', [join(sandbox.bin, 'claude')]);
    const fire = ({ pid }: { pid?: number }, name: string) => {
      const payload = { hook_event_name: name, session_id: 'one', cwd: sandbox.project, prompt: 'Go' };
      const readPayload = () => Buffer.from(JSON.stringify(payload));
      return handleHook(sandbox.host, {
        agent: 'claude',
        caller: pid as number,
        deadline: Date.now() + HOOK_LIMIT,
        readPayload,
      });
    };
    const [first, second, third] = [start(), start(), start()];
    await fire(first.child, 'SessionStart');
    const spawned = vi.spyOn(childProcess(), 'spawnSync');
    sandbox.onDispose(() => spawned.mockRestore());
    for (const name of ['UserPromptSubmit', 'Stop']) await fire(first.child, name);
    expect(spawned.mock.calls.filter(([program]) => program === 'ps')).toEqual([]);
    expect(sandbox.checkpoints()).toHaveLength(3);

    await fire(second.child, 'SessionStart');
    second.child.kill();
    await second.done;
    await fire(third.child, 'UserPromptSubmit');
    expect(knownAgents(sandbox.store).map(({ pid }) => pid)).toEqual(
      [first, second, third].map(({ child }) => child.pid),
    );
  });
});
