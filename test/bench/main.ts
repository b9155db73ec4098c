// `npm run bench [-- PART…]` prints the tables of docs/performance.md. It exits 1 if a target is missed.

import os from 'node:os';
import { disposeSandboxes } from '../support/sandbox.ts';
import { benchBrowser } from './browser.ts';
import { report, times } from './measure.ts';
import { benchPrivate } from './private.ts';
import { RECORDER_PARTS } from './recorder.ts';
import { benchScaling } from './scaling.ts';

const PARTS: Record<string, () => Promise<unknown>> = {
  ...RECORDER_PARTS,
  private: benchPrivate,
  scaling: benchScaling,
  browser: benchBrowser,
};
const chosen = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(PARTS);
const unknown = chosen.find((name) => !PARTS[name]);
if (unknown) throw new Error(`There is no part "${unknown}". The parts are: ${Object.keys(PARTS).join(', ')}.`);
if (process.platform !== 'linux') throw new Error('The benchmark reads /proc, so it runs on Linux only.');

console.log(`${os.cpus().length} × ${os.cpus()[0]?.model}, Node ${process.versions.node}`);
const results: Record<string, unknown> = {};
try {
  for (const name of chosen) {
    results[name] = await PARTS[name]?.();
    const ratio = name === 'large' && Number(results.large) / Number(results.small);
    if (ratio) report('Installed hook, 80,000 files against 1,000', times(ratio), 'at most 1.5×', ratio <= 1.5);
  }
} finally {
  await disposeSandboxes();
}
