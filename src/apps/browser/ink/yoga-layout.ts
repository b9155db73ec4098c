// Replaces `yoga-layout` inside Ink. That one awaits its WebAssembly at the top level, which a CommonJS bundle cannot
// do, and only such a bundle can start from V8's cached code. So the browser awaits it, before its first frame.
// That frame takes 172 ms of processor time with the cached code, and 242 ms without.
import { loadYoga } from 'yoga-layout/load';

const yoga = {};
let loading: Promise<unknown> | undefined;

/** Ink cannot render until this has resolved. */
export async function loadLayoutEngine(): Promise<void> {
  loading ??= loadYoga().then((loaded) => Object.assign(yoga, loaded));
  await loading;
}

export default yoga;
