// The commands that people wait for, with a recorder running.
import fs from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { ScriptedSession } from '../../src/apps/demo/scripted-session.ts';
import { until } from '../support/sandbox.ts';
import { change, changeFiles, somePaths } from './calls.ts';
import { medians, ms, report, reportLead, timeCommand, times } from './measure.ts';
import type { Peer } from './peers.ts';
import { Pty } from './pty.ts';
import type { Scene } from './scene.ts';

/** The recorder looks at every file a second after a turn has ended, and nobody rewinds sooner than that. */
const AFTER_A_TURN = 2000;

async function checkingRestore(folder: string, paths: string[], restore: () => Promise<number>): Promise<number> {
  const texts = () => paths.map((path) => fs.readFileSync(join(folder, path), 'latin1')).join();
  const before = texts();
  const time = await restore();
  if (texts() !== before) throw new Error('A file was not restored.');
  return time;
}

function peersRestore(peer: Peer, files: readonly string[], changed: number): () => Promise<number> {
  return () => {
    const [paths, target] = [somePaths(files, changed), peer.checkpoint()];
    return checkingRestore(peer.folder, paths, async () => {
      change(peer.folder, paths);
      await sleep(100);
      return peer.timeRestore(target);
    });
  };
}

function ourRestore(
  { sandbox, files }: Scene,
  session: ScriptedSession,
  changed: number,
  rewind: () => Promise<number>,
) {
  return () => {
    const paths = somePaths(files, changed);
    return checkingRestore(sandbox.project, paths, async () => {
      await session.turn('Change them', () => session.shell('./codemod', () => change(sandbox.project, paths)));
      await sleep(AFTER_A_TURN);
      return rewind();
    });
  };
}

/** From Enter to the last flush, after which the store saves its summary. */
async function rewindInBrowser({ sandbox }: Scene): Promise<number> {
  const { store } = sandbox;
  const pty = new Pty(sandbox, ['rewind-tui']);
  await pty.sees('Change them');
  await pty.quiet(400);
  await pty.latency('r', 'Code only');
  pty.send('j');
  // The user reads the plan.
  await sleep(1000);
  let flushed = 0;
  const watcher = fs.watch(store.cachePath(''), (_, name) => {
    const now = performance.now();
    if (name !== 'summary.json' || flushed) return;
    const head = JSON.parse(sandbox.read(store.cachePath(name)) ?? '{}').summary?.head;
    if (head && store.journal.find(head.id)?.entry.trigger === 'restore') flushed = now;
  });
  const sent = pty.send('\r');
  await until(() => flushed, 'the rewind to be flushed');
  watcher.close();
  await pty.quiet();
  await pty.close();
  return flushed - sent;
}

/** `leads` are the targets for the browser, by how many files go back. Returns the time of `back` and that of jj. */
export async function benchRewinds(scene: Scene, jj: Peer, leads: Record<1 | 100, number>) {
  const { sandbox, git, files, size } = scene;
  const session = await sandbox.session('launcher');
  const back = async () => timeCommand(sandbox, ['rewind-tui', 'back', '--code', '--yes', '--session', session.id]);
  const found = [];
  for (const changed of [1, 100] as const) {
    const times = await medians(5, {
      browser: ourRestore(scene, session, changed, () => rewindInBrowser(scene)),
      back: ourRestore(scene, session, changed, back),
      jj: peersRestore(jj, files, changed),
      git: peersRestore(git, files, changed),
      node: () => timeCommand(sandbox, ['node', '-e', '0']),
    });
    const peers = { jj: times.jj, git: times.git };
    reportLead(`Rewinding ${changed} of ${size} in the browser`, times.browser, peers, leads[changed]);
    if (changed === 1) reportLead(`\`back\` of 1 of ${size}`, times.back, peers);
    found[changed] = times;
  }
  return found[100];
}

export async function benchSaveAndDiff({ sandbox, files, size }: Scene): Promise<void> {
  const timer =
    (...args: string[]) =>
    (): number => {
      changeFiles(sandbox, files);
      return timeCommand(sandbox, ['rewind-tui', ...args]);
    };
  const found = await medians(15, {
    node: () => timeCommand(sandbox, ['node', '-e', '0']),
    save: timer('save'),
    diff: timer('diff', 'HEAD'),
  });
  for (const name of ['save', 'diff'] as const) {
    report(
      `\`${name}\`, ${size}`,
      `${ms(found[name])}: ${times(found[name] / found.node)}`,
      `4× Node's start-up (${ms(found.node)})`,
      found[name] <= 4 * found.node,
    );
  }
}
