import type { ReactElement } from 'react';
import { useBrowser, useSelector } from '../../components/context.ts';
import { Lines, Rule } from '../../components/lines.tsx';
import type { Area } from '../../layout.ts';
import { markMatches, text } from '../../text/line.ts';
import { helpLines } from './lines.ts';
import type { HelpView } from './state.ts';

export function HelpScreen({ view, width, height }: Area & { readonly view: HelpView }): ReactElement {
  const lines = helpLines(useBrowser().outside.keymap, view.about, width);
  const query = useSelector((state) => state.query);
  return (
    <>
      <Rule width={width} left={[text(`Keys in the ${view.about}`, 'strong')]} />
      <Lines
        width={width}
        lines={lines.slice(view.top, view.top + height - 1).map((line) => markMatches(line, query))}
      />
    </>
  );
}
