// A document is a long run of lines: a diff or a conversation. It lives in the query thread, and the browser only ever
// holds the page around what it shows, so no document is too long for a key.

import type { Span } from '../../../model/spans.ts';
import type { Change } from '../../../store/changes.ts';
import type { Anchor } from '../../../store/entries.ts';
import type { Snapshot } from '../../../store/snapshot.ts';
import type { Line } from '../text/line.ts';

export type ChangeSource = { readonly key: string; readonly paths?: readonly string[] } & (
  | { readonly spans: readonly Span[]; readonly between?: readonly [Snapshot, Snapshot] }
  | { readonly from: Snapshot; readonly to: Snapshot | 'now' }
  | { readonly changes: readonly Change[] }
);

/** What the journal knows of a turn. The transcript knows more, if it is still there. */
export interface TurnSource {
  readonly anchor: Anchor;
  readonly prompt: string | undefined;
  readonly reply: string | undefined;
  /** It is from before any recording, so its transcript is all that there is. */
  readonly isEarlier: boolean;
}

export interface DiffOptions {
  readonly context: number;
  readonly wrap: boolean;
  readonly sideBySide: boolean;
  /** How many cells are scrolled off to the left. */
  readonly left: number;
  /** The user has asked to see the content of private files. */
  readonly showsPrivate?: boolean;
}

export type DocumentSpec = { readonly key: string; readonly width: number } & (
  | { readonly kind: 'diff'; readonly source: ChangeSource; readonly options: DiffOptions }
  | { readonly kind: 'preview'; readonly source: ChangeSource; readonly turn?: TurnSource; readonly remark?: string }
  | { readonly kind: 'conversation'; readonly turn: TurnSource; readonly unfolded: boolean }
);

export type Landmark = 'file' | 'hunk';

export interface Document {
  /** Lays out at least this many lines, if there are that many, and returns how many there are so far. */
  extendTo(lines: number): number;
  line(index: number): Line;
  isLandmark(index: number, kind: Landmark): boolean;
  /** The file that a line belongs to. */
  fileAt(index: number): FilePosition | undefined;
}

export interface FilePosition {
  readonly path: string;
  /** Both names, for a rename. */
  readonly paths: readonly string[];
  readonly number: number;
  readonly of: number;
  readonly isPrivate: boolean;
  /** The index of a line in the file's new version, which is the same in every layout. */
  readonly line?: number;
}

export type Jump = 'end' | { readonly to: Landmark; readonly step: 1 | -1 } | Pick<FilePosition, 'path' | 'line'>;

export interface PageRequest {
  readonly spec: DocumentSpec;
  readonly top: number;
  readonly height: number;
  readonly jump?: Jump;
}

export interface Page {
  readonly key: string;
  /** The first line to show, after any jump. */
  readonly top: number;
  /** The index of `lines[0]`. */
  readonly from: number;
  readonly lines: readonly Line[];
  readonly files: readonly (FilePosition | undefined)[];
  /** The document's length, once its end has been reached. */
  readonly total: number | null;
}

function findLine(
  document: Document,
  from: number,
  step: number,
  test: (index: number) => boolean,
): number | undefined {
  for (let index = from; index >= 0 && index < document.extendTo(index + 1); index += step)
    if (test(index)) return index;
  return undefined;
}

/** The first row at or after a file's line, or else its last row. With no line, its heading. */
function findInFile(document: Document, { path, line }: Pick<FilePosition, 'path' | 'line'>): number | undefined {
  const isInFile = (index: number) => index < document.extendTo(index + 1) && document.fileAt(index)?.path === path;
  const heading = findLine(document, 0, 1, (index) => document.isLandmark(index, 'file') && isInFile(index));
  if (heading === undefined || line === undefined) return heading;
  return findLine(
    document,
    heading,
    1,
    (index) => (document.fileAt(index)?.line ?? -1) >= line || !isInFile(index + 1),
  );
}

function landing(document: Document, { top, height, jump }: PageRequest): number {
  if (jump === undefined) return Math.min(top, document.extendTo(top + 1) - 1);
  if (jump === 'end') return document.extendTo(Infinity) - height;
  if ('path' in jump) return findInFile(document, jump) ?? top;
  return (
    findLine(document, top + jump.step, jump.step, (index) => document.isLandmark(index, jump.to)) ??
    (jump.step < 0 ? 0 : top)
  );
}

/** The lines to show, with a screenful to spare on each side so that scrolling rarely waits. */
export function pageOf(document: Document, request: PageRequest): Page {
  const top = Math.max(0, landing(document, request));
  const from = Math.max(0, top - request.height);
  const wanted = top + request.height * 2;
  const length = document.extendTo(wanted + 1);
  const indexes = Array.from({ length: Math.max(0, Math.min(wanted, length) - from) }, (_, offset) => from + offset);
  return {
    key: request.spec.key,
    top,
    from,
    lines: indexes.map((index) => document.line(index)),
    files: indexes.map((index) => document.fileAt(index)),
    total: length <= wanted ? length : null,
  };
}

export function documentOfLines(lines: readonly Line[], landmarks: ReadonlySet<number> = new Set()): Document {
  return {
    extendTo: () => lines.length,
    line: (index) => lines[index] ?? [],
    isLandmark: (index) => landmarks.has(index),
    fileAt: () => undefined,
  };
}
