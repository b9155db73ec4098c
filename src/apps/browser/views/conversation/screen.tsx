import type { ReactElement } from 'react';
import type { Area } from '../../layout.ts';
import { Reader } from '../../reader/reader.tsx';
import { text } from '../../text/line.ts';
import type { ConversationView } from './state.ts';

export function ConversationScreen({ view, ...area }: Area & { readonly view: ConversationView }): ReactElement {
  return <Reader title={[text(view.row.title, 'strong')]} status={[]} reading={view.reading} {...area} />;
}
