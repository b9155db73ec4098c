import type { ReactElement } from 'react';
import { noticeLines, ROWS_FOR_RULE } from '../layout.ts';
import { useDeepSelector, useSelector } from './context.ts';
import { Lines, Rule } from './lines.tsx';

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
