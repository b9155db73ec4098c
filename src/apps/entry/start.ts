// dist/cli.js, hook.js, worker.js and browser-thread.js are all this one small program. It reads the process's
// surroundings, which nothing else does, and runs the bundle of its own name.
import { basename, dirname } from 'node:path';
import { type BundleName, runBundle } from '../../base/bundles.ts';
import type { Host } from '../../base/host.ts';
import { isOlderVersion } from '../../base/versions.ts';

function workingDirectory(): string {
  try {
    return process.cwd();
  } catch {
    // It has been deleted, which is just when a restore is wanted.
    return process.env.PWD ?? '/';
  }
}

// A version manager may give a project an older Node than the one that we were installed with.
if (isOlderVersion(process.versions.node, '20.19') || !process.getBuiltinModule) {
  const found = `${process.execPath} is ${process.version}`;
  process.stderr.write(
    `rewind-tui: It needs Node 20.19, or 22.3 or later, and ${found}. Put a later one first on the PATH.\n`,
  );
  process.exit(process.argv[2] === 'hook' ? 0 : 1);
}

const host: Host = {
  env: { ...process.env },
  home: process.env.HOME || process.getBuiltinModule('node:os').homedir(),
  cwd: workingDirectory(),
  node: process.execPath,
  packageRoot: dirname(__dirname),
  script: process.argv[1],
  now: Date.now,
};

const name = basename(__filename, '.js') as BundleName;
const [first, second] = process.argv.slice(2);
/** The commands that people wait for each have their own compiled code. All the others share theirs. */
const QUICK = /^(save|log|show|diff|blame|status|restore|back|undo|redo|split|run|hook|rewind)$/;
/** These promise to leave no file behind, at least with `--dry-run`. */
const UNCACHED = /^(demo|init|uninstall)$/;

function cacheNameFor(command = ''): string | undefined {
  if (name === 'hook' || name === 'browser-thread') return 'main';
  if (UNCACHED.test(command)) return undefined;
  if (command === 'inside') return second === 'back' ? 'slash-back' : 'inside';
  return QUICK.test(command) ? command : 'other';
}

if (name === 'cli' && first === undefined && process.stdin.isTTY && process.stdout.isTTY)
  runBundle(host, 'browser', 'main');
else runBundle(host, name, cacheNameFor(first));
