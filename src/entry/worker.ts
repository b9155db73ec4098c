// The jobs that run detached from whoever asked for them: `node worker.js JOB ARGUMENT`.
import fs from 'node:fs';
import { fileURLToPath } from 'node:url';
import { recordProblem } from '../store/problems.ts';
import { describeError } from '../system/errors.ts';
import { realHost } from './real-host.ts';

const host = realHost(fileURLToPath(import.meta.url));
const [job, argument = ''] = process.argv.slice(2);

if (job === 'rewind') {
  const { serveRewind } = await import('../rewind/detached.ts');
  process.stdout.on('error', () => {});
  await serveRewind(host, argument, (line) => process.stdout.write(line));
} else if (job === 'snapshot' && fs.existsSync(argument)) {
  const [{ catchUp }, { openProject }] = await Promise.all([
    import('../capture/save.ts'),
    import('../workspace/project.ts'),
  ]);
  try {
    await catchUp(openProject({ ...host, cwd: argument }));
  } catch (error) {
    recordProblem(host, { folder: argument, message: describeError(error) });
  }
}
