import { readFileSync } from 'node:fs';
import { resolve } from 'node:path';

/** Ink looks for React's developer tools when asked to, and waits for them at the top level. It is never asked. */
const withoutDevtools = {
  name: 'without-devtools',
  setup(build) {
    build.onResolve({ filter: /^\.\/devtools\.js$/ }, () => ({ path: 'devtools', namespace: 'empty' }));
    build.onLoad({ filter: /./, namespace: 'empty' }, () => ({ contents: '' }));
    build.onLoad({ filter: /\/ink\/build\/reconciler\.js$/ }, ({ path }) => {
      const source = readFileSync(path, 'utf8');
      if (!source.includes('isDev()'))
        return { errors: [{ text: 'Ink does not call isDev(), so it was not replaced.' }] };
      return { contents: source.replaceAll('isDev()', 'false') };
    });
  },
};

/** esbuild would copy all of `fs` again for each of our modules that imports it, which costs a hook 5 ms. */
export const oneFs = {
  name: 'one-fs',
  setup(build) {
    build.onResolve({ filter: /^node:fs$/ }, ({ importer, kind }) =>
      kind === 'import-statement' && /\.tsx?$/.test(importer) ? { path: 'fs', namespace: 'one-fs' } : undefined,
    );
    build.onLoad({ filter: /./, namespace: 'one-fs' }, () => ({ contents: "export default require('node:fs');" }));
  },
};

/**
 * lru-cache looks at the global `performance` as it loads, which makes Node load that module and costs every hook a
 * millisecond. It wants it only for entries that expire, and ours never do.
 */
export const lruWithoutClock = {
  name: 'lru-without-clock',
  setup(build) {
    build.onLoad({ filter: /\/node_modules\/lru-cache\/.*\.js$/ }, ({ path }) => ({
      contents: `const performance = undefined;\n${readFileSync(path, 'utf8')}`,
    }));
  },
};

/**
 * Points each import from `operations/index.ts` at the module that has the name. Through the door itself, every command
 * would run the top level of every module that any command uses.
 */
const pastTheDoor = {
  name: 'past-the-door',
  setup(build) {
    const door = resolve(build.initialOptions.absWorkingDir, 'src/operations/index.ts');
    const namesIn = (list) =>
      list
        .split(',')
        .map((name) => name.trim())
        .filter((name) => name && !name.startsWith('type '));
    const homes = new Map();
    for (const [, list, module] of readFileSync(door, 'utf8').matchAll(/^export \{([^}]*)\} from '(.*)';$/gm))
      for (const name of namesIn(list)) homes.set(name, resolve(door, '..', module));
    const direct = (name) => `import { ${name} } from ${JSON.stringify(homes.get(name.split(' ')[0]))};`;
    build.onLoad({ filter: /\/src\/apps\/.*\.tsx?$/ }, ({ path }) => ({
      contents: readFileSync(path, 'utf8').replace(
        /^import \{([^}]*)\} from '.*\/operations\/index\.ts';$/m,
        (_, list) => namesIn(list).map(direct).join(''),
      ),
      loader: path.endsWith('x') ? 'tsx' : 'ts',
    }));
  },
};

export const bundleOptions = (root, ...plugins) => ({
  absWorkingDir: root,
  bundle: true,
  platform: 'node',
  target: 'node20.19',
  mainFields: ['module', 'main'],
  define: { 'process.env.NODE_ENV': '"production"', 'process.env.DEV': '"false"' },
  minify: true,
  legalComments: 'none',
  metafile: true,
  logLevel: 'warning',
  logOverride: { 'empty-import-meta': 'silent' },
  plugins: [withoutDevtools, pastTheDoor, ...plugins],
});

export const moduleOptions = (root) => ({
  ...bundleOptions(root),
  format: 'esm',
  // Bundled CommonJS packages require Node's own modules.
  banner: { js: "const require = process.getBuiltinModule('node:module').createRequire(import.meta.url);" },
});
