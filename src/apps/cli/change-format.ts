import type { Host } from '../../base/host.ts';
import { count, printable } from '../../base/text.ts';
import { countLines, type LineCounts, sumCounts } from '../../operations/inspect/line-diff.ts';
import { patchOf } from '../../operations/inspect/patch.ts';
import { readablePatch } from '../../operations/inspect/readable-patch.ts';
import type { Change } from '../../store/changes.ts';
import type { Store } from '../../store/store.ts';
import type { Output } from './output.ts';

export function countsText(out: Output, { added, removed, binary }: LineCounts, width = 0): string {
  const [plus, minus] = [added > 0 ? `+${added}` : '', removed > 0 ? `-${removed}` : ''];
  const plain = binary ? 'binary' : `${plus} ${minus}`.trim();
  const styled = binary ? plain : [out.style('green', plus), out.style('red', minus)].filter(Boolean).join(' ');
  return styled + ' '.repeat(Math.max(0, width - plain.length));
}

export const pathColumn = (paths: readonly string[]): number =>
  paths.reduce((widest, path) => Math.max(widest, Math.min(56, printable(path).length)), 0);

export function changesJson(host: Host, store: Store, changes: readonly Change[]) {
  return changes.map((change) => ({
    path: change.path,
    status: change.before ? (change.after ? 'modified' : 'deleted') : 'added',
    binary: false,
    ...countLines(host, store, change),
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

export const patchForPeople = (host: Host, out: Output, store: Store, changes: readonly Change[]): string =>
  readablePatch(patchOf(host, store, changes, false), out.isColoured);
