import type { Place } from '../documents/document.ts';
import type { DocumentSpec } from '../documents/spec.ts';
import { bodyArea } from '../layout.ts';
import { type State, topView } from '../state.ts';
import { type ConversationView, conversationSpec } from '../views/conversation/state.ts';
import { diffSpec } from '../views/diff/state.ts';
import { type FileView, fileSpec } from '../views/file/state.ts';
import { reviewSpec } from '../views/review/state.ts';
import { previewDocument } from '../views/timeline/preview-document.ts';
import { type FilesView, treeWidth } from './file-tree.ts';
import { nearestPlace, type OpenDocument, type Reading } from './reading.ts';

/** The cursor's column. */
export const MARGIN = 1;

function specOf(state: State, view: FilesView | ConversationView | FileView): DocumentSpec | null {
  const width = state.size.columns - treeWidth(state) - MARGIN;
  if (view.kind === 'conversation') return conversationSpec(state, view, width);
  if (view.kind === 'file') return fileSpec(view, width);
  // The number of files decides whether their tree takes some of the width.
  if (!view.outline) return null;
  return view.kind === 'diff' ? diffSpec(state, view, width, treeWidth(state) === 0) : reviewSpec(state, view, width);
}

/** The one document that is on the screen, if there is one. */
export function openDocument(state: State): OpenDocument | null {
  const view = topView(state);
  if (view.kind === 'timeline') return previewDocument(state);
  if (!('reading' in view)) return null;
  const spec = specOf(state, view);
  return spec && { spec, reading: view.reading, height: bodyArea(state).height - 1 };
}

/** Undefined until the line that the user has moved to is on the screen. */
export function placeAtCursor(state: State): Place | undefined {
  const open = openDocument(state);
  if (!open) return undefined;
  const { page, cursor, jump } = open.reading;
  if (jump || page?.key !== open.spec.key) return undefined;
  const isFetched = cursor >= page.from && (page.total !== null || cursor < page.from + page.places.length);
  return isFetched ? nearestPlace(open.reading) : undefined;
}

/** The change of state that gives the open document a new reading. */
export function withReading(state: State, reading: Reading): Partial<State> {
  const view = topView(state);
  if (view.kind === 'timeline') return { preview: reading };
  return 'reading' in view ? { views: state.views.with(-1, { ...view, reading }) } : {};
}
