// A prompt is a line being typed in the footer. It takes every key while it is open, so it has no table of bindings.
import type { State } from '../../state.ts';

export interface TextPrompt {
  readonly kind: 'text';
  readonly label: string;
  readonly text: string;
  /** It is shown at the right edge, once something has been typed. */
  readonly status?: (state: State) => string;
  readonly onChange?: (text: string) => void;
  readonly onSubmit?: (text: string) => void;
  readonly onCancel?: () => void;
  /** When its Enter came, if that looked like the end of a prompt for the agent. It then waits for a second one. */
  readonly doubtedAt?: number;
}

export interface PickerItem {
  readonly label: string;
  readonly note?: string;
  readonly pick: () => void;
}

/** What is typed narrows a menu, which covers the view. */
export interface Picker {
  readonly kind: 'picker';
  readonly label: string;
  readonly text: string;
  readonly items: readonly PickerItem[];
  /** What is typed can itself be picked, as this item. */
  readonly ofText?: (text: string) => PickerItem;
  /** The index among the matching items that the menu last reported. */
  readonly highlighted: number;
}

export type Prompt = TextPrompt | Picker;

export function matchingItems({ items, text, ofText }: Pick<Picker, 'items' | 'text' | 'ofText'>): PickerItem[] {
  const words = text.toLowerCase().split(/\s+/);
  const matching = items.filter(({ label }) => words.every((word) => label.toLowerCase().includes(word)));
  return ofText && text.trim()
    ? [ofText(text.trim()), ...matching.filter(({ label }) => label !== text.trim())]
    : matching;
}
