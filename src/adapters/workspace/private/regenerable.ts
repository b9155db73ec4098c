// Which ignored paths can be made again, or matter to nobody: dependencies, build output, caches and logs.
//
// A folder is left out for good only with proof: a name that only one tool uses, a marker file in it, or the tool's project
// file beside it. One that merely has a usual name may hold the only copy of something. It is captured as build output.

import type { Omission } from '../../../store/private-files.ts';

const words = (text: string): Set<string> => new Set(text.split(/\s+/));

const OWN_DEPENDENCIES = `node_modules bower_components jspm_packages .pnpm-store .yarn .npm .venv .tox .nox .eggs
  __pypackages__ site-packages .direnv .devenv .pixi .conda elm-stuff`;
const OWN_OUTPUT = `.next .nuxt .output .svelte-kit .astro .angular .expo .docusaurus storybook-static .stack-work
  dist-newstyle DerivedData CMakeFiles zig-out .dart_tool .serverless htmlcov .nyc_output playwright-report`;
const OWN_CACHES = `__pycache__ .pytest_cache .mypy_cache .ruff_cache .hypothesis .parcel-cache .turbo .vite .nx .gradle
  .sass-cache .zig-cache zig-cache .ccache .metals .bloop`;
const OF_ONE_TOOL = words(`${OWN_DEPENDENCIES} ${OWN_OUTPUT} ${OWN_CACHES}`);

const DOTNET = '.*\\.(cs|fs|vb)proj';
const UNITY = 'ProjectSettings';
const UNREAL = '.*\\.uproject';
const PYTHON = 'pyproject\\.toml|setup\\.py';

/** Each usual name, with the project files whose tools make such a folder beside them. */
const PROJECT_FILES: Readonly<Record<string, string | null>> = {
  vendor: 'composer\\.json|go\\.mod',
  Pods: 'Podfile',
  Carthage: 'Cartfile',
  deps: 'mix\\.exs',
  venv: null,
  '.bundle': null,
  '.terraform': '.*\\.tf',
  target: 'Cargo\\.toml|pom\\.xml|build\\.sbt|project\\.clj|dbt_project\\.yml',
  build: `build\\.gradle(\\.kts)?|pubspec\\.yaml|${PYTHON}`,
  _build: 'mix\\.exs|dune-project|rebar\\.config|conf\\.py',
  '.build': 'Package\\.swift',
  _site: '_config\\.yml|_quarto\\.yml|\\.?eleventy.*js',
  dist: `package\\.json|${PYTHON}`,
  out: 'next\\.config\\.\\w+|foundry\\.toml',
  bin: DOTNET,
  obj: `${DOTNET}|${UNITY}`,
  Library: UNITY,
  Temp: UNITY,
  Logs: UNITY,
  Intermediate: UNREAL,
  Binaries: UNREAL,
  DerivedDataCache: UNREAL,
  '.godot': 'project\\.godot',
  coverage: 'package\\.json|Gemfile',
  'test-results': 'playwright\\.config\\.\\w+',
  '.cache': null,
  cache: null,
  log: null,
  logs: null,
  tmp: null,
  temp: null,
};

/** `scheduled_tasks.lock` names the process of Claude Code that runs the project's scheduled prompts. */
const FILE_PATTERN =
  /\.log(\.[\w-]+)*$|\.(py[co]|o|class|tsbuildinfo|sw[op]|pid)$|^(\.DS_Store|Thumbs\.db|\.eslintcache|\.coverage|nohup\.out|scheduled_tasks\.lock)$/;
const OTHER_REPOSITORIES = words('.jj .hg .svn');
const MARKERS = words('CACHEDIR.TAG pyvenv.cfg CMakeCache.txt build.ninja');
const DEPENDENCY_FOLDERS = words(`${OWN_DEPENDENCIES} vendor Pods Carthage deps venv .terraform`);

/** A folder that holds one of these says of itself that it is a cache, a Python environment or a build. */
export const isMarker = (name: string): boolean => MARKERS.has(name);

/** Python's tools put a `.gitignore` with `*` in their folders. The folder itself is not ignored then, but all in it is. */
export const isSelfIgnoringCache = (ignoredNames: readonly string[]): boolean =>
  ignoredNames.includes('.gitignore') && ignoredNames.some(isMarker);

export const holdsDependencies = (name: string): boolean => DEPENDENCY_FOLDERS.has(name);

export const isOutputName = (name: string): boolean =>
  Object.hasOwn(PROJECT_FILES, name) || /^(cmake-build|bazel)-/.test(name);

/** `beside` gives the names of the other files and folders there. */
export function isMadeByToolBeside(name: string, beside: () => readonly string[]): boolean {
  const pattern = isOutputName(name) && PROJECT_FILES[name];
  if (!pattern) return false;
  const projectFile = new RegExp(`^(${pattern})/?$`);
  return beside().some((other) => projectFile.test(other));
}

export function omissionByName(name: string, isFolder: boolean): Omission | null {
  if (!isFolder) return FILE_PATTERN.test(name) ? 'regenerable' : null;
  if (OTHER_REPOSITORIES.has(name)) return 'repository';
  return OF_ONE_TOOL.has(name) || name.endsWith('.egg-info') ? 'regenerable' : null;
}
