// The jobs that run detached from whoever asked for them: `node worker.js JOB ARGUMENT [ID]`.

import type { Host } from '../../base/host.ts';
import { runJob, serveBisectJob, serveRewindJob } from '../../operations/index.ts';
import { runRecorder } from '../recorder/run-recorder.ts';

export async function main(host: Host): Promise<void> {
  const [job = '', argument = '', id] = process.argv.slice(2);
  if (job === 'rewind') {
    process.stdout.on('error', () => {});
    return serveRewindJob(host, (line) => process.stdout.write(line));
  }
  if (job === 'bisect') return serveBisectJob(host);
  if (job !== 'record' && job !== 'watch') await runJob(host, job, argument, id);
  else await runJob(host, job, argument, id, (project) => runRecorder(project, job === 'watch'));
  process.exit();
}
