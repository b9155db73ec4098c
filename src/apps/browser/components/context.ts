// How components reach the store. A component is drawn again only when what its selector returns has changed.
import { type Context, createContext, useContext, useRef } from 'react';
import { useStore } from 'zustand';
import { useShallow } from 'zustand/react/shallow';
import type { Browser } from '../browser.ts';
import type { State } from '../state.ts';
import type { Painter } from '../theme/painter.ts';

export const BrowserContext = createContext<Browser | null>(null);
export const PainterContext = createContext<Painter | null>(null);

function useProvided<Value>(context: Context<Value | null>): Value {
  const value = useContext(context);
  if (!value) throw new Error('This component must be inside <App>.');
  return value;
}

export const useBrowser = (): Browser => useProvided(BrowserContext);
export const usePainter = (): Painter => useProvided(PainterContext);

export function useSelector<Value>(selector: (state: State) => Value): Value {
  return useStore(useBrowser().store, selector);
}

/** For a selector that gathers several parts of the state in a new object. */
export function useShallowSelector<Value>(selector: (state: State) => Value): Value {
  return useSelector(useShallow(selector));
}

/** For a selector that builds a small value of plain data, such as a line. */
export function useDeepSelector<Value>(selector: (state: State) => Value): Value {
  const last = useRef<{ json: string; value: Value }>(null);
  return useSelector((state) => {
    const value = selector(state);
    const json = JSON.stringify(value);
    if (last.current?.json !== json) last.current = { json, value };
    return last.current.value;
  });
}
