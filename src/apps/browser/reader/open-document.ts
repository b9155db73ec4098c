import { bodyArea } from '../layout.ts';
import { type State, topView } from '../state.ts';
import { conversationSpec } from '../views/conversation/state.ts';
import { diffSpec } from '../views/diff/state.ts';
import { previewDocument } from '../views/timeline/preview-document.ts';
import type { OpenDocument, Reading } from './reading.ts';

/** The one document that is on the screen, if there is one. */
export function openDocument(state: State): OpenDocument | null {
  const view = topView(state);
  if (view.kind === 'timeline') return previewDocument(state);
  if (!('reading' in view)) return null;
  const { width, height } = bodyArea(state);
  const spec = view.kind === 'diff' ? diffSpec(state, view, width) : conversationSpec(state, view, width);
  return { spec, reading: view.reading, height: height - 1 };
}

/** The change of state that gives the open document a new reading. */
export function withReading(state: State, reading: Reading): Partial<State> {
  const view = topView(state);
  if (view.kind === 'timeline') return { preview: reading };
  return 'reading' in view ? { views: state.views.with(-1, { ...view, reading }) } : {};
}
