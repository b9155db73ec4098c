// Capture and rewinds at three sizes of project, beside git and jj with their file monitors.
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { runningRecorder } from '../../src/operations/recorder/endpoint.ts';
import { installLauncher } from '../../src/operations/setup/launcher.ts';
import { ROOT } from '../support/sandbox.ts';
import { change, changeFiles, editPayload, hookTimer, insideRecorder, somePaths } from './calls.ts';
import { benchRewinds, benchSaveAndDiff } from './commands.ts';
import { benchFirstCheckpoint } from './first.ts';
import { cpuWhileIdle, medians, ms, report, reportLead, residentMegabytes, timeCommand, times } from './measure.ts';
import { type Peer, WatchedJj } from './peers.ts';
import { cleanClone, type Scene } from './scene.ts';

function peersCheckpoint(peer: Peer, { files }: Scene, changed = 1): () => number {
  return () => {
    change(peer.folder, somePaths(files, changed));
    return peer.timeCheckpoint();
  };
}

async function benchDirect(scene: Scene): Promise<void> {
  const { sandbox, git, files, size } = scene;
  sandbox.configure({ recorder: { enabled: false } });
  await sleep(1500);
  const found = await medians(7, { hook: hookTimer(sandbox, files), git: peersCheckpoint(git, scene) });
  reportLead(`Hook with no recorder, ${size}`, found.hook, { 'plain git': found.git });
  sandbox.configure({});
}

/** The fourth to the 24th call to a new recorder, which is what a session gets. The peers take turns with it. */
async function timeEarlyHooks<Name extends string>({ sandbox, files }: Scene, peers: Record<Name, () => number>) {
  sandbox.ok('stop');
  sandbox.ok('start');
  const hook = hookTimer(sandbox, files);
  hook();
  // `medians` leaves out its first two rounds.
  return medians(21, { hook, ...peers });
}

async function benchHook(scene: Scene, jj: Peer, leadWanted: number, mostShells?: number): Promise<number> {
  const { sandbox, git, files, size } = scene;
  const { hook, shell, ...peers } = await timeEarlyHooks(scene, {
    shell: () => timeCommand(sandbox, ['/bin/sh', '-c', '']),
    jj: peersCheckpoint(jj, scene),
    git: peersCheckpoint(git, scene),
  });
  reportLead(`Hook, 1 of ${size} changed`, hook, peers, leadWanted);
  const shells = hook / shell;
  if (mostShells)
    report(
      `The same beside an empty \`sh -c\` (${ms(shell)})`,
      times(shells),
      `at most ${mostShells}×`,
      shells <= mostShells,
    );

  const { many, ...theirs } = await medians(11, {
    many: hookTimer(sandbox, files, 100),
    jj: peersCheckpoint(jj, scene, 100),
    git: peersCheckpoint(git, scene, 100),
  });
  reportLead(`Hook, 100 of ${size} changed`, many, theirs, 1);
  return hook;
}

async function benchSixSessions({ sandbox, files, size }: Scene): Promise<void> {
  const { store } = sandbox.open();
  const timeHook = async (payload: string): Promise<number> => {
    const started = performance.now();
    await sandbox.installedHook(payload);
    return performance.now() - started;
  };
  const six = async (): Promise<number> => {
    const before = store.summary().checkpoints;
    const payloads = [1, 2, 3, 4, 5, 6].map((n) => editPayload(sandbox, changeFiles(sandbox, files), `bench-${n}`));
    const slowest = Math.max(...(await Promise.all(payloads.map(timeHook))));
    if (store.summary().checkpoints !== before + 6) throw new Error('An event was not recorded.');
    return slowest;
  };
  report(`The slowest of six sessions' hooks at once, ${size}`, ms((await medians(21, { six })).six));
}

/** Every Node that starts from here on takes the product's macOS side. */
async function benchMacosSide(scene: Scene): Promise<void> {
  const { sandbox, git, size } = scene;
  const [node, preload] = [join(sandbox.folder, 'macos/node'), join(sandbox.folder, 'macos/preload.cjs')];
  sandbox.ok('stop');
  sandbox.write(preload, `require('${ROOT}/test/support/as-macos.cjs');\nprocess.execPath = '${node}';\n`);
  sandbox.write(node, `#!/bin/sh\nexec '${process.execPath}' --require ${preload} "$@"\n`, 0o755);
  sandbox.link('node', node);
  installLauncher({ ...sandbox.host, node });
  git.stopMonitor();
  const found = await timeEarlyHooks(scene, { git: peersCheckpoint(git, scene) });
  reportLead(`Hook with the macOS side selected, ${size}`, found.hook, { 'plain git': found.git }, 1);
}

async function benchIdle({ sandbox, size }: Scene, megabytes: number): Promise<void> {
  await sleep(15_000);
  const pid = runningRecorder(sandbox.host, sandbox.project)?.pid as number;
  const [cpu, memory] = [await cpuWhileIdle(pid, 5000), residentMegabytes(pid)];
  report(
    `The idle recorder, ${size}`,
    `${memory.toFixed(0)} MB, and ${ms(cpu)} of processor time in 5 s`,
    `under ${megabytes} MB and 1 ms`,
    memory < megabytes && cpu < 1,
  );
}

async function benchInside({ sandbox, files, size }: Scene): Promise<void> {
  sandbox.ok('stop');
  const { inside } = await medians(41, { inside: await insideRecorder(sandbox, files) }, 10);
  report(`Inside the recorder, ${size}`, ms(inside), 'under 10 ms', inside < 10);
}

function startMonitors({ sandbox, git }: Scene): Promise<Peer> {
  git.startMonitor();
  return WatchedJj.start(sandbox);
}

/** What `back` of 100 files may take at either size. It is known once `medium` has run. */
let backAllowed: number | undefined;

function reportBack({ size }: Scene, time: number): void {
  const target = "jj at the medium size, and twice Node's start-up";
  if (backAllowed === undefined) report(`\`back\` of 100 of ${size}`, ms(time));
  else report(`\`back\` of 100 of ${size}`, ms(time), `${target}: ${ms(backAllowed)}`, time <= backAllowed);
}

/** Each returns the time of its hook. */
export const CAPTURE_PARTS = {
  async small(): Promise<number> {
    const scene = cleanClone(1000);
    await benchFirstCheckpoint(scene, 3, 1);
    await benchDirect(scene);
    const hook = await benchHook(scene, await startMonitors(scene), 1);
    await benchIdle(scene, 70);
    await benchInside(scene);
    return hook;
  },
  async medium(): Promise<number> {
    const scene = cleanClone(10_600);
    await benchFirstCheckpoint(scene, 3, 5);
    await benchDirect(scene);
    const jj = await startMonitors(scene);
    const hook = await benchHook(scene, jj, 4, 3);
    await benchSixSessions(scene);
    const hundred = await benchRewinds(scene, jj, { 1: 2, 100: 1 });
    backAllowed = hundred.jj + 2 * hundred.node;
    reportBack(scene, hundred.back);
    await benchInside(scene);
    await benchMacosSide(scene);
    return hook;
  },
  async large(): Promise<number> {
    const scene = cleanClone(78_600);
    await benchFirstCheckpoint(scene, 1, 8);
    await benchDirect(scene);
    const jj = await startMonitors(scene);
    const hook = await benchHook(scene, jj, 25);
    await benchIdle(scene, 130);
    reportBack(scene, (await benchRewinds(scene, jj, { 1: 20, 100: 5 })).back);
    await benchSaveAndDiff(scene);
    await benchInside(scene);
    return hook;
  },
};
