// Which ignored paths can be made again, or matter to nobody: dependencies, build output, caches and logs.

import type { Omission } from '../../../store/private-files.ts';

const DEPENDENCIES = `node_modules bower_components jspm_packages .pnpm-store .yarn .npm vendor .bundle Pods Carthage
  .venv venv .tox .nox .eggs __pypackages__ site-packages .direnv .devenv .pixi .conda elm-stuff deps .terraform`;
const BUILD_OUTPUT = `dist build out target obj _build .build _site .next .nuxt .output .svelte-kit .astro .angular .expo
  .docusaurus storybook-static .stack-work dist-newstyle DerivedData CMakeFiles zig-out .dart_tool .serverless
  coverage htmlcov .nyc_output test-results playwright-report`;
const CACHES = `cache .cache __pycache__ .pytest_cache .mypy_cache .ruff_cache .hypothesis .parcel-cache .turbo .vite .nx
  .gradle .sass-cache .zig-cache zig-cache .ccache .metals .bloop log logs`;

const FOLDERS = new Set(`${DEPENDENCIES} ${BUILD_OUTPUT} ${CACHES}`.split(/\s+/));
const FOLDER_PATTERN = /\.egg-info$|^cmake-build-|^bazel-/;
const FILE_PATTERN =
  /\.log(\.[\w-]+)*$|\.(py[co]|o|class|tsbuildinfo|sw[op]|pid)$|^(\.DS_Store|Thumbs\.db|\.eslintcache|\.coverage|nohup\.out)$/;
const OTHER_REPOSITORIES = new Set(['.jj', '.hg', '.svn']);

/** A folder that holds one of these says of itself that it is a cache, a Python environment or a build. */
export const isMarker = (name: string): boolean =>
  name === 'CACHEDIR.TAG' || name === 'pyvenv.cfg' || name === 'CMakeCache.txt';

/** Python's tools put a `.gitignore` with `*` in their folders. The folder itself is not ignored then, but all in it is. */
export const isSelfIgnoringCache = (ignoredNames: readonly string[]): boolean =>
  ignoredNames.includes('.gitignore') && ignoredNames.some(isMarker);

const DEPENDENCY_FOLDERS = new Set(DEPENDENCIES.split(/\s+/));

export const holdsDependencies = (name: string): boolean => DEPENDENCY_FOLDERS.has(name);

export function omissionByName(name: string, isFolder: boolean): Omission | null {
  if (!isFolder) return FILE_PATTERN.test(name) ? 'regenerable' : null;
  if (OTHER_REPOSITORIES.has(name)) return 'repository';
  return FOLDERS.has(name) || FOLDER_PATTERN.test(name) ? 'regenerable' : null;
}
