import type { ReactElement } from 'react';
import { RIGHT_EDGE } from '../keys/binding.ts';
import type { KeyHint } from '../keys/keymap.ts';
import { type Line, type Segment, spaces, spread, text, widthOf } from '../text/line.ts';
import { PromptLine } from '../views/prompt/prompt-line.tsx';
import { useBrowser, useDeepSelector, useSelector } from './context.ts';
import { Lines } from './lines.tsx';

const COLUMNS_FOR_GAPS = 70;

const hintLine = ({ keys, label }: KeyHint): Line => [text(` ${keys}`, 'key'), text(` ${label} `, 'muted')];

/** As many of the view's hints as fit, in the order of their places. */
function Hints({ width }: { readonly width: number }): ReactElement {
  const { keymap } = useBrowser().outside;
  const hints = useDeepSelector((state) => keymap.hints(state));
  const right = hints.filter(({ place }) => place === RIGHT_EDGE).flatMap(hintLine);
  const [first, ...others] = hints.filter(({ place }) => place !== RIGHT_EDGE).map(hintLine);
  const gap = spaces(width >= COLUMNS_FOR_GAPS ? 1 : 0);
  const left: Segment[] = [...(first ?? [])];
  for (const hint of others) {
    if (widthOf([...left, gap, ...hint, ...right]) > width) break;
    left.push(gap, ...hint);
  }
  return <Lines width={width} lines={[spread(left, right, width)]} />;
}

export function Footer({ width }: { readonly width: number }): ReactElement {
  const prompt = useSelector((state) => state.prompt);
  return prompt ? <PromptLine prompt={prompt} width={width} /> : <Hints width={width} />;
}
