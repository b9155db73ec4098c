import { Box, Text } from 'ink';
import { createContext, type ReactElement, useContext } from 'react';
import type { Area } from '../layout.ts';
import type { Line } from '../text/line.ts';
import type { Painter } from '../theme/painter.ts';

export const PainterContext = createContext<Painter | null>(null);

/** A box of lines, handed to Ink as one ready-made text: nested elements cost it three times as much. */
export function Pane({ lines, width, height }: Area & { readonly lines: readonly Line[] }): ReactElement | null {
  const painter = useContext(PainterContext);
  if (height <= 0) return null;
  return (
    <Box width={width} height={height} flexShrink={0}>
      <Text>
        {lines
          .slice(0, height)
          .map((line) => painter?.paint(line, width))
          .join('\n')}
      </Text>
    </Box>
  );
}
