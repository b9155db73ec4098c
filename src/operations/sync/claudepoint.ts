// Imports ClaudePoint's snapshots. Its own files are only read.

import { createHash } from 'node:crypto';
import fs from 'node:fs';
import { basename, join } from 'node:path';
import { list as listTar } from 'tar';
import * as z from 'zod/mini';
import { readProjectFile } from '../../adapters/workspace/read-file.ts';
import { MEGABYTE } from '../../base/config/settings.ts';
import { errorCode, Refusal } from '../../base/errors.ts';
import { listFolder } from '../../base/files.ts';
import { isSafePath } from '../../base/project-paths.ts';
import { readState } from '../../base/saved-state.ts';
import { headline, listPaths } from '../../base/text.ts';
import { Timeline } from '../../model/timeline.ts';
import { derivedId } from '../../store/derived-id.ts';
import type { Checkpoint } from '../../store/entries.ts';
import type { CheckpointId } from '../../store/ids.ts';
import type { Item } from '../../store/trees.ts';
import { EXECUTABLE, isLink, PLAIN } from '../../store/trees.ts';
import type { Context } from '../core/context.ts';
import { appendEntries } from '../core/transaction.ts';
import { ForeignSnapshots } from './foreign-snapshot.ts';

const MANIFEST = z.object({
  timestamp: z.string().check(z.refine((time) => !Number.isNaN(Date.parse(time)))),
  description: z.nullish(z.string()),
  files: z.array(z.string()),
  type: z.optional(z.string()),
  baseCheckpoint: z.nullish(z.string()),
  fileHashes: z.optional(z.record(z.string(), z.string())),
});

interface SavedSnapshot {
  readonly name: string;
  readonly folder: string;
  readonly manifest: z.infer<typeof MANIFEST>;
}

export interface ImportReport {
  readonly imported: { readonly name: string; readonly id: CheckpointId }[];
  readonly known: string[];
  readonly damaged: { readonly name: string; readonly problem: string }[];
}

/** A file's item, and its SHA-256, which is how ClaudePoint names content. */
type Files = Map<string, Item & { readonly hash: string }>;

const withoutDotSlash = (path: string): string => path.replace(/^(\.\/)+/, '');

class Importer {
  readonly report: ImportReport = { imported: [], known: [], damaged: [] };
  readonly #project: Context;
  readonly #largest: number;
  readonly #contents = new Map<string, Files>();

  constructor(project: Context) {
    this.#project = project;
    this.#largest = project.config['limits.fileMegabytes'] * MEGABYTE;
  }

  sources(): SavedSnapshot[] {
    const roots = ['.claudepoint', '.checkpoints'].map((name) => join(this.#project.store.project, name, 'snapshots'));
    const folders = roots
      .flatMap((root) => listFolder(root).map((name) => join(root, name)))
      .filter((folder) => fs.lstatSync(folder).isDirectory());
    if (folders.length === 0)
      throw new Refusal(
        'not-found',
        'There are no ClaudePoint snapshots in .claudepoint/ or .checkpoints/.',
        "Run this in the project's folder.",
      );
    return folders
      .flatMap((folder) => {
        const manifest = readState(join(folder, 'manifest.json'), MANIFEST);
        if (!manifest)
          this.report.damaged.push({ name: basename(folder), problem: 'its manifest.json is missing or damaged' });
        return manifest ? [{ name: basename(folder), folder, manifest }] : [];
      })
      .sort((a, b) => Date.parse(a.manifest.timestamp) - Date.parse(b.manifest.timestamp));
  }

  /** The files that are sound. Whatever is wrong goes into the report. */
  read({ name, folder, manifest }: SavedSnapshot): Files {
    const complain = (problem: string) => void this.report.damaged.push({ name, problem });
    const isIncremental = manifest.type === 'INCREMENTAL';
    const base = isIncremental ? this.#contents.get(manifest.baseCheckpoint ?? '') : undefined;
    if (isIncremental && !base) complain(`its base ${manifest.baseCheckpoint} is gone`);
    const files: Files = new Map(base);
    const listed = new Set(manifest.files.map(withoutDotSlash));
    const add = (path: string, data: Buffer, mode: number): void => {
      if (!isSafePath(path)) listed.add(path);
      else
        files.set(path, {
          id: this.#project.store.objects.write('blob', data),
          mode: mode & 0o100 ? EXECUTABLE : PLAIN,
          hash: createHash('sha256').update(data).digest('hex'),
        });
    };
    if (isIncremental) this.#readChanges(folder, listed, files, add);
    else if (!this.#readArchive(join(folder, 'files.tar.gz'), add)) complain('its archive is missing or cut short');
    const outside = [...listed].filter((path) => !isSafePath(path));
    if (outside.length > 0) complain(`these paths lead out of the project, and were refused: ${listPaths(outside)}`);
    const hashes = new Map(
      Object.entries(manifest.fileHashes ?? {}).map(([path, hash]) => [withoutDotSlash(path), hash]),
    );
    const wrong = [...listed].filter(
      (path) =>
        isSafePath(path) && (!files.has(path) || files.get(path)?.hash !== (hashes.get(path) ?? files.get(path)?.hash)),
    );
    for (const path of wrong) files.delete(path);
    if (wrong.length > 0) complain(`these files are missing or do not match their hashes: ${listPaths(wrong)}`);
    this.#contents.set(name, files);
    return files;
  }

  #readChanges(
    folder: string,
    listed: ReadonlySet<string>,
    files: Files,
    add: (path: string, data: Buffer, mode: number) => void,
  ): void {
    const deleted = readState(join(folder, 'deleted.json'), z.array(z.unknown()));
    for (const path of deleted ?? []) files.delete(withoutDotSlash(String(path)));
    for (const path of [...listed].filter(isSafePath)) {
      for (const kind of ['added', 'modified']) {
        const reading = readProjectFile(folder, `${kind}/${path}`, this.#largest);
        if (reading && typeof reading !== 'string' && !isLink(reading.mode)) add(path, reading.data, reading.mode);
      }
    }
  }

  #readArchive(file: string, add: (path: string, data: Buffer, mode: number) => void): boolean {
    try {
      listTar({
        file,
        sync: true,
        strict: true,
        onReadEntry: (entry) => {
          if (entry.type !== 'File' || entry.size > this.#largest) return;
          const chunks: Buffer[] = [];
          entry.on('data', (chunk) => chunks.push(chunk));
          entry.on('end', () => {
            const data = Buffer.concat(chunks);
            if (data.length === entry.size) add(withoutDotSlash(entry.path), data, entry.mode ?? 0);
          });
        },
      });
      return true;
    } catch (error) {
      if (errorCode(error) === 'ENOSPC') throw error;
      return false;
    }
  }
}

export function importClaudePoint(project: Context): Promise<ImportReport> {
  const { store } = project;
  return store.withUpkeepLock(async () => {
    const importer = new Importer(project);
    const snapshots = new ForeignSnapshots(store);
    const known = Timeline.of(store).ids();
    const entries: Checkpoint[] = [];
    let parent: CheckpointId | null = null;
    for (const source of importer.sources()) {
      const { name, manifest } = source;
      const files = importer.read(source);
      const id = derivedId(Date.parse(manifest.timestamp), `claudepoint ${name}`);
      if (files.size === 0) continue;
      if (known.has(id)) importer.report.known.push(name);
      else {
        // ClaudePoint leaves much out, so no path that it lacks is known not to have existed.
        const isDamaged = importer.report.damaged.some((damage) => damage.name === name);
        const reason = isDamaged ? `not in what is left of ${name}` : 'not in what ClaudePoint saved';
        const snapshot = snapshots.of(store.trees.build(files), [{ path: '', reason }]);
        const description = `${isDamaged ? '(damaged) ' : ''}${headline(manifest.description ?? '') || name}`;
        entries.push({
          type: 'checkpoint',
          id,
          parent,
          time: new Date(manifest.timestamp).toISOString(),
          ...snapshot,
          trigger: 'import',
          major: true,
          description,
          origin: 'claudepoint',
        });
        importer.report.imported.push({ name, id });
      }
      known.add(id);
      parent = id;
    }
    await appendEntries(project, entries);
    return importer.report;
  });
}
