// The settings files that only the disk has as they are now: one that is barred, is a link, is no longer ignored, or
// belongs to the main worktree or to another project.

import fs from 'node:fs';
import { dirname, join } from 'node:path';
import { pathIn } from '../../adapters/workspace/read-file.ts';
import { repositoryAt } from '../../base/git-folders.ts';
import type { Host } from '../../base/host.ts';
import { unlessHidden } from '../../base/platform/open-files.ts';
import { childPath } from '../../base/project-paths.ts';
import { LARGEST_WHOLE } from '../../store/pieces.ts';
import { allPlaces } from '../../store/places.ts';
import type { PrivateHistory } from './private-history.ts';
import { isDotenv, isForCredentials, isSettingsFile } from './settings-files.ts';
import { credentialsOfSettings } from './settings-values.ts';

/** A folder that was left out may be huge, and keys are not kept deep in such a one. */
const MOST_ENTRIES = 200;

/** macOS asks the user before it lets a program look into these. */
const GUARDED_BY_MACOS = /^(Desktop|Documents|Downloads|Library|Movies|Music|Pictures|\.Trash)$/;
/** Folders of a repository that are large, and are no part of it with settings of its own. */
const NO_PART = /^(\.git|\.?venv|node_modules|vendor|target|dist|build|docs?|tests?)$/;

const entriesOf = (root: string, folder: string): fs.Dirent[] =>
  (unlessHidden(() => fs.readdirSync(join(root, folder), { withFileTypes: true })) ?? []).slice(0, MOST_ENTRIES);

function filesBelow(root: string, folder: string, depth: number): string[] {
  const entries = entriesOf(root, folder);
  return entries.flatMap((entry) => {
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

function repositoriesBeside(project: string): string[] {
  const parent = dirname(project);
  const names = (unlessHidden(() => fs.readdirSync(parent)) ?? []).filter((name) => !GUARDED_BY_MACOS.test(name));
  const folders = names.slice(0, MOST_ENTRIES).map((name) => join(parent, name));
  return folders.filter((folder) => fs.existsSync(join(folder, '.git')));
}

/** Each part of a repository may have its own, as in `apps/web/.env`. */
function dotenvsBelow(root: string, folder = '', depth = 2): string[] {
  return entriesOf(root, folder).flatMap((entry) => {
    const path = childPath(folder, entry.name);
    if (!entry.isDirectory()) return folder !== '' && isDotenv(path) ? path : [];
    return depth > 0 && !NO_PART.test(entry.name) ? dotenvsBelow(root, path, depth - 1) : [];
  });
}

/** An agent may read another project's `.env` without working there, and no hook tells of a read. */
export function credentialsOfNeighbours(host: Host, project: string): string[] {
  const roots = new Set([...allPlaces(host).map((place) => place.project), ...repositoriesBeside(project)]);
  roots.delete(project);
  return [...roots].flatMap((root) => credentialsIn(root, [...credentialFilesAtTop(root), ...dotenvsBelow(root)]));
}

export function credentialsOnDisk(project: string, { settings, unread }: PrivateHistory): string[] {
  const repository = repositoryAt(project);
  const isLinked = repository && repository.commonFolder !== repository.gitFolder;
  const inUnread = [...unread].flatMap((folder) => filesBelow(project, folder, 1)).filter(isSettingsFile);
  return [project, ...(isLinked ? [dirname(repository.commonFolder)] : [])].flatMap((root) =>
    credentialsIn(root, [...new Set([...settings.keys(), ...credentialFilesAtTop(root), ...inUnread])]),
  );
}
