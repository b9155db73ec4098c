// On a file system that ignores case. A Mac's own does; on Linux this takes exFAT through FUSE, and root.
import fs from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { findProgram, Sandbox } from '../../support/sandbox.ts';

const MOUNT = `truncate -s 16M "$1" && mkfs.exfat "$1" && mount -t exfat-fuse -o loop "$1" "$2"`;

function ignoresCase(sandbox: Sandbox): boolean {
  if (process.getuid?.() === 0 && findProgram('mount.exfat-fuse')) {
    const { status } = sandbox.exec('sh', ['-c', MOUNT, 'sh', join(sandbox.folder, 'disk'), sandbox.project]);
    if (status === 0) sandbox.onDispose(() => sandbox.exec('umount', ['--lazy', sandbox.project], { cwd: '/' }));
  }
  sandbox.write('.gitignore', '.DS_Store\n');
  return fs.existsSync(sandbox.path('.GITIGNORE'));
}

test('a folder that was renamed only in case is renamed back, with the ignored files in it', ({ skip }) => {
  const sandbox = new Sandbox({ git: false });
  skip(!ignoresCase(sandbox), 'it needs a file system that ignores case');
  sandbox.write('src/deep/a.txt', 'a');
  sandbox.ok('init', '--agent', 'claude');
  const before = sandbox.save();
  sandbox.remove('src');
  sandbox.writeAll({ 'Src/Deep/a.txt': 'a', 'Src/Deep/.DS_Store': 'view' });
  sandbox.ok('restore', before, '--yes');
  expect(sandbox.files()).toMatchObject({ 'src/deep/a.txt': 'a', 'src/deep/.DS_Store': 'view' });
  sandbox.ok('undo', '--yes');
  expect(sandbox.files()).toMatchObject({ 'Src/Deep/a.txt': 'a', 'Src/Deep/.DS_Store': 'view' });
});

test('where case tells folders apart, neither is renamed', ({ skip }) => {
  const sandbox = new Sandbox();
  sandbox.writeAll({ '.gitignore': '.DS_Store\n', 'src/a.txt': 'a' });
  skip(fs.existsSync(sandbox.path('SRC')), 'it needs a file system that heeds case');
  const before = sandbox.save();
  sandbox.remove('src');
  sandbox.writeAll({ 'Src/a.txt': 'a', 'Src/.DS_Store': 'view' });
  sandbox.ok('restore', before, '--yes');
  expect(Object.keys(sandbox.files()).sort()).toEqual(['.gitignore', 'Src/.DS_Store', 'src/a.txt']);
});
