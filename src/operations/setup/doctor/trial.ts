// Runs an installed hook line on a throwaway project: once with no recorder, and once more with the one that this starts.
// It has a data folder of its own, with a copy of the installed launcher, so that no store of the user's is touched.

import fs from 'node:fs';
import { join } from 'node:path';
import type { Trial } from '../../../adapters/agents/installer.ts';
import { SECOND } from '../../../base/durations.ts';
import { makePrivateFolder, readIfFile, resolveLinks, temporaryName } from '../../../base/files.ts';
import { dataFolder, type Host, runtimeFolder } from '../../../base/host.ts';
import { childProcess } from '../../../base/programs.ts';
import { waitFor } from '../../../base/waiting.ts';
import { openStore } from '../../../store/open-store.ts';
import { readProblems } from '../../../store/problems.ts';
import { withoutRecorder } from '../../recorder/control.ts';
import { endpointOf, readyRecorder } from '../../recorder/endpoint.ts';
import { launcherFiles } from '../launcher.ts';

export type TrialFailure =
  | { readonly kind: 'no-checkpoint' | 'no-recorder' | 'not-served'; readonly cause: string | undefined }
  | { readonly kind: 'hangs' };

/** As long as an agent waits for a hook. */
const HOOK_TIMEOUT = 10 * SECOND;

/** False when the line had to be killed. */
function runLine({ env, cwd }: Host, { command, input }: Trial): Promise<boolean> {
  return new Promise((resolve, reject) => {
    const child = childProcess().spawn('/bin/sh', ['-c', command], {
      env,
      cwd,
      detached: true,
      stdio: ['pipe', 'ignore', 'ignore'],
    });
    // The process that hangs is a child of this shell, so the whole process group is killed.
    const timer = setTimeout(() => child.pid && process.kill(-child.pid, 'SIGKILL'), HOOK_TIMEOUT);
    child.on('error', reject).on('close', (_, signal) => {
      clearTimeout(timer);
      resolve(signal === null);
    });
    child.stdin.on('error', () => {}).end(input);
  });
}

/** The folder goes beside the real recorders' endpoints if it can, because that file system may be the fault. */
function makeFolder(host: Host): string {
  const folder = join(resolveLinks(runtimeFolder(host)), temporaryName());
  try {
    makePrivateFolder(folder);
    return folder;
  } catch {
    return resolveLinks(fs.mkdtempSync(join(host.env.TMPDIR || '/tmp', 'rewind-tui-')));
  }
}

/** A line that does not read XDG_DATA_HOME finds the data folder through HOME, so for such a line HOME is moved too. */
function makeTrialHost(folder: string, host: Host, command: string, withRecorder: boolean): Host {
  const home = command.includes('XDG_DATA_HOME') ? host.home : join(folder, 'home');
  const env = {
    PATH: host.env.PATH,
    HOME: home,
    XDG_DATA_HOME: join(folder, 'home/.local/share'),
    XDG_CONFIG_HOME: join(folder, 'config'),
  };
  const trialHost = { ...host, home, cwd: join(folder, 'project'), env };
  for (const path of [join(trialHost.cwd, '.git'), dataFolder(trialHost)]) makePrivateFolder(path);
  fs.writeFileSync(join(trialHost.cwd, '.rewind.json'), JSON.stringify({ recorder: { enabled: withRecorder } }));
  for (const name of ['script', 'pointer'] as const)
    fs.writeFileSync(launcherFiles(trialHost)[name], readIfFile(launcherFiles(host)[name]) ?? '');
  return trialHost;
}

/** A launcher that cannot reach the recorder falls back to Node, which would hide the fault. */
function takeNodeAway(trialHost: Host): void {
  const { pointer } = launcherFiles(trialHost);
  const nothing = fs.existsSync('/usr/bin/true') ? '/usr/bin/true' : '/bin/true';
  fs.writeFileSync(pointer, fs.readFileSync(pointer, 'utf8').replace(/.*/, nothing));
}

async function runTrial(trialHost: Host, trial: Trial, withRecorder: boolean): Promise<TrialFailure | null> {
  const checkpoints = () => openStore(trialHost, trialHost.cwd)?.summary().checkpoints ?? 0;
  const cause = () => readProblems(trialHost, trialHost.cwd).at(-1)?.message;
  if (!(await runLine(trialHost, trial))) return { kind: 'hangs' };
  const first = checkpoints();
  if (first === 0) return { kind: 'no-checkpoint', cause: cause() };
  if (!withRecorder) return null;

  const isReady = () => readyRecorder(endpointOf(trialHost, trialHost.cwd)) !== null;
  await waitFor(() => isReady() || cause(), HOOK_TIMEOUT, 20);
  if (!isReady()) return { kind: 'no-recorder', cause: cause() };
  takeNodeAway(trialHost);
  fs.writeFileSync(join(trialHost.cwd, 'changed'), '');
  if (!(await runLine(trialHost, trial))) return { kind: 'hangs' };
  // The launcher stops listening after a second, which a busy machine can take.
  await waitFor(() => checkpoints() > first || cause(), 3 * SECOND, 20);
  return checkpoints() > first ? null : { kind: 'not-served', cause: cause() };
}

export async function tryHook(
  host: Host,
  trialIn: (project: string) => Trial,
  withRecorder: boolean,
): Promise<TrialFailure | null> {
  const folder = makeFolder(host);
  const remove = () => fs.rmSync(folder, { recursive: true, force: true });
  try {
    const trial = trialIn(join(folder, 'project'));
    const trialHost = makeTrialHost(folder, host, trial.command, withRecorder);
    const failure = await runTrial(trialHost, trial, withRecorder);
    await withoutRecorder(trialHost, trialHost.cwd, remove);
    return failure;
  } finally {
    remove();
  }
}
