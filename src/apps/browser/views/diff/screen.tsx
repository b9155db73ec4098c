import type { ReactElement } from 'react';
import { useSelector } from '../../components/context.ts';
import type { Area } from '../../layout.ts';
import { fileLabel, Reader } from '../../reader/reader.tsx';
import type { State } from '../../state.ts';
import { text } from '../../text/line.ts';
import { type DiffView, USUAL_CONTEXT, WHOLE_FILE } from './state.ts';

/** The settings that are not as usual, and that the diff itself does not make plain. */
function unusualSettings({ diffSettings: { context, left, ignoresSpace } }: State): string {
  const words: string[] = [];
  if (context === WHOLE_FILE) words.push('whole file');
  else if (context !== USUAL_CONTEXT) words.push(`context ${context}`);
  if (ignoresSpace) words.push('ignoring white space');
  if (left > 0) words.push(`→${left}`);
  return words.join(' ');
}

export function DiffScreen({ view, ...area }: Area & { readonly view: DiffView }): ReactElement {
  const settings = useSelector(unusualSettings);
  const status = [...fileLabel(view.reading, area.width >> 1), text(settings && ` ${settings}`, 'muted')];
  return <Reader title={[text(view.title, 'strong')]} status={status} reading={view.reading} files={view} {...area} />;
}
