import type { LineCounts } from '../../../operations/index.ts';
import { alignRight, type Line, spaces, text } from './line.ts';

const compact = (amount: number): string => (amount < 10_000 ? String(amount) : `${Math.round(amount / 1000)}k`);

/** `+84 −12`. With `column`, each number is right-aligned in that many cells, so that rows line up. */
export function countsLine({ added, removed, binary, isTooLong }: LineCounts, column = 0): Line {
  if (binary || isTooLong) return alignRight([text(binary ? 'binary' : 'long', 'muted')], column * 2);
  const plus = added > 0 ? [text(`+${compact(added)}`, 'plus')] : [];
  const minus = removed > 0 ? [text(`−${compact(removed)}`, 'minus')] : [];
  if (column > 0) return [...alignRight(plus, column), ...alignRight([spaces(1), ...minus], column)];
  return [...plus, ...(plus.length > 0 && minus.length > 0 ? [spaces(1)] : []), ...minus];
}
