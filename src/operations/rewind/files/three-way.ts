// Merges one file: what changed from `base` to `theirs`, applied to `ours`.

import fs from 'node:fs';
import { join } from 'node:path';
import { LARGEST_IN_TREE } from '../../../base/config/settings.ts';
import { isBinary } from '../../../base/decode.ts';
import { Refusal } from '../../../base/errors.ts';
import { makePrivateFolder, temporaryName } from '../../../base/files.ts';
import { runProgram } from '../../../base/programs.ts';
import type { Change } from '../../../store/changes.ts';
import { storeGitOptions } from '../../../store/store-git.ts';
import type { Item } from '../../../store/trees.ts';
import { isLink, sameItem } from '../../../store/trees.ts';
import type { Context } from '../../core/context.ts';
import type { Conflict } from '../codes.ts';
import { mergeByLine } from './by-line.ts';

export interface Merged {
  readonly item: Item | null;
  /** Why it could not be settled. The item then has markers in it, or is the version that loses nothing. */
  readonly conflict?: Conflict;
}

export interface MergeStyle {
  /** Names their side in conflict markers. */
  readonly label: string | null;
  readonly isByLine?: boolean;
}

function mergeTexts(
  { host, store }: Context,
  texts: readonly Buffer[],
  label: string,
): { data: Buffer; isClean: boolean } {
  const folder = store.localPath(temporaryName());
  makePrivateFolder(folder);
  try {
    const files = texts.map((text, index) => {
      fs.writeFileSync(join(folder, String(index)), text);
      return join(folder, String(index));
    });
    const labels = ['now', 'base', label].flatMap((name) => ['-L', name]);
    const { status, stdout, stderr } = runProgram(
      'git',
      ['merge-file', '--stdout', ...labels, ...files],
      storeGitOptions(host, store),
    );
    // The status is the number of conflicts.
    if (status === null || status > 127) throw new Refusal('git-failed', `git could not merge a file: ${stderr}`);
    return { data: stdout, isClean: status === 0 };
  } finally {
    fs.rmSync(folder, { recursive: true, force: true });
  }
}

function mergeFile(
  project: Context,
  base: Item | null,
  ours: Item | null,
  theirs: Item | null,
  style: MergeStyle,
): Merged {
  if (sameItem(base, ours) || sameItem(ours, theirs)) return { item: theirs };
  if (sameItem(base, theirs)) return { item: ours };
  if (!ours || !theirs) return { item: ours ?? theirs, conflict: { kind: 'deleted-and-changed' } };
  const unmergeable: Merged = { item: ours, conflict: { kind: 'not-text' } };
  if (isLink(ours.mode) || isLink(theirs.mode)) return unmergeable;
  const mode = ours.mode === base?.mode ? theirs.mode : ours.mode;
  if (ours.id === base?.id) return { item: { ...theirs, mode } };
  if (theirs.id === base?.id || theirs.id === ours.id) return { item: { ...ours, mode } };
  const { store } = project;
  const texts = [ours, base, theirs].map((item) => (item ? store.content(item) : Buffer.alloc(0)));
  if (texts.some((data) => isBinary(data) || data.length > LARGEST_IN_TREE)) return unmergeable;
  const byGit = mergeTexts(project, texts, style.label ?? '');
  const byLine = !byGit.isClean && style.isByLine ? mergeByLine(texts) : null;
  const { data, isClean } = byLine ? { data: byLine, isClean: true } : byGit;
  return {
    item: { id: store.objects.write('blob', data), mode, ignored: ours.ignored, isNamed: ours.isNamed },
    conflict: isClean ? undefined : { kind: 'same-lines' },
  };
}

/** Applies changes to a file one after another. */
export function applyChanges(
  project: Context,
  file: Item | null,
  changes: readonly Change[],
  style: MergeStyle,
): Merged {
  let merged: Merged = { item: file };
  for (const [index, { before, after }] of changes.entries()) {
    const next = mergeFile(project, before, merged.item, after, style);
    // Further merges would nest conflict markers. So after a conflict, this change and all later ones are merged as
    // one.
    if (next.conflict)
      return mergeFile(project, before, merged.item, changes.slice(index).at(-1)?.after ?? null, style);
    merged = next;
  }
  return merged;
}
