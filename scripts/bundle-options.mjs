import { readFileSync } from 'node:fs';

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
  plugins: [withoutDevtools, ...plugins],
});

export const moduleOptions = (root) => ({
  ...bundleOptions(root),
  format: 'esm',
  // Bundled CommonJS packages require Node's own modules.
  banner: { js: "const require = process.getBuiltinModule('node:module').createRequire(import.meta.url);" },
});
