// Bundles the three programs into dist/. The package then needs nothing else installed.
import { chmodSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';
import { bundleOptions, inkRemedies, moduleOptions } from './bundle-options.mjs';

const root = fileURLToPath(new URL('..', import.meta.url));
const dist = join(root, 'dist');

/** The licence of every package that ended up in a bundle. */
function licences(results) {
  const inputs = results.flatMap(({ metafile }) => Object.keys(metafile.inputs));
  const folders = new Set(inputs.flatMap((path) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(path)?.[0] ?? []));
  return [...folders].sort().map((folder) => {
    const { name, version, license } = JSON.parse(readFileSync(join(root, folder, 'package.json'), 'utf8'));
    const file = readdirSync(join(root, folder)).find((entry) => /^licen[cs]e/i.test(entry));
    return `## ${name} ${version} (${license})\n\n${file ? readFileSync(join(root, folder, file), 'utf8') : ''}`;
  });
}

rmSync(dist, { recursive: true, force: true });
const results = await Promise.all([
  // One CommonJS file, because that is what Node starts fastest.
  build({ ...bundleOptions(root), entryPoints: ['src/entry/hook.ts'], format: 'cjs', outfile: 'dist/hook.cjs' }),
  build({
    ...moduleOptions(root, inkRemedies(root)),
    entryPoints: ['src/entry/cli.ts', 'src/entry/worker.ts', 'src/entry/browser-thread.ts'],
    outdir: 'dist',
    chunkNames: 'chunks/[name]-[hash]',
    splitting: true,
  }),
]);
writeFileSync(join(dist, 'THIRD-PARTY-LICENSES.md'), licences(results).join('\n'));
chmodSync(join(dist, 'cli.js'), 0o755);
