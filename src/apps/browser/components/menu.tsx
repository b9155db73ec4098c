import { Box } from 'ink';
import SelectInput from 'ink-select-input';
import { createContext, type ReactElement, useContext, useMemo } from 'react';
import { type Line, spaces, spread, text, under } from '../text/line.ts';
import { Lines } from './lines.tsx';

export interface MenuItem {
  readonly label: string;
  /** It is shown at the right edge. */
  readonly note?: string;
  /** Why the item is dimmed. It is shown after the label. */
  readonly drawback?: string;
}

interface MenuProps {
  readonly items: readonly MenuItem[];
  readonly width: number;
  /** A longer menu scrolls. */
  readonly maxHeight: number;
  /** Where the highlight starts. From then on it is the menu's own: to move it from outside, give the menu a new key. */
  readonly initialIndex: number;
  /** Without the focus, the highlighted item is only bold. */
  readonly hasFocus?: boolean;
  /** No item is shown as highlighted. */
  readonly isBlank?: boolean;
  onHighlight(index: number): void;
  onSelect?(index: number): void;
}

const INDICATOR_WIDTH = 3;

const Appearance = createContext({ width: 0, highlightStyle: '', isBlank: false });

function Indicator({ isSelected }: { readonly isSelected?: boolean }): ReactElement {
  const { highlightStyle, isBlank } = useContext(Appearance);
  const mark = isSelected && !isBlank ? text(' › ', `${highlightStyle} strong`) : spaces(INDICATOR_WIDTH);
  return <Lines width={INDICATOR_WIDTH} lines={[[mark]]} />;
}

function Item({ label, note, drawback, isSelected }: MenuItem & { readonly isSelected?: boolean }): ReactElement {
  const { width, highlightStyle, isBlank } = useContext(Appearance);
  const left: Line = drawback ? [text(`${label}  (${drawback})`, 'muted')] : [text(label)];
  const line = spread(left, note ? [text(` ${note} `, 'muted')] : [], width);
  return <Lines width={width} lines={[isSelected && !isBlank ? under(highlightStyle, line) : line]} />;
}

/** A list to choose from. Its keys come from `Surroundings.sendToMenu`. */
export function Menu(props: MenuProps): ReactElement {
  const { items, width, maxHeight, initialIndex, hasFocus = true, isBlank = false, onHighlight, onSelect } = props;
  // SelectInput moves its highlight to the top when the items' values change. With indexes as the values, an item can
  // be reworded or dimmed while the highlight stays.
  const indexed = useMemo(() => items.map((item, index) => ({ ...item, key: String(index), value: index })), [items]);
  const appearance = { width: width - INDICATOR_WIDTH, highlightStyle: hasFocus ? 'selection' : 'strong', isBlank };
  const limit = Math.max(1, maxHeight);
  return (
    <Appearance value={appearance}>
      <Box flexShrink={0}>
        <SelectInput
          // It does not adjust its scrolling to a new limit or length, so it then starts afresh.
          key={`${limit}:${items.length}`}
          items={indexed}
          limit={limit}
          initialIndex={initialIndex}
          indicatorComponent={Indicator}
          itemComponent={Item}
          onHighlight={({ value }) => onHighlight(value)}
          onSelect={({ value }) => onSelect?.(value)}
        />
      </Box>
    </Appearance>
  );
}
