// One event with one file changed, timed through the installed line or inside the recorder.
import fs from 'node:fs';
import { join } from 'node:path';
import { hookCommand } from '../../src/adapters/agents/hooks/hook-line.ts';
import { handleHook } from '../../src/operations/capture/hook.ts';
import { ResidentEngine } from '../../src/operations/capture/resident-engine.ts';
import { HOOK_LIMIT } from '../../src/operations/recorder/call.ts';
import type { Sandbox } from '../support/sandbox.ts';
import { sourcePath } from './generate.ts';
import { timeCommand } from './measure.ts';

let serial = 0;

/** Adds a line to each of some paths in a folder. */
export function change(folder: string, paths: readonly string[]): void {
  for (const path of paths) fs.appendFileSync(join(folder, path), `// change ${++serial}\n`);
}

/** Paths from all over a project, and others each time. `files` is their list, or the size of a generated project. */
export function somePaths(files: number | readonly string[], count: number): string[] {
  const total = typeof files === 'number' ? files : files.length;
  const first = ++serial * 37;
  const indexes = Array.from({ length: count }, (_, index) => (first + index * Math.floor(total / count)) % total);
  return indexes.map((index) => (typeof files === 'number' ? sourcePath(index) : files[index]));
}

export function changeFiles(sandbox: Sandbox, files: number | readonly string[], count = 1): string {
  const paths = somePaths(files, count);
  change(sandbox.project, paths);
  return sandbox.path(paths[0]);
}

export function editPayload(
  sandbox: Sandbox,
  file: string,
  session = 'bench',
  transcript = join(sandbox.home, 'none.jsonl'),
) {
  const tool_input = { file_path: file, old_string: 'a', new_string: 'b' };
  return JSON.stringify({
    hook_event_name: 'PostToolUse',
    session_id: session,
    transcript_path: transcript,
    cwd: sandbox.project,
    tool_name: 'Edit',
    tool_use_id: `toolu_${serial}`,
    tool_input,
  });
}

/** Times the installed line with some files changed, and checks that it took its checkpoint. */
export function hookTimer(sandbox: Sandbox, files: number | readonly string[], changed = 1): () => number {
  const { store } = sandbox.open();
  return () => {
    const before = store.summary().checkpoints;
    const file = changeFiles(sandbox, files, changed);
    const time = timeCommand(sandbox, ['/bin/sh', '-c', hookCommand('claude')], {
      input: editPayload(sandbox, file),
      env: { CLAUDE_PROJECT_DIR: sandbox.project },
    });
    const { head, checkpoints } = store.summary();
    const saved = head && store.snapshots.view(head).file(file.slice(sandbox.project.length + 1));
    if (checkpoints !== before + 1 || !saved || !store.objects.read(saved.id).equals(fs.readFileSync(file)))
      throw new Error('The hook did not capture the change.');
    return time;
  };
}

/** The recorder's own work on one event, from payload to journal, run in this process. */
export async function insideRecorder(
  sandbox: Sandbox,
  files: number | readonly string[],
  session?: string,
  transcript?: string,
): Promise<() => Promise<number>> {
  const engine = new ResidentEngine(sandbox.open(), sandbox.env.TMPDIR as string);
  engine.rescan(Infinity);
  sandbox.onDispose(() => engine.watcher.close());
  return async () => {
    const payload = Buffer.from(editPayload(sandbox, changeFiles(sandbox, files), session, transcript));
    const started = performance.now();
    const { outcome } = await handleHook(
      sandbox.host,
      { agent: 'claude', caller: process.pid, deadline: Date.now() + HOOK_LIMIT, readPayload: () => payload },
      engine,
    );
    const time = performance.now() - started;
    if (outcome !== 'handled') throw new Error(`The event was ${outcome}.`);
    await engine.project.store.flushInBackground();
    return time;
  };
}
