import type { ReactElement } from 'react';
import { useSelector } from '../../components/context.ts';
import { Lines } from '../../components/lines.tsx';
import { clip, type Line, spaces, splitAt, spread, text, widthOf } from '../../text/line.ts';
import type { Prompt } from './state.ts';

export function PromptLine({ prompt, width }: { readonly prompt: Prompt; readonly width: number }): ReactElement {
  const status = useSelector((state) => (prompt.kind === 'text' && prompt.text ? prompt.status?.(state) : undefined));
  const isDoubted = prompt.kind === 'text' && prompt.doubtedAt !== undefined;
  const usual: Line = status ? [text(` ${status} `, 'muted')] : [];
  const right = isDoubted ? [text(' Meant here? Enter again ', 'warning')] : usual;
  const label = clip([text(` ${prompt.label}`, 'accent')], width - 8);
  const typed: Line = [text(prompt.text), spaces(1, 'selection')];
  // A text that is too long loses its start, so that the cursor stays in view.
  const excess = widthOf([...label, ...typed, ...right]) - width;
  const shown = excess > 0 ? splitAt(typed, excess + 1)[1] : typed;
  return <Lines width={width} lines={[spread([...label, ...shown], right, width)]} />;
}
