// Capture, beside shadow git and jj; restoring; and the store's growth.
import fs from 'node:fs';
import { dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { hookCommand } from '../../src/adapters/agents/hooks/hook-line.ts';
import { ResidentEngine } from '../../src/apps/recorder/resident-engine.ts';
import { folderBytes } from '../../src/base/files.ts';
import { HOOK_LIMIT, handleHook } from '../../src/operations/capture/hook.ts';
import { runningRecorder } from '../../src/operations/capture/recorder-endpoint.ts';
import { installLauncher } from '../../src/operations/setup/launcher.ts';
import { findProgram, Sandbox } from '../support/sandbox.ts';
import { generateHistory, generateTree, sourcePath, sourceText } from './generate.ts';
import {
  cpuWhileIdle,
  heading,
  median,
  medians,
  ms,
  report,
  residentMegabytes,
  timeCommand,
  timed,
  times,
} from './measure.ts';

const JJ = findProgram('jj');
const SHADOW_GIT = ['/bin/sh', '-c', 'git add -A && git commit-tree -m checkpoint "$(git write-tree)"'];
const IDENTITY = {
  GIT_AUTHOR_NAME: 'b',
  GIT_AUTHOR_EMAIL: 'b@example.com',
  GIT_COMMITTER_NAME: 'b',
  GIT_COMMITTER_EMAIL: 'b@example.com',
};
let serial = 0;

function changeOneFile(sandbox: Sandbox, files: number): string {
  const path = sandbox.path(sourcePath((++serial * 37) % files));
  fs.appendFileSync(path, `// change ${serial}\n`);
  return path;
}

function editPayload(sandbox: Sandbox, file: string, session = 'bench', transcript = join(sandbox.home, 'none.jsonl')) {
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

/** Times the installed line with one file changed, and checks that it took its checkpoint. */
export function hookTimer(sandbox: Sandbox, files: number): () => number {
  const { store } = sandbox.open();
  return () => {
    const before = store.summary().checkpoints;
    const file = changeOneFile(sandbox, files);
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
async function insideRecorder(
  sandbox: Sandbox,
  files: number,
  session?: string,
  transcript?: string,
): Promise<() => Promise<number>> {
  const engine = new ResidentEngine(sandbox.open(), sandbox.env.TMPDIR as string);
  engine.rescan(Infinity);
  sandbox.onDispose(() => engine.watcher.close());
  return async () => {
    const payload = Buffer.from(editPayload(sandbox, changeOneFile(sandbox, files), session, transcript));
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

async function benchRestore(sandbox: Sandbox, files: number): Promise<void> {
  const paths = Array.from({ length: 100 }, (_, index) => sourcePath(index * Math.floor(files / 100)));
  const target = sandbox.save();
  const scan = (folder: string): void => {
    for (const entry of fs.readdirSync(folder, { withFileTypes: true })) {
      if (!entry.isDirectory()) fs.lstatSync(`${folder}/${entry.name}`);
      else if (entry.name[0] !== '.') scan(`${folder}/${entry.name}`);
    }
  };
  const copy = (path: string): void => {
    fs.writeFileSync(sandbox.path(`${path}.copy`), fs.readFileSync(sandbox.path(path)), { flush: true });
    fs.renameSync(sandbox.path(`${path}.copy`), sandbox.path(path));
    const folder = fs.openSync(dirname(sandbox.path(path)), 'r');
    fs.fsyncSync(folder);
    fs.closeSync(folder);
  };
  const found = await medians(7, {
    node: () => timeCommand(sandbox, ['node', '-e', '0']),
    scan: () => timed(() => scan(sandbox.project)),
    copy: () => timed(() => paths.forEach(copy)),
    async restore() {
      for (const path of paths) fs.appendFileSync(sandbox.path(path), `// ${++serial}\n`);
      await sleep(100);
      sandbox.save();
      return timeCommand(sandbox, ['rewind-tui', 'restore', target, '--yes']);
    },
  });
  const [beyond, allowed] = [found.restore - found.node, 2 * found.scan + found.copy];
  report(
    "Restoring 100 files among 10,000, beyond Node's start-up",
    ms(beyond),
    `two scans and a flushed copy: ${ms(allowed)}; the aim is 100 ms`,
    beyond <= allowed,
  );
}

async function benchSize(files: number, leadWanted: number, memoryLimit?: number): Promise<number> {
  const sandbox = new Sandbox();
  const size = `${files.toLocaleString('en')} files`;
  generateTree(sandbox, files);
  installLauncher(sandbox.host);
  sandbox.exec('sync', []);
  const shadow = { ...IDENTITY, GIT_DIR: join(sandbox.folder, 'shadow'), GIT_WORK_TREE: sandbox.project };
  const first = { ours: [] as number[], git: [] as number[] };
  for (let round = 0; round < (files > 10_000 ? 1 : 3); round++) {
    for (const folder of [shadow.GIT_DIR, join(sandbox.home, '.local/share/rewind-tui/stores')])
      fs.rmSync(folder, { recursive: true, force: true });
    sandbox.exec('git', ['init', '--quiet', '--bare', shadow.GIT_DIR]);
    first.ours.push(timeCommand(sandbox, ['rewind-tui', 'save']));
    first.git.push(timeCommand(sandbox, ['git', 'add', '-A'], { env: shadow }));
    sandbox.exec('sync', []);
  }
  report(
    `First snapshot, ${size}`,
    ms(median(first.ours)),
    `faster than \`git add -A\`: ${ms(median(first.git))}`,
    median(first.ours) < median(first.git),
  );

  const jj = (...args: string[]) =>
    timeCommand(sandbox, [JJ as string, '--quiet', ...args], { env: { JJ_USER: 'b', JJ_EMAIL: 'b@example.com' } });
  if (JJ) jj('git', 'init', '--git-repo', shadow.GIT_DIR);
  const peers = {
    git: () => changeOneFile(sandbox, files) && timeCommand(sandbox, SHADOW_GIT, { env: shadow }),
    jj: () => (JJ ? changeOneFile(sandbox, files) && jj('util', 'snapshot') : Infinity),
  } as Record<'git' | 'jj', () => number>;
  sandbox.configure({ recorder: { enabled: false } });
  await sleep(1500);
  const hook = hookTimer(sandbox, files);
  const direct = await medians(11, { node: () => timeCommand(sandbox, ['node', '-e', '0']), hook, git: peers.git });
  const allowed = direct.node + 1.5 * direct.git;
  report(
    `Direct path, ${size}`,
    ms(direct.hook),
    `Node (${ms(direct.node)}) + 1.5 × shadow git (${ms(direct.git)}) = ${ms(allowed)}`,
    direct.hook <= allowed,
  );

  sandbox.configure({});
  sandbox.ok('start');
  // A recorder serves hundreds of calls in a session, and is measured as it is for most of them.
  for (let call = 0; call < 200; call++) hook();
  // The peers change files too. A call that is not timed takes those in, so that the timed one finds exactly one.
  const resident = await medians(21, { ...peers, catchUp: hook, hook });
  const lead = Math.min(resident.git, resident.jj) / resident.hook;
  const others = `shadow git ${ms(resident.git)}${JJ ? `, jj ${ms(resident.jj)}` : ''}`;
  report(
    `Installed hook, ${size}`,
    `${ms(resident.hook)} (${others}): ${times(lead)}`,
    `${leadWanted}× the faster peer`,
    lead >= leadWanted,
  );
  if (memoryLimit) {
    await sleep(15_000);
    const pid = runningRecorder(sandbox.host, sandbox.project)?.pid as number;
    const [cpu, memory] = [await cpuWhileIdle(pid, 5000), residentMegabytes(pid)];
    report(`Recorder's memory, ${size}`, `${memory.toFixed(0)} MB`, `under ${memoryLimit} MB`, memory < memoryLimit);
    report(`Recorder's processor time in 5 idle seconds, ${size}`, ms(cpu), 'none (under 1 ms)', cpu < 1);
  }
  sandbox.ok('stop');
  if (files === 10_000) await benchRestore(sandbox, files);
  const { inside } = await medians(41, { inside: await insideRecorder(sandbox, files) }, 10);
  report(`Inside the recorder, ${size}`, ms(inside), 'under 10 ms', inside < 10);
  await sandbox.dispose();
  return resident.hook;
}

async function benchLongHistory(): Promise<void> {
  const [short, long, talkative] = [new Sandbox(), new Sandbox(), new Sandbox()];
  const timerFor = async (sandbox: Sandbox, checkpoints: number, bytes: number) => {
    const { session, transcript } = await generateHistory(sandbox, checkpoints, bytes);
    return insideRecorder(sandbox, 48, session, transcript);
  };
  const contenders = {
    short: await timerFor(short, 100, 1e6),
    long: await timerFor(long, 100_000, 0),
    talkative: await timerFor(talkative, 10_000, 100e6),
  };
  const inside = await medians(61, contenders, 10);
  // Two runs of the same thing differ by this much.
  const NOISE = 1.15;
  for (const [name, time] of [
    ['100,000 checkpoints', inside.long],
    ['a 100 MB transcript', inside.talkative],
  ] as const) {
    report(
      `Inside the recorder, with ${name}`,
      `${ms(time)}: ${times(time / inside.short)}`,
      `no slower than with 100 checkpoints (${ms(inside.short)}), to within 15%`,
      time <= inside.short * NOISE,
    );
  }
  const run =
    (...command: string[]) =>
    () =>
      timeCommand(long, command);
  const found = await medians(15, {
    node: run('node', '-e', '0'),
    log: run('rewind-tui', 'log'),
    status: run('rewind-tui', 'status'),
  });
  for (const name of ['log', 'status'] as const) {
    report(
      `\`${name}\` with 100,000 checkpoints`,
      `${ms(found[name])}: ${times(found[name] / found.node)}`,
      `3× Node's start-up (${ms(found.node)})`,
      found[name] <= 3 * found.node,
    );
  }
  for (const sandbox of [short, long, talkative]) await sandbox.dispose();
}

async function benchGrowth(): Promise<void> {
  const sandbox = new Sandbox();
  generateTree(sandbox, 1000);
  const session = await sandbox.session('launcher');
  await session.prompt('Edit many files');
  const size = () => sandbox.ok('stop') && sandbox.ok('gc') && folderBytes(sandbox.open().store.folder);
  const before = size() as number;
  const edits = 200;
  for (let edit = 0; edit < edits; edit++) {
    const index = (edit * 37) % 1000;
    await session.edit(sourcePath(index), sourceText(index).split('\n')[1] as string, `  const edited = ${edit};`);
  }
  // The turn's end puts its transcript in the store, which belongs to this figure and not to the next.
  await session.reply('Done.');
  const each = ((size() as number) - before) / edits;
  report(
    'Store growth for a one-line edit (both its checkpoints), after `gc`',
    `${Math.round(each)} bytes`,
    'under 2 KB',
    each < 2048,
  );
  const edited = size() as number;
  for (let edit = 0; edit < 50; edit++) changeOneFile(sandbox, 1000) && sandbox.save();
  const saved = ((size() as number) - edited) / 50;
  report('The same with one checkpoint, from `save`', `${Math.round(saved)} bytes`, 'under 2 KB', saved < 2048);
  await sandbox.dispose();
}

export const RECORDER_PARTS = {
  async small() {
    heading('Capture');
    return benchSize(1000, 1, 70);
  },
  medium: () => benchSize(10_000, 5),
  large: () => benchSize(80_000, 25, 130),
  history: benchLongHistory,
  growth: benchGrowth,
};
