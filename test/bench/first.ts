// The first checkpoint of a clone, and of a new worktree.
import fs from 'node:fs';
import { join } from 'node:path';
import { folderBytes } from '../../src/base/files.ts';
import { storesFolder } from '../../src/store/places.ts';
import { until } from '../support/sandbox.ts';
import { median, report, reportLead, timeCommand } from './measure.ts';
import type { Scene } from './scene.ts';

async function timeInit({ sandbox }: Scene): Promise<number> {
  fs.rmSync(storesFolder(sandbox.host), { recursive: true, force: true });
  timeCommand(sandbox, ['sync']);
  const time = timeCommand(sandbox, ['rewind-tui', 'init', '--agent', 'claude']);
  await until(() => sandbox.workers().length === 0, 'the commits to be copied', 600_000);
  return time;
}

/** Its first prompt's hook, which must take the checkpoint itself. */
async function timeNewWorktree({ sandbox }: Scene, name: string): Promise<{ time: number; share: number }> {
  const cwd = join(sandbox.home, name);
  timeCommand(sandbox, ['git', 'worktree', 'add', '--quiet', '--detach', cwd]);
  timeCommand(sandbox, ['sync']);
  const before = folderBytes(storesFolder(sandbox.host));
  const started = performance.now();
  const payload = { hook_event_name: 'UserPromptSubmit', session_id: name, cwd, prompt: 'The first turn' };
  await sandbox.installedHook({ ...payload, transcript_path: join(sandbox.home, 'none.jsonl') }, { cwd });
  const time = performance.now() - started;
  if (!sandbox.ok('log', '-C', cwd).includes('The first turn') || sandbox.json('status', '-C', cwd).problems.length > 0)
    throw new Error("The worktree's first turn has no checkpoint.");
  sandbox.ok('stop', '-C', cwd);
  const share = (folderBytes(storesFolder(sandbox.host)) - before) / folderBytes(cwd);
  timeCommand(sandbox, ['git', 'worktree', 'remove', '--force', cwd]);
  return { time, share };
}

export async function benchFirstCheckpoint(scene: Scene, rounds: number, leadWanted: number): Promise<void> {
  const found = { init: [], worktree: [], git: [] };
  let share = 0;
  for (let round = 0; round < rounds; round++) {
    found.init.push(await timeInit(scene));
    const worktree = await timeNewWorktree(scene, `tree-${round}`);
    found.worktree.push(worktree.time);
    share = worktree.share;
    found.git.push(scene.git.timeFirstAdd());
  }
  const peer = { '`git add -A`': median(found.git) };
  reportLead(`\`init\` in a clone with nothing pushed, ${scene.size}`, median(found.init), peer, leadWanted);
  reportLead(`The first hook in a new worktree, ${scene.size}`, median(found.worktree), peer, leadWanted);
  report('What that adds to the store', `${(100 * share).toFixed(2)}% of the tree`, 'under 2%', share < 0.02);
}
