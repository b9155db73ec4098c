// The jobs that run detached from whoever asked for them: `node worker.js JOB ARGUMENT [ID]`.

import { loadConfig } from '../../base/config/load.ts';
import { describeError, OutOfTime } from '../../base/errors.ts';
import type { Host } from '../../base/host.ts';
import { sleep } from '../../base/waiting.ts';
import { catchUp } from '../../operations/capture/save.ts';
import { type Context, contextOf } from '../../operations/context.ts';
import { keepCommits } from '../../operations/upkeep/kept-commits.ts';
import { isCleanUpDue } from '../../operations/upkeep/schedule.ts';
import { takeUpJob } from '../../store/jobs.ts';
import { openStore } from '../../store/open-store.ts';
import { linkedPlace } from '../../store/places.ts';
import { recordProblem } from '../../store/problems.ts';
import { runRecorder } from '../recorder/run-recorder.ts';

/** Each of these is given a project's root. */
const PROJECT_JOBS: Readonly<Record<string, (project: Context) => Promise<unknown>>> = {
  record: (project) => runRecorder(project, false),
  watch: (project) => runRecorder(project, true),
  snapshot: catchUp,
  // Opening the store has done it.
  migrate: async () => {},
  commits: (project) => keepCommits(project),
  async history(project) {
    const { updateHistory } = await import('../../operations/inspect/git-history/update.ts');
    // A long sync or clean-up may be in the way. The next turn's update covers this one.
    await updateHistory(project).catch((error) => (error instanceof OutOfTime ? undefined : Promise.reject(error)));
  },
  async gc({ host, store }) {
    const { collectGarbage } = await import('../../operations/upkeep/gc.ts');
    // With a broken configuration, the defaults might delete what the user has asked to keep.
    const project = contextOf(host, store);
    process.getBuiltinModule('node:os').setPriority(15);
    // Hooks may add as much again while it runs.
    for (let round = 0; round < 2 && isCleanUpDue(project); round++) await collectGarbage(project);
  },
};

export async function main(host: Host): Promise<void> {
  const [job = '', argument = '', id] = process.argv.slice(2);
  if (job === 'rewind') {
    const { serveRewind } = await import('../../operations/rewind/detached.ts');
    process.stdout.on('error', () => {});
    return serveRewind(host, argument, (line) => process.stdout.write(line));
  }
  if (job === 'bisect') return (await import('../../operations/bisect/in-child.ts')).serveBisect(host);
  if (id) takeUpJob(host, argument, id);
  // An agent writes the end of a turn just after its hook has run. The store may be gone by then, so it is opened after.
  if (job === 'history') await sleep(500);
  try {
    const store = openStore(host, argument, ['migrate', 'history', 'gc'].includes(job));
    if (store) await PROJECT_JOBS[job]?.(contextOf(host, store, loadConfig(host, argument, () => {}).config));
  } catch (error) {
    // A store that has been moved or forgotten meanwhile is no problem.
    if (linkedPlace(host, argument)?.project === argument)
      recordProblem(host, { folder: argument, message: describeError(error) });
  }
  process.exit();
}
