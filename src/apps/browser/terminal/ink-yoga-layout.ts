// In the bundle, this stands in for `yoga-layout` inside Ink. That one waits for its WebAssembly at the top level, which
// a CommonJS bundle cannot do, so here the browser waits for it before its first frame.
import { loadYoga } from 'yoga-layout/load';

const yoga = {};

export async function loadLayoutEngine(): Promise<void> {
  Object.assign(yoga, await loadYoga());
}

export default yoga;
