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
import { withoutRecorder } from '../../capture/recorder-control.ts';
import { endpointOf, readyRecorder } from '../../capture/recorder-endpoint.ts';
import { launcherFiles } from '../launcher.ts';

export type TrialFailure =
  | { readonly kind: 'no-checkpoint' | 'no-recorder' | 'not-served'; readonly cause: string | undefined }
  | { readonly kind: 'hangs' };

/** As long as an agent waits for a hook. */
const PATIENCE = 10 * SECOND;

/** False when the line had to be killed. */
function runLine({ env, cwd }: Host, { command, input }: Trial): Promise<boolean> {
  return new Promise((resolve, reject) => {
    const child = childProcess().spawn('/bin/sh', ['-c', command], {
      env,
      cwd,
      detached: true,
      stdio: ['pipe', 'ignore', 'ignore'],
    });
    // What hangs is a shell below this one, so the whole group goes.
    const timer = setTimeout(() => child.pid && process.kill(-child.pid, 'SIGKILL'), PATIENCE);
    child.on('error', reject).on('close', (_, signal) => {
      clearTimeout(timer);
      resolve(signal === null);
    });
    child.stdin.on('error', () => {}).end(input);
  });
}

/** Beside the real recorders if it can be, because that file system may be what is wrong. */
function makeFolder(host: Host): string {
  const folder = join(resolveLinks(runtimeFolder(host)), temporaryName());
  try {
    makePrivateFolder(folder);
    return folder;
  } catch {
    return resolveLinks(fs.mkdtempSync(join(host.env.TMPDIR || '/tmp', 'rewind-tui-')));
  }
}

function stageIn(folder: string, host: Host, command: string, withRecorder: boolean): Host {
  const home = command.includes('XDG_DATA_HOME') ? host.home : join(folder, 'home');
  const env = {
    PATH: host.env.PATH,
    HOME: home,
    XDG_DATA_HOME: join(folder, 'home/.local/share'),
    XDG_CONFIG_HOME: join(folder, 'config'),
  };
  const stage = { ...host, home, cwd: join(folder, 'project'), env };
  for (const path of [join(stage.cwd, '.git'), dataFolder(stage)]) makePrivateFolder(path);
  fs.writeFileSync(join(stage.cwd, '.rewind.json'), JSON.stringify({ recorder: { enabled: withRecorder } }));
  for (const name of ['script', 'pointer'] as const)
    fs.writeFileSync(launcherFiles(stage)[name], readIfFile(launcherFiles(host)[name]) ?? '');
  return stage;
}

/** A launcher that cannot reach the recorder falls back to Node, which would hide the fault. */
function takeNodeAway(stage: Host): void {
  const { pointer } = launcherFiles(stage);
  const nothing = fs.existsSync('/usr/bin/true') ? '/usr/bin/true' : '/bin/true';
  fs.writeFileSync(pointer, fs.readFileSync(pointer, 'utf8').replace(/.*/, nothing));
}

async function play(stage: Host, trial: Trial, withRecorder: boolean): Promise<TrialFailure | null> {
  const checkpoints = () => openStore(stage, stage.cwd)?.summary().checkpoints ?? 0;
  const cause = () => readProblems(stage, stage.cwd).at(-1)?.message;
  if (!(await runLine(stage, trial))) return { kind: 'hangs' };
  const first = checkpoints();
  if (first === 0) return { kind: 'no-checkpoint', cause: cause() };
  if (!withRecorder) return null;

  const isReady = () => readyRecorder(endpointOf(stage, stage.cwd)) !== null;
  await waitFor(() => isReady() || cause(), PATIENCE, 20);
  if (!isReady()) return { kind: 'no-recorder', cause: cause() };
  takeNodeAway(stage);
  fs.writeFileSync(join(stage.cwd, 'changed'), '');
  if (!(await runLine(stage, trial))) return { kind: 'hangs' };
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
    const stage = stageIn(folder, host, trial.command, withRecorder);
    const failure = await play(stage, trial, withRecorder);
    await withoutRecorder(stage, stage.cwd, remove);
    return failure;
  } finally {
    remove();
  }
}
