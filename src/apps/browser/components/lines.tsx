import { Box, Text } from 'ink';
import type { ReactElement } from 'react';
import { type Line, rule } from '../text/line.ts';
import { usePainter } from './context.ts';

interface LinesProps {
  readonly lines: readonly Line[];
  readonly width: number;
}

/**
 * Styled lines in the theme's colours, each cut or padded to the width. They go to Ink as one text, because Ink lays out
 * and visits every element on every frame, and a screen of code has hundreds of coloured words.
 */
export function Lines({ lines, width }: LinesProps): ReactElement | null {
  const painter = usePainter();
  if (lines.length === 0) return null;
  return (
    <Box width={width} height={lines.length} flexShrink={0}>
      <Text>{lines.map((line) => painter.paint(line, width)).join('\n')}</Text>
    </Box>
  );
}

interface RuleProps {
  readonly width: number;
  readonly left?: Line;
  readonly right?: Line;
  readonly style?: string;
}

/** A horizontal rule, with a label at either end. */
export function Rule({ width, left = [], right = [], style }: RuleProps): ReactElement {
  return <Lines width={width} lines={[rule(left, right, width, style)]} />;
}
