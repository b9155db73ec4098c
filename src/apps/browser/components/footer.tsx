import type { ReactElement } from 'react';
import { RIGHT_EDGE } from '../keys/binding.ts';
import type { KeyHint } from '../keys/keymap.ts';
import { noticeLines, ROWS_FOR_RULE } from '../layout.ts';
import { clip, type Line, type Segment, spaces, splitAt, spread, text, widthOf } from '../text/line.ts';
import type { Prompt } from '../views/prompt/state.ts';
import { useBrowser, useDeepSelector, useSelector } from './context.ts';
import { Lines, Rule } from './lines.tsx';

function PromptLine({ prompt, width }: { readonly prompt: Prompt; readonly width: number }): ReactElement {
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

/** What stands between the view and the footer: a rule, the last key's message, and the project's warnings. */
export function Notices({ width }: { readonly width: number }): ReactElement {
  const hasRule = useSelector(({ size }) => size.rows >= ROWS_FOR_RULE);
  const lines = useDeepSelector(noticeLines);
  return (
    <>
      {hasRule && <Rule width={width} />}
      <Lines width={width} lines={lines} />
    </>
  );
}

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
