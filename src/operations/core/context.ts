import { basename, dirname, join, resolve } from 'node:path';
import { Scanner } from '../../adapters/workspace/scanner.ts';
import { loadConfig } from '../../base/config/load.ts';
import type { Config } from '../../base/config/settings.ts';
import { Refusal } from '../../base/errors.ts';
import { resolveLinks } from '../../base/files.ts';
import type { Host } from '../../base/host.ts';
import { toProjectPath } from '../../base/project-paths.ts';
import type { ConversationId } from '../../store/ids.ts';
import { projectAt } from '../../store/locations.ts';
import { hasStoreOfRepository, openOrCreateStore, openStore } from '../../store/open-store.ts';
import type { Store } from '../../store/store.ts';
import { projectMeant } from './project-meant.ts';
import { Transcripts } from './transcripts.ts';

/** A project, opened: what every operation works on. The apps never hold one, and go through `Project`. */
export interface Context {
  readonly host: Host;
  readonly store: Store;
  readonly config: Config;
  readonly scanner: Scanner;
  readonly transcripts: Transcripts;
  /** The conversation that the user has named, for an operation that would otherwise take the present one. */
  readonly named?: ConversationId;
}

export function contextOf(host: Host, store: Store, config = loadConfig(host, store.project).config): Context {
  return { host, store, config, scanner: new Scanner(host, store), transcripts: new Transcripts(store) };
}

/** Another place, from the same command. */
export const contextAt = ({ host }: Context, store: Store): Context =>
  contextOf({ ...host, cwd: store.project }, store);

/** The store of the project that the working directory is in, if there is one. */
export function findStore(host: Host): Store | null {
  const root = projectMeant(host);
  return root ? openStore(host, root, true) : null;
}

/** The same, but a worktree with no checkpoint of its own gets a place in its repository's store, to read the others'. */
export function findOrJoinStore(host: Host): Store | null {
  const root = projectMeant(host);
  if (!root) return null;
  return openStore(host, root, true) ?? (hasStoreOfRepository(host, root) ? openOrCreateStore(host, root) : null);
}

export function requireStore(host: Host): Store {
  const store = findOrJoinStore(host);
  if (store) return store;
  const hint = 'Run `rewind-tui init` to record your agent, or `rewind-tui save` for a checkpoint now.';
  throw new Refusal('no-store', `There are no checkpoints for ${projectAt(host, host.cwd)}.`, hint);
}

export const openContext = (host: Host): Context => contextOf(host, requireStore(host));

export function openOrCreateContext(host: Host, root = projectMeant(host) ?? projectAt(host, host.cwd)): Context {
  const { config } = loadConfig(host, root);
  return contextOf(host, openStore(host, root, true) ?? openOrCreateStore(host, root), config);
}

/** A path as typed, which is relative to the working directory, as a path in the project. Null if it is outside. */
export function projectPath(host: Host, root: string, typed: string): string | null {
  const absolute = resolve(host.cwd, typed);
  return (
    toProjectPath(root, join(resolveLinks(dirname(absolute)), basename(absolute))) ??
    toProjectPath(root, resolveLinks(absolute))
  );
}

export function projectPaths(host: Host, root: string, typed: readonly string[]): string[] {
  return typed.map((path) => {
    const found = projectPath(host, root, path);
    if (found === null)
      throw new Refusal('invalid', `${path} is outside the project ${root}.`, 'Give a path inside it.');
    return found;
  });
}
