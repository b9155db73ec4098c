import SelectInput from 'ink-select-input';
import type { ReactElement } from 'react';
import type { Line } from '../text/line.ts';
import { Pane } from './pane.tsx';

interface MenuProps {
  readonly lines: readonly Line[];
  readonly width: number;
}

const NoIndicator = (): null => null;

/** It takes no keys itself: those come through the keymap, so that they can be rebound and a paste cannot choose. */
export function Menu({ lines, width }: MenuProps): ReactElement {
  const items = lines.map((_, index) => ({ key: String(index), label: String(index), value: index }));
  const Item = ({ label }: { readonly label: string }) => (
    <Pane lines={[lines[Number(label)] ?? []]} width={width} height={1} />
  );
  return (
    <SelectInput
      key={lines.length}
      items={items}
      isFocused={false}
      indicatorComponent={NoIndicator}
      itemComponent={Item}
    />
  );
}
