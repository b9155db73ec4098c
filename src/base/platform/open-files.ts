// Which processes have some files open. Of another user's process, only root sees more than its locks.

import fs from 'node:fs';
import { listFolder } from '../files.ts';
import { runProgram } from '../programs.ts';

export interface OpenFile {
  readonly path: string;
  readonly pid: number;
  readonly program: string;
}

/** Undefined when the read fails, as it does when the process has just ended or is another user's. */
export function unlessHidden<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch {
    return undefined;
  }
}

export const processIds = (): string[] => listFolder('/proc').filter((name) => /^\d+$/.test(name));

const identityOf = ({ dev, ino }: fs.BigIntStats): string => `${dev}:${ino}`;

const statOf = (path: string) => unlessHidden(() => fs.statSync(path, { bigint: true }));

function openFile(path: string, pid: string): OpenFile {
  const program = unlessHidden(() => fs.readFileSync(`/proc/${pid}/comm`, 'utf8').trim()) ?? 'a process';
  return { path, pid: Number(pid), program };
}

/** A process in a container knows a file by another path, so only a deleted file is found by its name. */
function byDescriptors(paths: readonly string[], files: ReadonlyMap<string, fs.BigIntStats>): OpenFile[] {
  const wanted = new Map(Array.from(files, ([path, stats]) => [identityOf(stats), path]));
  const pathOf = (link: string): string | undefined => {
    const target = unlessHidden(() => fs.readlinkSync(link)) ?? '';
    if (target.endsWith(' (deleted)')) return paths.find((path) => target === `${path} (deleted)`);
    const stats = target.startsWith('/') ? statOf(link) : undefined;
    return stats && wanted.get(identityOf(stats));
  };
  return processIds().flatMap((pid) => {
    const descriptors = unlessHidden(() => fs.readdirSync(`/proc/${pid}/fd`)) ?? [];
    const held = new Set(descriptors.flatMap((fd) => pathOf(`/proc/${pid}/fd/${fd}`) ?? []));
    return Array.from(held, (path) => openFile(path, pid));
  });
}

/** btrfs and overlayfs have no real device, and give a file another minor number than its lock has. */
function isDevice({ dev }: fs.BigIntStats, major: bigint, minor: bigint): boolean {
  if (((dev >> 8n) & 0xfffn) !== major) return false;
  return major === 0n || ((dev & 0xffn) | ((dev >> 12n) & 0xfff00n)) === minor;
}

/** Anyone may read the list of locks, so this also finds a server that runs as root in a container. */
function byLocks(files: ReadonlyMap<string, fs.BigIntStats>): OpenFile[] {
  const locks = unlessHidden(() => fs.readFileSync('/proc/locks', 'utf8')) ?? '';
  return [...locks.matchAll(/ (\d+) (\w+):(\w+):(\d+) /g)].flatMap(([, pid = '', major, minor, inode]) =>
    [...files]
      .filter(([, stats]) => `${stats.ino}` === inode && isDevice(stats, BigInt(`0x${major}`), BigInt(`0x${minor}`)))
      .map(([path]) => openFile(path, pid)),
  );
}

export function openFilesInProc(paths: readonly string[]): OpenFile[] {
  const files = new Map<string, fs.BigIntStats>();
  for (const path of paths) {
    const stats = statOf(path);
    if (stats) files.set(path, stats);
  }
  return [...byLocks(files), ...byDescriptors(paths, files)];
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
