// The jobs that run detached from whoever asked for them: `node worker.js JOB ARGUMENT`.
import { catchUp } from '../capture/save.ts';
import { loadConfig } from '../config/load.ts';
import { runRecorder } from '../recorder/recorder.ts';
import { openStore } from '../store/open-store.ts';
import { recordProblem } from '../store/problems.ts';
import { describeError } from '../system/errors.ts';
import type { Host } from '../system/host.ts';
import { type Project, projectOf } from '../workspace/project.ts';

/** Each of these is given a project's root. */
const PROJECT_JOBS: Readonly<Record<string, (project: Project) => Promise<unknown>>> = {
  record: (project) => runRecorder(project, false),
  watch: (project) => runRecorder(project, true),
  snapshot: catchUp,
  async gc({ host, store }) {
    const { collectGarbage, isCleanUpDue } = await import('../upkeep/gc.ts');
    // With a broken configuration, the defaults might delete what the user has asked to keep.
    const project = projectOf(host, store);
    process.getBuiltinModule('node:os').setPriority(15);
    if (isCleanUpDue(project)) await collectGarbage(project);
  },
};

export async function main(host: Host): Promise<void> {
  const [job = '', argument = ''] = process.argv.slice(2);
  if (job === 'rewind') {
    const { serveRewind } = await import('../rewind/detached.ts');
    process.stdout.on('error', () => {});
    return serveRewind(host, argument, (line) => process.stdout.write(line));
  }
  try {
    const store = openStore(host, argument);
    if (store) await PROJECT_JOBS[job]?.(projectOf(host, store, loadConfig(host, argument, () => {}).config));
  } catch (error) {
    recordProblem(host, { folder: argument, message: describeError(error) });
  }
  process.exit();
}
