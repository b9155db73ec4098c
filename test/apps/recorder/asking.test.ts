// Commands ask the recorder for the state of the files, and scan only when it cannot tell.
import fs from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { Sandbox } from '../../support/sandbox.ts';

/** Notes the paths that a command looks at, and those that it flushes. */
const SPY = `
const fs = require('node:fs');
const [paths, log] = [new Map(), { seen: [], flushed: [] }];
const wrap = (name, note) => {
  const original = fs[name];
  fs[name] = (...args) => { const result = original(...args); note(args[0], result); return result; };
};
wrap('openSync', (path, fd) => paths.set(fd, String(path)));
for (const name of ['lstatSync', 'readdirSync']) wrap(name, (path) => log.seen.push(String(path)));
for (const name of ['fsync', 'fsyncSync', 'fdatasync', 'fdatasyncSync']) wrap(name, (fd) => log.flushed.push(paths.get(fd)));
const { open } = fs.promises;
fs.promises.open = async (path, flags) => {
  const handle = await open(path, flags);
  return { close: () => handle.close(), sync: () => log.flushed.push(String(path)) && handle.sync() };
};
process.on('exit', () => fs.writeFileSync(__filename + '.json', JSON.stringify(log)));
`;

function spyOn(sandbox: Sandbox, ...args: string[]): { stdout: string; seen: string[]; flushed: string[] } {
  const spy = join(sandbox.folder, 'spy.cjs');
  sandbox.write(spy, SPY);
  const { status, stdout, stderr } = sandbox.exec('node', ['--require', spy, join(sandbox.bin, 'rewind-tui'), ...args]);
  expect({ status, stderr }).toMatchObject({ status: 0 });
  return { stdout, ...JSON.parse(sandbox.read(`${spy}.json`) as string) };
}

function withRecorder() {
  const sandbox = new Sandbox();
  sandbox.writeAll({ 'src/a': 'first\n', 'src/b': 'first\n', 'elsewhere/c': 'first\n' });
  const first = sandbox.save();
  return { sandbox, first, pid: sandbox.json('start').pid as number };
}

describe.runIf(process.platform === 'linux')('with a recorder', () => {
  test('`diff`, `save` and `restore` look at no folder that has not changed', () => {
    const { sandbox, first } = withRecorder();
    const run = (...args: string[]) => {
      const { stdout, seen } = spyOn(sandbox, ...args);
      expect(seen.filter((path) => path.includes('elsewhere'))).toEqual([]);
      return stdout;
    };
    sandbox.write('src/a', 'second\n');
    expect(run('diff', first)).toContain('+second');
    run('save');
    expect(sandbox.captured()['src/a']).toBe('second\n');
    sandbox.writeAll({ 'src/a': 'third\n', 'src/new': 'new\n' });
    run('restore', first, '--yes');
    expect(sandbox.files()).toEqual({ 'src/a': 'first\n', 'src/b': 'first\n', 'elsewhere/c': 'first\n' });
    run('undo', '--yes');
    expect(sandbox.files()).toMatchObject({ 'src/a': 'third\n', 'src/new': 'new\n' });
    sandbox.ok('stop');
    expect(spyOn(sandbox, 'diff', first).seen).toContain(sandbox.path('elsewhere/c'));
  });

  test('a write that raised no event is found once the turn has ended, and is never overwritten unsaved', async () => {
    const { sandbox, first } = withRecorder();
    const session = await sandbox.session('launcher');
    // A write through a name outside the project raises no event in it, like one through `mmap`.
    const writeUnseen = (path: string, text: string) => {
      const outside = join(sandbox.folder, 'outside');
      fs.linkSync(sandbox.path(path), outside);
      fs.writeFileSync(outside, text);
      fs.rmSync(outside);
    };
    await session.turn('Generate', () => session.shell('generate', () => writeUnseen('elsewhere/c', 'unseen\n')));
    expect(sandbox.ok('diff', first)).toContain('+unseen');

    writeUnseen('elsewhere/c', 'unseen again\n');
    if (sandbox.run('restore', first, '--yes').status !== 0) sandbox.ok('restore', first, '--yes');
    expect(sandbox.read('elsewhere/c')).toBe('first\n');
    sandbox.ok('undo', '--yes');
    expect(sandbox.read('elsewhere/c')).toBe('unseen again\n');
  });

  test('a command does not depend on one that is stuck', () => {
    const { sandbox, first, pid } = withRecorder();
    process.kill(pid, 'SIGSTOP');
    sandbox.write('src/a', 'second\n');
    sandbox.ok('restore', first, '--yes');
    expect(sandbox.read('src/a')).toBe('first\n');
  });

  test.each(['asked', 'stopped'])(
    '100 files are restored with at most 10 flushes of the store, when it is %s',
    (way) => {
      const { sandbox } = withRecorder();
      const paths = Array.from({ length: 100 }, (_, index) => `${index % 10}/file-${index}`);
      for (const path of paths) sandbox.write(path, `${path} first`);
      const target = sandbox.save();
      if (way === 'stopped') sandbox.ok('stop');
      for (const path of paths) sandbox.write(path, `${path} second`);
      const { flushed } = spyOn(sandbox, 'restore', target, '--yes');
      expect(sandbox.read('3/file-23')).toBe('3/file-23 first');
      expect(flushed.filter((path) => path.startsWith(sandbox.project))).toHaveLength(100 + 10);
      const ofStore = flushed.filter((path) => path.startsWith(sandbox.store.folder));
      expect(ofStore.length, ofStore.join('\n')).toBeLessThanOrEqual(10);
    },
  );
});
