// A binding is the one record of a key in a view. Dispatch, the footer, the help and docs/reference/keys.md all read it.
import type { Browser } from '../browser.ts';
import type { State, View } from '../state.ts';
import type { CommandName } from './commands.ts';

export interface FooterHint {
  /** Lower places come first, and so are the last to go in a narrow pane. */
  readonly place: number;
  readonly label: string;
}

/** The place of a hint that stands at the right edge however narrow the pane is. */
export const RIGHT_EDGE = Number.MAX_SAFE_INTEGER;

export interface Binding<OwnView extends View = View> {
  /** The user's `browser.keys` may replace these. The first is the one that the footer shows. */
  readonly keys: readonly string[];
  readonly description: string;
  run(browser: Browser, view: OwnView): void | Promise<void>;
  /** It acts outside the browser with no question asked, so it runs only if it is not the first letter of a word. */
  readonly mustStandAlone?: boolean;
  /** For how many milliseconds, if not the usual. */
  readonly pause?: number;
  /** It acts on the line under the cursor, so it waits until that is on the screen, and later keys wait with it. */
  readonly needsPlace?: boolean;
  /** While this is false, the view does not know the key. */
  isBound?(state: State): boolean;
  /** If this gives a reason, the key shows it and does not run. */
  whyDisabled?(browser: Browser, view: OwnView): string | undefined;
  /** It does not depend on `whyDisabled`, so that the footer holds still while the selection moves. */
  footer?(state: State, view: OwnView): FooterHint | undefined;
}

/** A view's bindings, in the order in which the help lists them. */
export type BindingTable<OwnView extends View = View> = { readonly [Name in CommandName]?: Binding<OwnView> };

/** A place in the footer, always or only while a condition holds. */
export function hint<OwnView extends View>(
  place: number,
  label: string,
  isShown: (state: State, view: OwnView) => boolean = () => true,
): (state: State, view: OwnView) => FooterHint | undefined {
  return (state, view) => (isShown(state, view) ? { place, label } : undefined);
}
