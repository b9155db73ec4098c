// The settings files that only the disk has as they are now: one that is barred, is a link, is no longer ignored, or
// belongs to the main worktree or to another project.

import fs from 'node:fs';
import { dirname, join } from 'node:path';
import { pathIn } from '../../adapters/workspace/read-file.ts';
import { resolveLinks } from '../../base/files.ts';
import { repositoryAt } from '../../base/git-folders.ts';
import type { Host } from '../../base/host.ts';
import { unlessHidden } from '../../base/platform/open-files.ts';
import { childPath } from '../../base/project-paths.ts';
import { LARGEST_WHOLE } from '../../store/pieces.ts';
import { allPlaces } from '../../store/places.ts';
import type { PrivateHistory } from './private-history.ts';
import { isForCredentials, isSettingsFile } from './settings-files.ts';
import { credentialsOfSettings } from './settings-values.ts';

/** A folder that was left out may be huge, and keys are not kept deep in such a one. */
const MOST_ENTRIES = 200;

function filesBelow(root: string, folder: string, depth: number): string[] {
  const entries = unlessHidden(() => fs.readdirSync(join(root, folder), { withFileTypes: true })) ?? [];
  return entries.slice(0, MOST_ENTRIES).flatMap((entry) => {
    const path = childPath(folder, entry.name);
    if (!entry.isDirectory()) return path;
    return depth > 0 && entries.length <= 20 ? filesBelow(root, path, depth - 1) : [];
  });
}

function readSmall(file: string | Buffer): Buffer | undefined {
  return unlessHidden(() => {
    const stats = fs.statSync(file);
    return stats.isFile() && stats.size <= LARGEST_WHOLE ? fs.readFileSync(file) : undefined;
  });
}

const credentialFilesAtTop = (root: string): string[] =>
  (unlessHidden(() => fs.readdirSync(root)) ?? []).filter(isForCredentials);

function credentialsIn(root: string, paths: readonly string[]): string[] {
  return paths.flatMap((path) => {
    const data = readSmall(pathIn(root, path));
    return data ? credentialsOfSettings(path, data) : [];
  });
}

/** The home's folders are not looked into, since macOS would ask the user about some of them. */
function repositoriesBeside({ home }: Host, project: string): string[] {
  const parent = dirname(project);
  const names = parent === resolveLinks(home) ? [] : (unlessHidden(() => fs.readdirSync(parent)) ?? []);
  const folders = names.slice(0, MOST_ENTRIES).map((name) => join(parent, name));
  return folders.filter((folder) => fs.existsSync(join(folder, '.git')));
}

/** An agent may read another project's `.env` without working there, and no hook tells of a read. */
export function credentialsOfNeighbours(host: Host, project: string): string[] {
  const roots = new Set([...allPlaces(host).map((place) => place.project), ...repositoriesBeside(host, project)]);
  roots.delete(project);
  return [...roots].flatMap((root) => credentialsIn(root, credentialFilesAtTop(root)));
}

export function credentialsOnDisk(project: string, { settings, unread }: PrivateHistory): string[] {
  const repository = repositoryAt(project);
  const isLinked = repository && repository.commonFolder !== repository.gitFolder;
  const inUnread = [...unread].flatMap((folder) => filesBelow(project, folder, 1)).filter(isSettingsFile);
  return [project, ...(isLinked ? [dirname(repository.commonFolder)] : [])].flatMap((root) =>
    credentialsIn(root, [...new Set([...settings.keys(), ...credentialFilesAtTop(root), ...inUnread])]),
  );
}
