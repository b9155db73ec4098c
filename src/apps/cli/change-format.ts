import { count, printable } from '../../base/text.ts';
import {
  type Change,
  isIgnoredChange,
  type LineCounts,
  type Project,
  readablePatch,
  sumCounts,
} from '../../operations/index.ts';
import type { Output } from './output.ts';

export function countsText(out: Output, { added, removed, binary, isTooLong }: LineCounts, width = 0): string {
  const [plus, minus] = [added > 0 ? `+${added}` : '', removed > 0 ? `-${removed}` : ''];
  const word = (binary && 'binary') || (isTooLong && 'long');
  const plain = word || `${plus} ${minus}`.trim();
  const styled = word || [out.style('green', plus), out.style('red', minus)].filter(Boolean).join(' ');
  return styled + ' '.repeat(Math.max(0, width - plain.length));
}

export const pathColumn = (paths: readonly string[]): number =>
  paths.reduce((widest, path) => Math.max(widest, Math.min(56, printable(path).length)), 0);

function statusOf({ before, after }: Change): 'added' | 'modified' | 'deleted' {
  if (!before) return 'added';
  return after ? 'modified' : 'deleted';
}

export function changesJson(project: Project, changes: readonly Change[], counts?: ReadonlyMap<Change, LineCounts>) {
  return changes.map((change) => ({
    path: change.path,
    status: statusOf(change),
    binary: false,
    ...(counts?.get(change) ?? project.countLines(change)),
  }));
}

export function statLines(out: Output, files: ReturnType<typeof changesJson>): string[] {
  const width = pathColumn(files.map(({ path }) => path));
  const rows = files.map((file) =>
    `  ${file.status.padEnd(9)}${printable(file.path).padEnd(width)}  ${countsText(out, file)}`.trimEnd(),
  );
  return files.length === 0
    ? []
    : [...rows, `  ${count(files.length, 'file')} changed  ${countsText(out, sumCounts(files))}`.trimEnd()];
}

/**
 * Returns a test for the changes whose content is hidden: those to private files that neither an edit tool nor the user
 * has named by their exact path.
 */
export function unlessNamed(project: Project, typed: readonly string[]): (change: Change) => boolean {
  const named = new Set([...typed, ...project.editedIgnoredPaths()]);
  return (change) => isIgnoredChange(change) && !named.has(change.path);
}

export function patchForPeople(
  project: Project,
  out: Output,
  changes: readonly Change[],
  named: readonly string[] = [],
  ignoresSpace = false,
): string {
  return readablePatch(
    project.patch(changes, { isFor: 'people', ignoresSpace }, unlessNamed(project, named)),
    out.isColoured,
  );
}
