// Installs and builds whatever is missing or out of date. It runs before any dependency exists, so it imports none.
import { execFileSync } from 'node:child_process';
import { existsSync, lstatSync, mkdirSync, readdirSync, realpathSync, statSync, unlinkSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

const root = fileURLToPath(new URL('..', import.meta.url));
const modified = (path) => statSync(join(root, path), { throwIfNoEntry: false })?.mtimeMs ?? 0;
const newestIn = (folder) =>
  Math.max(...readdirSync(join(root, folder), { recursive: true }).map((name) => modified(join(folder, name))));

// `npm pack --json` owns stdout, and `npm install -g <git url>` leaks its --global into this script.
const run = (command, args) => execFileSync(command, args, { cwd: root, stdio: ['ignore', 2, 2] });

if (!existsSync(join(root, 'node_modules/esbuild'))) {
  run('npm', ['ci', '--include=dev', '--ignore-scripts', '--global=false', '--dry-run=false', `--prefix=${root}`]);
}
const sources = Math.max(...['src', 'scripts', 'hooks', 'themes'].map(newestIn), modified('package.json'));
if (modified('dist/cli.js') < sources) run(process.execPath, ['scripts/build.mjs']);

// For `npm install -g <git url>`, npm runs an `npm install` in a temporary clone. That inherits --global, and so puts a
// link to the clone where the package is about to be unpacked. Then the clone is deleted. This script runs twice: in
// that inner install, which has the variable below, and again just before the unpacking, when the link can go.
const { npm_config_global: isGlobal, npm_config_global_prefix: prefix, _PACOTE_NO_PREPARE_: isInner } = process.env;
if (isGlobal === 'true' && prefix && !isInner && /\/_cacache\/tmp\/git-clone[^/]*\/$/.test(root)) {
  const target = join(prefix, 'lib/node_modules/rewind-tui');
  if (existsSync(target) && lstatSync(target).isSymbolicLink() && realpathSync(target) === realpathSync(root)) {
    unlinkSync(target);
    mkdirSync(target);
  }
}
