// The rules of the layout that the linter's patterns cannot say: the folders of `operations/` form no circle, and only
// `model/` and `store/` read entries from the journal.
import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { fileURLToPath } from 'node:url';

/** Each may import only those before it. The files beside `index.ts` come after all of them. */
const FOLDERS = [
  'core',
  'diff',
  'recorder',
  'gate',
  'agents',
  'capture',
  'history',
  'upkeep',
  'rewind',
  'setup',
  'report',
  'inspect',
  'sync',
  'publish',
  'review',
  'bisect',
  'worktrees',
  'overview',
];
const READS_ENTRIES = /\bjournal\.(find|entries|newestFirst|oldestFirst|ofType|mentioning|withId|everyId|tips\w+)\(/;
/** It checks the journal's end after a power cut, before anything may trust an entry. */
const MAY_READ_ENTRIES = 'core/repair.ts';

const root = fileURLToPath(new URL('../src/operations', import.meta.url));
const rankOf = (path) => (path.includes('/') ? FOLDERS.indexOf(path.split('/')[0]) : FOLDERS.length);

function problemsIn(path) {
  if (rankOf(path) === -1) return ['is in a folder that scripts/check-layout.mjs does not list'];
  const source = readFileSync(join(root, path), 'utf8');
  const problems = [];
  for (const [, specifier] of source.matchAll(/(?:from |import\()'(\.[^']+)'/g)) {
    const imported = relative(root, join(root, dirname(path), specifier));
    if (rankOf(imported) > rankOf(path)) problems.push(`imports ${imported}, which is above it`);
  }
  if (READS_ENTRIES.test(source) && path !== MAY_READ_ENTRIES) problems.push('reads entries: go through Timeline');
  return problems;
}

for (const path of readdirSync(root, { recursive: true }).filter((name) => name.endsWith('.ts'))) {
  for (const problem of problemsIn(path)) {
    console.error(`src/operations/${path} ${problem}.`);
    process.exitCode = 1;
  }
}
