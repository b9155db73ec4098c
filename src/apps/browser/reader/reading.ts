// The preview, the diff, the review and the conversation are all readers: windows onto a document that the query thread holds.
import type { Place } from '../documents/document.ts';
import type { Jump, Page } from '../documents/page.ts';
import type { DocumentSpec } from '../documents/spec.ts';
import { clamp } from '../layout.ts';

/** Where the user is in a document, and the page that has been fetched for it. */
export interface Reading {
  readonly top: number;
  /** The preview draws no cursor, but its jumps start from this line. */
  readonly cursor: number;
  /** A move that only the query thread can work out. It is cleared when its page arrives. */
  readonly jump?: Jump;
  readonly page: Page | null;
}

export const UNREAD: Reading = { top: 0, cursor: 0, page: null };

export interface OpenDocument {
  readonly spec: DocumentSpec;
  readonly reading: Reading;
  /** How many of its lines are shown. */
  readonly height: number;
}

/** What the cursor's line stands for, or until that has been fetched the nearest line's. */
export function nearestPlace({ page, cursor }: Reading): Place {
  return page?.places[clamp(cursor - page.from, 0, page.places.length - 1)] ?? {};
}
