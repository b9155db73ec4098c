// The jobs that run on a project in a process of their own, which nobody waits for.

import { loadConfig } from '../base/config/load.ts';
import { describeError, OutOfTime } from '../base/errors.ts';
import type { Host } from '../base/host.ts';
import { sleep } from '../base/waiting.ts';
import { takeUpJob } from '../store/jobs.ts';
import { openStore } from '../store/open-store.ts';
import { linkedPlace } from '../store/places.ts';
import { recordProblem } from '../store/problems.ts';
import { keepCommits } from './capture/kept-commits.ts';
import { catchUp } from './capture/save.ts';
import { type Context, contextOf } from './core/context.ts';
import { isCleanUpDue } from './upkeep/schedule.ts';

type Job = (project: Context) => Promise<unknown>;

const JOBS: Readonly<Record<string, Job>> = {
  snapshot: catchUp,
  // Opening the store has done it.
  migrate: async () => {},
  commits: (project) => keepCommits(project),
  async history(project) {
    const { updateHistory } = await import('./history/update.ts');
    // A long sync or clean-up may be in the way. The next turn's update covers this one.
    await updateHistory(project).catch((error) => (error instanceof OutOfTime ? undefined : Promise.reject(error)));
  },
  async gc({ host, store }) {
    const { collectGarbage } = await import('./upkeep/gc.ts');
    // With a broken configuration, the defaults might delete what the user has asked to keep.
    const project = contextOf(host, store);
    process.getBuiltinModule('node:os').setPriority(15);
    // Hooks may add as much again while it runs.
    for (let round = 0; round < 2 && isCleanUpDue(project); round++) await collectGarbage(project);
  },
};

export async function runJob(host: Host, job: string, root: string, id?: string, work = JOBS[job]): Promise<void> {
  if (id) takeUpJob(host, root, id);
  // An agent writes the end of a turn just after its hook has run. The store may be gone by then, so it is opened after.
  if (job === 'history') await sleep(500);
  try {
    const store = openStore(host, root, ['migrate', 'history', 'gc'].includes(job));
    if (store) await work?.(contextOf(host, store, loadConfig(host, root, () => {}).config));
  } catch (error) {
    // A store that has been moved or forgotten meanwhile is no problem.
    if (linkedPlace(host, root)?.project === root) recordProblem(host, { folder: root, message: describeError(error) });
  }
}

export async function serveRewindJob(host: Host, report: (line: string) => void): Promise<void> {
  return (await import('./rewind/detached.ts')).serveRewind(host, report);
}

export async function serveBisectJob(host: Host): Promise<void> {
  return (await import('./bisect/in-child.ts')).serveBisect(host);
}
