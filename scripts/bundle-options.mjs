import { basename, join } from 'node:path';

export const bundleOptions = (root) => ({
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
});

/** Ink imports React's developer tools when asked to, and they are not installed. */
const withoutDevtools = {
  name: 'without-devtools',
  setup(build) {
    build.onResolve({ filter: /^\.\/devtools\.js$/ }, () => ({ path: 'devtools', namespace: 'empty' }));
    build.onLoad({ filter: /./, namespace: 'empty' }, () => ({ contents: '' }));
  },
};

export const moduleOptions = (root, ...plugins) => ({
  ...bundleOptions(root),
  format: 'esm',
  // Bundled CommonJS packages require Node's own modules.
  banner: { js: "const require = process.getBuiltinModule('node:module').createRequire(import.meta.url);" },
  plugins: [withoutDevtools, ...plugins],
});

/** Puts our versions in the place of some of Ink's inner modules. Each says why. */
export const inkRemedies = (root) => ({
  name: 'ink-remedies',
  setup(build) {
    build.onResolve({ filter: /^(\.\/(output|measure-text|sanitize-ansi)\.js|widest-line)$/ }, ({ path, importer }) =>
      importer.includes('/node_modules/ink/')
        ? { path: join(root, 'src/tui/terminal', `ink-${basename(path, '.js')}.ts`) }
        : undefined,
    );
  },
});
