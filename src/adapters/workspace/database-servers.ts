// Finds the running databases other than SQLite that some files belong to. Such a server keeps part of its state in
// memory, so files that are put back under it make neither the old database nor the new one.

import fs from 'node:fs';
import { platform } from '../../base/platform/index.ts';
import { type OpenFile, unlessHidden } from '../../base/platform/open-files.ts';
import { processInfo } from '../../base/processes.ts';
import { ancestors, isWithin, parentPath } from '../../base/project-paths.ts';

/** LevelDB, RocksDB, MongoDB, MySQL and Elasticsearch hold one of these open in their folder. */
const LOCK_FILES = ['LOCK', 'mongod.lock', 'ibdata1', 'node.lock'];
/** DuckDB, H2, Realm and LMDB are one file. */
const SINGLE_FILE = /\.(duckdb|mv\.db|realm|mdb)(\.wal)?$/;

/** PostgreSQL holds nothing open all the time, but has this file for as long as it runs. */
function postgresIn(folder: string): OpenFile[] {
  const path = `${folder}/postmaster.pid`;
  const pid = Number.parseInt(unlessHidden(() => fs.readFileSync(path, 'utf8')) ?? '', 10);
  return pid > 0 && processInfo(pid) ? [{ path, pid, program: 'postgres' }] : [];
}

/** Each database's folder or file, with its server. */
export function serversOf(project: string, paths: readonly string[]): Map<string, OpenFile> {
  const folders = [...new Set(paths.flatMap(ancestors))].flatMap((folder) => (folder ? `${project}/${folder}` : []));
  const singles = paths
    .filter((path) => SINGLE_FILE.test(path))
    .map((path) => `${project}/${path.replace(/\.wal$/, '')}`);
  const locks = folders.flatMap((folder) => LOCK_FILES.map((name) => `${folder}/${name}`));
  const candidates = [...singles, ...locks].filter(fs.existsSync);
  const open = [...(candidates.length > 0 ? platform.openFiles(candidates) : []), ...folders.flatMap(postgresIn)];
  return new Map(
    open.map((file) => {
      const path = file.path.slice(project.length + 1);
      return [singles.includes(file.path) ? path : parentPath(path), file];
    }),
  );
}

export const belongsTo = (path: string, database: string): boolean =>
  isWithin(path, database) || path === `${database}.wal`;
