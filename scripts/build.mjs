// Bundles the programs into dist/. The package then needs nothing else installed.
import { chmodSync, copyFileSync, existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';
import { bundleOptions, lruWithoutClock, oneFs } from './bundle-options.mjs';
import { replaceInkModules } from './ink-replacements.mjs';

const root = fileURLToPath(new URL('..', import.meta.url));
const dist = join(root, 'dist');
const PROGRAMS = ['hook', 'worker', 'browser-thread', 'cli'];

/** The licence of every package that ended up in a bundle. */
function licences({ metafile }) {
  const folders = new Set(
    Object.keys(metafile.inputs).flatMap((path) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(path)?.[0] ?? []),
  );
  return [...folders].sort().map((folder) => {
    const { name, version, license } = JSON.parse(readFileSync(join(root, folder, 'package.json'), 'utf8'));
    const file = readdirSync(join(root, folder)).find((entry) => /^licen[cs]e/i.test(entry));
    return `## ${name} ${version} (${license})\n\n${file ? readFileSync(join(root, folder, file), 'utf8') : ''}`;
  });
}

// CommonJS, because Node starts it faster, and because V8's compiled code for it can be kept from run to run.
const commonJs = (...plugins) => ({
  ...bundleOptions(root, lruWithoutClock, oneFs, ...plugins),
  format: 'cjs',
  supported: { 'dynamic-import': false },
});
rmSync(dist, { recursive: true, force: true });
const bundles = await build({
  ...commonJs(replaceInkModules()),
  entryPoints: [...PROGRAMS, 'browser', 'mcp', 'tokens'].map((name) => `src/apps/entry/${name}.ts`),
  outdir: 'dist/lib',
});
for (const file of Object.keys(bundles.metafile.outputs)) {
  // They are read as Latin-1, which is quicker.
  const source = readFileSync(join(root, file), 'utf8');
  writeFileSync(
    join(root, file),
    source.replace(/[^\0-~]/g, (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`),
  );
}
// These run inside the agents, which import them.
const agents = 'src/adapters/agents';
const withPlugins = readdirSync(join(root, agents)).filter((name) => existsSync(join(root, agents, name, 'plugin')));
await build({
  ...bundleOptions(root),
  format: 'esm',
  entryPoints: Object.fromEntries(withPlugins.map((name) => [name, `${agents}/${name}/plugin/main.ts`])),
  outdir: 'dist/plugins',
  outExtension: { '.js': '.mjs' },
});
// Claude Code reads a mod's source to see what it calls, so this one keeps its names.
await build({
  ...bundleOptions(root),
  format: 'esm',
  minify: false,
  entryPoints: [`${agents}/claude/mod/main.ts`],
  outfile: 'dist/plugins/claude.mjs',
});
writeFileSync(join(dist, 'THIRD-PARTY-LICENSES.md'), licences(bundles).join('\n'));
writeFileSync(join(dist, 'package.json'), '{ "type": "commonjs" }\n');
await build({
  ...commonJs(),
  entryPoints: ['src/apps/entry/start.ts'],
  outfile: 'dist/hook.js',
  banner: { js: '#!/usr/bin/env node' },
});
for (const name of PROGRAMS.slice(1)) copyFileSync(join(dist, 'hook.js'), join(dist, `${name}.js`));
chmodSync(join(dist, 'cli.js'), 0o755);
