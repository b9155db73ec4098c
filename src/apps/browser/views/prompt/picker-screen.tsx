import { type ReactElement, useMemo } from 'react';
import { useBrowser } from '../../components/context.ts';
import { Rule } from '../../components/lines.tsx';
import { Menu } from '../../components/menu.tsx';
import type { Area } from '../../layout.ts';
import { text } from '../../text/line.ts';
import { matchingItems, type Picker } from './state.ts';

export function PickerScreen({ picker, width, height }: Area & { readonly picker: Picker }): ReactElement {
  const browser = useBrowser();
  const { items: all, text: typed, ofText } = picker;
  const items = useMemo(() => matchingItems({ items: all, text: typed, ofText }), [all, typed, ofText]);
  if (items.length === 0)
    return (
      <Rule
        width={width}
        left={[text(ofText ? 'Type one below' : 'Nothing matches', 'muted')]}
        right={[text('0', 'muted')]}
      />
    );
  const pick = (index: number): void => {
    browser.set({ prompt: null });
    items[index]?.pick();
  };
  return (
    <>
      <Rule
        width={width}
        left={[text('Type to narrow, ↑ ↓ to choose', 'muted')]}
        right={[text(String(items.length), 'muted')]}
      />
      <Menu
        key={picker.text}
        items={items}
        width={width}
        maxHeight={height - 1}
        initialIndex={picker.highlighted}
        onHighlight={(highlighted) => browser.set({ prompt: { ...picker, highlighted } })}
        onSelect={pick}
      />
    </>
  );
}
