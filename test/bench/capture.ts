// Capture at three sizes of project, beside shadow git and jj.
import fs from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { runningRecorder } from '../../src/operations/recorder/endpoint.ts';
import { installLauncher } from '../../src/operations/setup/launcher.ts';
import { storesFolder } from '../../src/store/places.ts';
import { findProgram, ROOT, Sandbox } from '../support/sandbox.ts';
import { changeOneFile, editPayload, hookTimer, insideRecorder } from './calls.ts';
import { benchRestore, benchSaveAndDiff } from './commands.ts';
import { generateTree } from './generate.ts';
import { cpuWhileIdle, median, medians, ms, report, residentMegabytes, timeCommand, times } from './measure.ts';
import { ShadowGit } from './shadow-git.ts';

const JJ = findProgram('jj');

interface Scene {
  readonly sandbox: Sandbox;
  readonly git: ShadowGit;
  readonly files: number;
  readonly size: string;
}

function benchFirstSnapshot(files: number): Scene {
  const sandbox = new Sandbox();
  const [git, size] = [new ShadowGit(sandbox), `${files.toLocaleString('en')} files`];
  generateTree(sandbox, files);
  installLauncher(sandbox.host);
  const found = { ours: [] as number[], git: [] as number[] };
  for (let round = 0; round < (files > 10_000 ? 1 : 3); round++) {
    fs.rmSync(storesFolder(sandbox.host), { recursive: true, force: true });
    sandbox.exec('sync', []);
    found.ours.push(timeCommand(sandbox, ['rewind-tui', 'save']));
    found.git.push(git.timeFirstAdd());
  }
  sandbox.exec('sync', []);
  const [ours, theirs] = [median(found.ours), median(found.git)];
  report(`First snapshot, ${size}`, ms(ours), `faster than \`git add -A\`: ${ms(theirs)}`, ours < theirs);
  return { sandbox, git, files, size };
}

function afterChange({ sandbox, files }: Scene, time: () => number): () => number {
  return () => {
    changeOneFile(sandbox, files);
    return time();
  };
}

async function benchDirect(scene: Scene): Promise<void> {
  const { sandbox, git, files, size } = scene;
  sandbox.configure({ recorder: { enabled: false } });
  await sleep(1500);
  const found = await medians(11, {
    hook: hookTimer(sandbox, files),
    git: afterChange(scene, () => git.timeCheckpoint()),
  });
  report(`Hook with no recorder, ${size}`, `${ms(found.hook)} (shadow git ${ms(found.git)})`);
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

async function benchHook(scene: Scene, leadWanted: number, mostShells?: number): Promise<number> {
  const { sandbox, git, size } = scene;
  const jj = (...args: string[]) =>
    timeCommand(sandbox, [JJ as string, '--quiet', ...args], { env: { JJ_USER: 'b', JJ_EMAIL: 'b@example.com' } });
  if (JJ) jj('git', 'init', '--git-repo', git.folder);
  // Each of these finds the one file that was changed for the hook.
  const found = await timeEarlyHooks(scene, {
    shell: () => timeCommand(sandbox, ['/bin/sh', '-c', '']),
    git: () => git.timeCheckpoint(),
    jj: () => (JJ ? jj('util', 'snapshot') : Infinity),
  });
  const lead = Math.min(found.git, found.jj) / found.hook;
  const peers = `shadow git ${ms(found.git)}${JJ ? `, jj ${ms(found.jj)}` : ''}`;
  report(
    `Hook, ${size}`,
    `${ms(found.hook)} (${peers}): ${times(lead)}`,
    `${leadWanted}× the faster peer`,
    lead >= leadWanted,
  );
  const shells = found.hook / found.shell;
  if (mostShells)
    report(
      `The same beside an empty \`sh -c\` (${ms(found.shell)})`,
      times(shells),
      `at most ${mostShells}×`,
      shells <= mostShells,
    );
  return found.hook;
}

async function benchSixSessions({ sandbox, git, files, size }: Scene): Promise<void> {
  const { store } = sandbox.open();
  const timeHook = async (payload: string): Promise<number> => {
    const started = performance.now();
    await sandbox.installedHook(payload);
    return performance.now() - started;
  };
  const six = async (): Promise<number> => {
    const before = store.summary().checkpoints;
    const payloads = [1, 2, 3, 4, 5, 6].map((n) => editPayload(sandbox, changeOneFile(sandbox, files), `bench-${n}`));
    const slowest = Math.max(...(await Promise.all(payloads.map(timeHook))));
    if (store.summary().checkpoints !== before + 6) throw new Error('An event was not recorded.');
    return slowest;
  };
  const found = await medians(21, { six, git: () => git.timeCheckpoint() });
  report(
    `The slowest of six sessions' hooks at once, ${size}`,
    `${ms(found.six)} (shadow git, once: ${ms(found.git)})`,
  );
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
  const found = await timeEarlyHooks(scene, { git: () => git.timeCheckpoint() });
  report(`Hook with the macOS side selected, ${size}`, `${ms(found.hook)} (shadow git ${ms(found.git)})`);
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

/** Each returns the time of its hook. */
export const CAPTURE_PARTS = {
  async small(): Promise<number> {
    const scene = benchFirstSnapshot(1000);
    await benchDirect(scene);
    const hook = await benchHook(scene, 1);
    await benchIdle(scene, 70);
    await benchInside(scene);
    return hook;
  },
  async medium(): Promise<number> {
    const scene = benchFirstSnapshot(10_000);
    await benchDirect(scene);
    const hook = await benchHook(scene, 5, 3);
    await benchSixSessions(scene);
    for (const changed of [1, 100]) await benchRestore(scene.sandbox, scene.git, scene.files, changed, 1);
    await benchInside(scene);
    await benchMacosSide(scene);
    return hook;
  },
  async large(): Promise<number> {
    const scene = benchFirstSnapshot(78_000);
    const { sandbox, git, files } = scene;
    await benchDirect(scene);
    const hook = await benchHook(scene, 25);
    await benchIdle(scene, 130);
    await benchRestore(sandbox, git, files, 1, 5);
    await benchRestore(sandbox, git, files, 100, 3);
    await benchSaveAndDiff(sandbox, files);
    await benchInside(scene);
    return hook;
  },
};
