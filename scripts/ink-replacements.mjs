// The modules inside Ink that are replaced by those of the same name in src/apps/browser/ink/. Each of those says what
// it saves. The build and the tests both take them from here, so the tests draw with the renderer that ships.
import { readFileSync } from 'node:fs';
import { basename } from 'node:path';
import { fileURLToPath } from 'node:url';

/** As Ink's own files import them. */
export const REPLACED_IMPORTS = [
  './output.js',
  './measure-text.js',
  './sanitize-ansi.js',
  'widest-line',
  'yoga-layout',
];

const isInsideInk = (importer) => importer?.includes('/node_modules/ink/') ?? false;
const replacementOf = (name) =>
  fileURLToPath(new URL(`../src/apps/browser/ink/${basename(name, '.js')}.ts`, import.meta.url));

/** For esbuild. It fails the build if Ink never imports one of them, since Ink's slower module would then ship unnoticed. */
export const replaceInkModules = (names = REPLACED_IMPORTS) => ({
  name: 'replace-ink-modules',
  setup(build) {
    const unmatched = new Set(names);
    const filter = new RegExp(`^(${names.map((name) => name.replaceAll('.', '\\.')).join('|')})$`);
    build.onResolve({ filter }, ({ path, importer }) => {
      if (!isInsideInk(importer)) return undefined;
      unmatched.delete(path);
      return { path: replacementOf(path) };
    });
    build.onEnd(() => ({
      errors: [...unmatched].map((name) => ({ text: `Ink does not import "${name}", so it was not replaced.` })),
    }));
  },
});

/** Ink and the packages that import it. Vitest must transform these itself, or Node would load the stock modules. */
export const INK_PACKAGES = /\/node_modules\/(ink|ink-select-input|ink-testing-library)\/build\//;

/** For Vitest. */
export const replaceInkModulesInTests = () => ({
  name: 'replace-ink-modules',
  enforce: 'pre',
  resolveId: (name, importer) =>
    isInsideInk(importer) && REPLACED_IMPORTS.includes(name) ? replacementOf(name) : null,
  // These packages ship source maps without their sources, and Vite would warn of each one.
  load: (id) => (INK_PACKAGES.test(id) ? { code: readFileSync(id, 'utf8'), map: { mappings: '' } } : null),
});
