import type { ReactElement } from 'react';
import { useSelector } from '../../components/context.ts';
import type { Area } from '../../layout.ts';
import { Reader } from '../../reader/reader.tsx';
import { fitPath } from '../../text/cells.ts';
import { joinWithDots, type Segment, text, widthOf } from '../../text/line.ts';
import { momentLabel } from '../timeline/labels.ts';
import type { FileView } from './state.ts';

function testMark({ tests }: FileView): Segment[] {
  if (tests === undefined) return [];
  if (tests?.result === 'passed') return [text('✓ tests passed', 'success')];
  if (tests?.result === 'failed') return [text('✗ tests failed', 'error')];
  return [text(tests ? 'tests ran' : 'not tested', 'muted')];
}

export function FileScreen({ view, ...area }: Area & { readonly view: FileView }): ReactElement {
  const { path, versions, index } = view;
  const when = useSelector(({ now }) => momentLabel(Date.parse(versions[index]?.time ?? ''), now));
  const status = joinWithDots([
    ...testMark(view),
    text(when, 'muted'),
    text(`${index + 1} of ${versions.length}`, 'accent'),
  ]);
  const name = fitPath(text(path)[0], Math.max(8, area.width - widthOf(status) - 6));
  return <Reader title={[[name, 'strong']]} status={status} reading={view.reading} {...area} />;
}
