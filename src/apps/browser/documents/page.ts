// The part of a document that the browser holds, and the moves that only the whole document can work out.

import type { Line } from '../text/line.ts';
import type { Document, Landmark, Place } from './document.ts';
import type { DocumentSpec } from './spec.ts';

/** `steps` counts from the cursor, and backwards if it is negative. With 0, the cursor's own line may be the one. */
export type Jump =
  | { readonly to: 'start' | 'end' }
  | { readonly to: 'landmark'; readonly kind: Landmark; readonly steps: number }
  | { readonly to: 'text'; readonly query: string; readonly steps: number }
  | { readonly to: 'file'; readonly path: string; readonly line?: number }
  | { readonly to: 'hunk'; readonly name: string }
  | { readonly to: 'call'; readonly call: number };

export interface PageRequest {
  readonly spec: DocumentSpec;
  readonly top: number;
  readonly cursor: number;
  readonly height: number;
  readonly jump?: Jump;
}

export interface Page {
  readonly key: string;
  /** For a preview: the entry that it is of. */
  readonly subject?: string;
  /** The first line to show and the cursor's, after any jump. */
  readonly top: number;
  readonly cursor: number;
  /** The jump found nothing. */
  readonly hasMissed: boolean;
  /** The index of `lines[0]`. */
  readonly from: number;
  readonly lines: readonly Line[];
  readonly places: readonly Place[];
  /** The document's length, once its end has been reached. */
  readonly total: number | null;
}

type Test = (index: number) => boolean;

/** How many lines stay in view above where a jump lands. */
const LEAD = 4;

function findLine(document: Document, from: number, step: number, test: Test): number | undefined {
  for (let index = from; index >= 0 && index < document.extendTo(index + 1); index += step)
    if (test(index)) return index;
  return undefined;
}

/** Goes as far as it can. Undefined if that is nowhere. */
function stepFrom(document: Document, cursor: number, steps: number, test: Test, wraps: boolean): number | undefined {
  const step = steps < 0 ? -1 : 1;
  const otherEnd = () => (step > 0 ? 0 : document.extendTo(Infinity) - 1);
  let found: number | undefined;
  for (let taken = 0; taken < Math.max(1, Math.abs(steps)); taken++) {
    const next =
      findLine(document, (found ?? cursor) + Math.sign(steps), step, test) ??
      (wraps ? findLine(document, otherEnd(), step, test) : undefined);
    if (next === undefined) break;
    found = next;
  }
  return found;
}

/** The first row at or after a file's line, or else its last row. With no line, its heading. */
function findInFile(document: Document, path: string, line: number | undefined): number | undefined {
  const isInFile = (index: number) => document.placeAt(index).file?.path === path;
  const heading = findLine(document, 0, 1, (index) => document.isLandmark(index, 'file') && isInFile(index));
  if (heading === undefined || line === undefined) return heading;
  const isThere = (index: number) => {
    const place = document.placeAt(index);
    return (place.line ?? -1) >= line && place.removedLine === undefined;
  };
  return findLine(document, heading, 1, (index) => isThere(index) || !isInFile(index + 1));
}

function landing(document: Document, cursor: number, jump: Jump): number | undefined {
  const isHunk = (index: number) => document.isLandmark(index, 'hunk');
  switch (jump.to) {
    case 'start':
      return document.isLandmark(0, 'file') ? (findLine(document, 0, 1, isHunk) ?? 0) : 0;
    case 'end':
      return document.extendTo(Infinity) - 1;
    case 'landmark':
      return stepFrom(
        document,
        cursor,
        jump.steps,
        (index) => document.isLandmark(index, jump.kind),
        jump.kind === 'failure',
      );
    case 'text': {
      const query = jump.query.toLowerCase();
      return stepFrom(document, cursor, jump.steps, (index) => document.mentions(index, query), true);
    }
    case 'file':
      return findInFile(document, jump.path, jump.line);
    case 'hunk':
      return findLine(document, 0, 1, (index) => isHunk(index) && document.placeAt(index).hunk === jump.name);
    case 'call':
      return findLine(document, 0, 1, (index) => document.placeAt(index).call === jump.call);
  }
}

/** A hunk is shown from its heading on, if that is near enough. */
function startOfLead(document: Document, landed: number, height: number): number {
  const { hunk } = document.placeAt(landed);
  const start =
    findLine(
      document,
      landed,
      -1,
      (index) => landed - index > height / 2 || document.placeAt(index - 1).hunk !== hunk,
    ) ?? 0;
  return hunk !== undefined && landed - start <= height / 2 ? start : landed - Math.min(LEAD, height >> 2);
}

function topAfter(document: Document, { top, height }: PageRequest, jump: Jump, landed: number): number {
  if (jump.to === 'end') return landed + 1 - height;
  const isToFile = (jump.to === 'landmark' && jump.kind === 'file') || (jump.to === 'file' && jump.line === undefined);
  if (isToFile) return landed;
  const wanted = startOfLead(document, landed, height);
  return wanted >= top && landed < top + height / 2 ? top : wanted;
}

/** The lines to show, with a screenful to spare on each side so that scrolling rarely waits. */
export function pageOf(document: Document, request: PageRequest): Page {
  const { spec, height, jump } = request;
  const within = (index: number) => Math.max(0, Math.min(index, document.extendTo(index + 1) - 1));
  const landed = jump && landing(document, within(request.cursor), jump);
  const top = within(jump && landed !== undefined ? topAfter(document, request, jump, landed) : request.top);
  const from = Math.max(0, top - height);
  const wanted = top + height * 2;
  const length = document.extendTo(wanted + 1);
  const indexes = Array.from({ length: Math.max(0, Math.min(wanted, length) - from) }, (_, offset) => from + offset);
  return {
    key: spec.key,
    subject: spec.kind === 'preview' ? spec.subject : undefined,
    top,
    cursor: within(landed ?? request.cursor),
    hasMissed: jump !== undefined && landed === undefined,
    from,
    lines: indexes.map((index) => document.line(index)),
    places: indexes.map((index) => document.placeAt(index)),
    total: length <= wanted ? length : null,
  };
}
