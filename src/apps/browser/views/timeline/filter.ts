import { isWithin } from '../../../../base/project-paths.ts';
import type { ConversationId, Followed, FormerName, Row, Span } from '../../../../operations/index.ts';
import { isAgentsRow, pinsOn } from './labels.ts';

export type Filter =
  | { readonly by: 'pin' }
  | { readonly by: 'session'; readonly conversation: ConversationId; readonly label: string }
  | { readonly by: 'file'; readonly path: string; readonly formerly: readonly FormerName[] };

export type PathsOf = (span: Span) => readonly string[];

export function filterLabel(filter: Filter): string {
  if (filter.by === 'pin') return 'pinned';
  if (filter.by === 'session') return filter.label;
  return filter.formerly[0] ? `${filter.path}, formerly ${filter.formerly[0].path}` : filter.path;
}

/** The names that the filter's file may have had in work that began at some time. */
export function pathsAt(filter: Filter | null, time: string): string[] | undefined {
  if (filter?.by !== 'file') return undefined;
  return [filter.path, ...filter.formerly.filter(({ until }) => time <= until).map(({ path }) => path)];
}

export function passesFilter(row: Row, filter: Filter | null, timeline: Followed, pathsOf: PathsOf): boolean {
  if (!filter) return true;
  if (filter.by === 'pin') return row.kind === 'step' || pinsOn(row, timeline.pins).length > 0;
  if (filter.by === 'session') return isAgentsRow(row) && row.checkpoint?.conversation === filter.conversation;
  const names = pathsAt(filter, row.time) ?? [];
  return row.spans.some((span) => pathsOf(span).some((path) => names.some((name) => isWithin(path, name))));
}
