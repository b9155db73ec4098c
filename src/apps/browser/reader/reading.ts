// The preview, the diff and the conversation are all readers: windows onto a document that the query thread holds.
import type { DocumentSpec, FilePosition, Jump, Page } from '../documents/document.ts';
import { clamp } from '../layout.ts';

/** Where the user is in a document, and the page that has been fetched for it. */
export interface Reading {
  readonly top: number;
  /** A move that only the query thread can work out. It is cleared when its page arrives. */
  readonly jump?: Jump;
  readonly page: Page | null;
}

export const UNREAD: Reading = { top: 0, page: null };

export interface OpenDocument {
  readonly spec: DocumentSpec;
  readonly reading: Reading;
  /** How many of its lines are shown. */
  readonly height: number;
}

/** The file that the first line shown belongs to. */
export function fileAtTop({ page, top }: Reading): FilePosition | undefined {
  return page?.files[clamp(top - page.from, 0, page.files.length - 1)];
}
