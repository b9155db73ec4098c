// Which processes have some files open. Only root is told of other users' processes.

import fs from 'node:fs';
import { listFolder } from '../files.ts';
import { runProgram } from '../programs.ts';

export interface OpenFile {
  readonly path: string;
  readonly pid: number;
  readonly program: string;
}

/** Undefined when the read fails, as it does when the process has just ended or is another user's. */
function unlessHidden<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch {
    return undefined;
  }
}

export function openFilesInProc(paths: readonly string[]): OpenFile[] {
  const wanted = new Set(paths);
  return listFolder('/proc')
    .filter((name) => /^\d+$/.test(name))
    .flatMap((pid) => {
      const descriptors = unlessHidden(() => fs.readdirSync(`/proc/${pid}/fd`)) ?? [];
      const targets = descriptors.map((fd) => unlessHidden(() => fs.readlinkSync(`/proc/${pid}/fd/${fd}`)) ?? '');
      const held = new Set(targets.map((path) => path.replace(/ \(deleted\)$/, '')).filter((path) => wanted.has(path)));
      const program = () => unlessHidden(() => fs.readFileSync(`/proc/${pid}/comm`, 'utf8').trim()) ?? 'a process';
      return Array.from(held, (path) => ({ path, pid: Number(pid), program: program() }));
    });
}

/** `lsof` finds a file by its inode, so it cannot tell who still has one that was deleted. */
export function openFilesByLsof(paths: readonly string[]): OpenFile[] {
  const options = { env: { PATH: '/usr/bin:/bin:/usr/sbin:/sbin', LC_ALL: 'C' }, timeout: 10_000 };
  return paths.filter(fs.existsSync).flatMap((path) => {
    const listed = runProgram('lsof', ['-w', '-F', 'pc', '--', path], options).stdout.toString();
    return Array.from(listed.matchAll(/^p(\d+)\nc(.*)$/gm), ([, pid, program = '']) => ({
      path,
      pid: Number(pid),
      program,
    }));
  });
}
