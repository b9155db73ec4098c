// `npm run bench [-- PART…]` prints the figures of docs/contributors/benchmark.md. It exits 1 if a target is missed.

import { spawnSync } from 'node:child_process';
import os from 'node:os';
import { disposeSandboxes } from '../support/sandbox.ts';
import { benchBrowser } from './browser.ts';
import { CAPTURE_PARTS } from './capture.ts';
import { benchBlame, benchCleanUp, benchGrowth, benchLongHistory } from './history.ts';
import { report, times } from './measure.ts';
import { benchOverview } from './overview.ts';
import { benchPrivate } from './private.ts';
import { benchScaling } from './scaling.ts';
import { benchWorktrees } from './worktrees.ts';

const PARTS: Record<string, () => Promise<unknown>> = {
  ...CAPTURE_PARTS,
  history: benchLongHistory,
  blame: benchBlame,
  gc: benchCleanUp,
  growth: benchGrowth,
  private: benchPrivate,
  scaling: benchScaling,
  worktrees: benchWorktrees,
  browser: benchBrowser,
  overview: benchOverview,
  // Real agents run only where they have no network.
  async agent() {
    const { status } = spawnSync('sh', ['test/real-agents/run.sh', '--project', 'speed'], { stdio: 'inherit' });
    if (status !== 0) process.exitCode = 1;
  },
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
    await disposeSandboxes();
    const ratio = name === 'large' && Number(results.large) / Number(results.small);
    if (ratio) report('Hook, 78,600 files against 1,000', times(ratio), 'at most 1.5×', ratio <= 1.5);
  }
} finally {
  await disposeSandboxes();
}
