// Runs a TypeScript program of the project's own, such as the benchmark: `node scripts/run.mjs FILE [ARGUMENT…]`.
import { basename, dirname, join } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { build } from 'esbuild';
import { moduleOptions } from './bundle-options.mjs';

const root = fileURLToPath(new URL('..', import.meta.url));
const [file] = process.argv.splice(2, 1);
// Two folders down, as the test support is, so that both find the project's root in the same way.
const outfile = join(root, 'node_modules/.cache', `${basename(dirname(file))}-${basename(file)}.mjs`);
await build({
  ...moduleOptions(root),
  entryPoints: [file],
  outfile,
  minify: false,
  external: ['@resvg/resvg-js', 'esbuild'],
});
await import(pathToFileURL(outfile));
