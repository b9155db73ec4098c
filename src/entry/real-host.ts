import { dirname } from 'node:path';
import type { Host } from '../system/host.ts';

function workingDirectory(): string {
  try {
    return process.cwd();
  } catch {
    // It has been deleted, which is just when a restore is wanted.
    return process.env.PWD ?? '/';
  }
}

/** The one place where the process's surroundings are read. `program` is the path of a file in dist/. */
export function realHost(program: string): Host {
  return {
    env: { ...process.env },
    home: process.env.HOME || process.getBuiltinModule('node:os').homedir(),
    cwd: workingDirectory(),
    node: process.execPath,
    packageRoot: dirname(dirname(program)),
    now: Date.now,
  };
}
