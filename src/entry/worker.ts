// The jobs that run detached from whoever asked for them: `node worker.js JOB ARGUMENT`.
import { fileURLToPath } from 'node:url';
import { loadConfig } from '../config/load.ts';
import { openStore } from '../store/open-store.ts';
import { recordProblem } from '../store/problems.ts';
import { describeError } from '../system/errors.ts';
import { type Project, projectOf } from '../workspace/project.ts';
import { realHost } from './real-host.ts';

const host = realHost(fileURLToPath(import.meta.url));
const [job = '', argument = ''] = process.argv.slice(2);

const record = (watching: boolean) => async (project: Project) =>
  (await import('../recorder/recorder.ts')).runRecorder(project, watching);

/** Each of these takes a project's root. */
const PROJECT_JOBS: Readonly<Record<string, (project: Project) => Promise<unknown>>> = {
  record: record(false),
  watch: record(true),
  snapshot: async (project) => (await import('../capture/save.ts')).catchUp(project),
  async gc({ store }) {
    const { collectGarbage, isCleanUpDue } = await import('../upkeep/gc.ts');
    // With a broken configuration, the defaults might delete what the user has asked to keep.
    const project = projectOf(host, store);
    process.getBuiltinModule('node:os').setPriority(15);
    if (isCleanUpDue(project)) await collectGarbage(project);
  },
};

if (job === 'rewind') {
  const { serveRewind } = await import('../rewind/detached.ts');
  process.stdout.on('error', () => {});
  await serveRewind(host, argument, (line) => process.stdout.write(line));
} else {
  try {
    const store = openStore(host, argument);
    if (store) await PROJECT_JOBS[job]?.(projectOf(host, store, loadConfig(host, argument, () => {}).config));
  } catch (error) {
    recordProblem(host, { folder: argument, message: describeError(error) });
  }
  process.exit();
}
