// Installed dependencies are not captured, so they no longer match a lockfile that changes.

import { lastName } from '../../base/project-paths.ts';
import type { Change } from '../../store/changes.ts';

const LOCKFILES = new Set(
  `package-lock.json npm-shrinkwrap.json yarn.lock pnpm-lock.yaml bun.lock bun.lockb deno.lock poetry.lock uv.lock pdm.lock
  Pipfile.lock pylock.toml pixi.lock conda-lock.yml Gemfile.lock composer.lock Cargo.lock go.sum mix.lock pubspec.lock
  Podfile.lock Package.resolved packages.lock.json gradle.lockfile renv.lock flake.lock .terraform.lock.hcl`.split(
    /\s+/,
  ),
);

export const isLockfile = (path: string): boolean => LOCKFILES.has(lastName(path));

export function changedLockfiles(files: readonly Change[]): string[] {
  return files
    .filter(({ path, before, after }) => isLockfile(path) && before?.id !== after?.id)
    .map(({ path }) => path);
}
