import type { ReactElement } from 'react';
import type { Area } from '../../layout.ts';
import { Reader } from '../../reader/reader.tsx';
import type { ConversationView } from './state.ts';

export function ConversationScreen({ view, ...area }: Area & { readonly view: ConversationView }): ReactElement {
  return <Reader title={view.row.title} reading={view.reading} {...area} />;
}
