// What cannot be made again is kept, and what is not kept is spoken of.

import { spawn } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import fs from 'node:fs';
import { expect, test } from 'vitest';
import { agentRuns, heldPrivately, numbered, projectWith } from '../../../support/shell.ts';

test.each(['dev.db', 'video.mov'])('%s comes back at 30 MB, whether or not it is ignored', async (name) => {
  const content = randomBytes(30_000_000);
  const sandbox = projectWith({ [name]: content });
  await agentRuns(sandbox, await sandbox.session(), `printf broken | dd of=${name} bs=1 seek=5000000 conv=notrunc`);
  sandbox.ok('back', '--yes');
  expect(fs.readFileSync(sandbox.path(name)).equals(content)).toBe(true);
});

test('a change to a file that is too large is said first, with exit 1, unless it was the user who made it', async () => {
  const sandbox = projectWith({ 'huge.bin': randomBytes(30_000) });
  sandbox.configure({ private: { fileMegabytes: 0.02 } });
  const session = await sandbox.session();
  await agentRuns(sandbox, session, 'echo more >> huge.bin; echo b > a.txt');
  const { status, stdout } = sandbox.run('back', '--code', '--yes');
  expect([status, stdout.split('\n')[1], sandbox.read('a.txt')]).toEqual([
    1,
    expect.stringMatching(/cannot go back: huge\.bin/),
    'a\n',
  ]);

  await agentRuns(sandbox, session, 'echo c > a.txt');
  fs.appendFileSync(sandbox.path('huge.bin'), 'mine');
  expect(sandbox.ok('back', '--yes')).not.toContain('cannot go back');
});

test('of a folder that only has the name of build output, what was deleted comes back and nothing else', async () => {
  const sandbox = projectWith({ 'dist/by-hand.svg': 'art', 'dist/app.js': 'one' });
  await agentRuns(
    sandbox,
    await sandbox.session(),
    'rm dist/by-hand.svg; echo two > dist/app.js; echo new > dist/new.js',
  );
  sandbox.ok('back', '--yes');
  expect(sandbox.files(sandbox.path('dist'))).toEqual({ 'by-hand.svg': 'art', 'app.js': 'two\n', 'new.js': 'new\n' });
});

test('a folder with proof beside it is left out, and many small folders of output crowd out no notes', () => {
  const sandbox = projectWith({
    '.gitignore': 'Library/\ntarget/\ndist/\nnotes/\n',
    'ProjectSettings/ProjectVersion.txt': 'v',
    'Library/a/b': 'no',
    'Cargo.toml': '',
    'target/debug/app': 'no',
    ...Object.assign({}, ...[1, 2, 3, 4, 5, 6].map((part) => numbered(`dist/${part}`, 2))),
    ...numbered('notes', 8),
  });
  sandbox.configure({ private: { files: 10 } });
  sandbox.save();
  expect(heldPrivately(sandbox).filter((path) => !path.startsWith('dist/'))).toEqual(Object.keys(numbered('notes', 8)));
});

test.each([
  ['data/level/LOCK', 'data/level/000003.ldb'],
  ['data/pg/postmaster.pid', 'data/pg/base/1/1259'],
  ['data/shop.duckdb', 'data/shop.duckdb'],
])('a server that holds %s keeps its files as they are, until it has stopped', async (lock, file) => {
  const sandbox = projectWith({ [lock]: '', [file]: 'old\n' });
  const before = sandbox.save();
  await agentRuns(sandbox, await sandbox.session(), `echo new >> ${file}; echo b > a.txt`);
  const mark = lock.endsWith('.pid') ? `echo $$ > ${lock}` : `exec 3< ${lock}`;
  const server = spawn('/bin/sh', ['-c', `${mark}; echo up; read line`], { cwd: sandbox.project, env: sandbox.env });
  sandbox.onDispose(() => server.kill('SIGKILL'));
  await once(server.stdout, 'data');
  expect(sandbox.run('restore', before, '--yes')).toMatchObject({
    status: 1,
    stdout: expect.stringContaining(`process ${server.pid}`),
  });
  expect([sandbox.read(file), sandbox.read('a.txt')]).toEqual(['old\nnew\n', 'a\n']);
  server.stdin.end('\n');
  await once(server, 'close');
  sandbox.ok('restore', before, '--yes');
  expect(sandbox.read(file)).toBe('old\n');
});
