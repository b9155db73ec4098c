import { basename, dirname, join, resolve } from 'node:path';
import { Scanner } from '../adapters/workspace/scanner.ts';
import { loadConfig } from '../base/config/load.ts';
import type { Config } from '../base/config/settings.ts';
import { Refusal } from '../base/errors.ts';
import { resolveLinks } from '../base/files.ts';
import type { Host } from '../base/host.ts';
import { toProjectPath } from '../base/project-paths.ts';
import { findProject, projectAt } from '../store/locations.ts';
import { openOrCreateStore, openStore } from '../store/open-store.ts';
import type { Store } from '../store/store.ts';
import { Transcripts } from './inspect/transcripts.ts';

/** A project, opened: what every operation works on. The apps never hold one, and go through `Project`. */
export interface Context {
  readonly host: Host;
  readonly store: Store;
  readonly config: Config;
  readonly scanner: Scanner;
  readonly transcripts: Transcripts;
}

export function contextOf(host: Host, store: Store, config = loadConfig(host, store.project).config): Context {
  return { host, store, config, scanner: new Scanner(host, store), transcripts: new Transcripts(store) };
}

/** The store of the project that the working directory is in, if there is one. */
export function findStore(host: Host): Store | null {
  const root = findProject(host, host.cwd);
  return root ? openStore(host, root) : null;
}

export function requireStore(host: Host): Store {
  const store = findStore(host);
  if (store) return store;
  const hint = 'Run `rewind-tui init` to record your agent, or `rewind-tui save` for a checkpoint now.';
  throw new Refusal('no-store', `There are no checkpoints for ${projectAt(host, host.cwd)}.`, hint);
}

export const openContext = (host: Host): Context => contextOf(host, requireStore(host));

export function openOrCreateContext(host: Host): Context {
  const root = projectAt(host, host.cwd);
  const { config } = loadConfig(host, root);
  return contextOf(host, openOrCreateStore(host, root), config);
}

/** Paths as typed, which are relative to the working directory, as paths in the project. */
export function projectPaths(host: Host, root: string, typed: readonly string[]): string[] {
  return typed.map((path) => {
    const absolute = resolve(host.cwd, path);
    const found =
      toProjectPath(root, join(resolveLinks(dirname(absolute)), basename(absolute))) ??
      toProjectPath(root, resolveLinks(absolute));
    if (found === null)
      throw new Refusal('invalid', `${path} is outside the project ${root}.`, 'Give a path inside it.');
    return found;
  });
}
