// Ten times the job may cost at most ten times the time and the memory. Input past a limit is refused early.
import fs from 'node:fs';
import { join } from 'node:path';
import { Sandbox } from '../support/sandbox.ts';
import { change, somePaths } from './calls.ts';
import { generateHistory, generateTree } from './generate.ts';
import { heading, ms, report, timed, times } from './measure.ts';

function cost(sandbox: Sandbox, args: readonly string[], status = 0): { time: number; megabytes: number } {
  const probe = join(sandbox.folder, 'probe.cjs');
  fs.writeFileSync(
    probe,
    `process.on('exit', () => require('fs').writeFileSync('${probe}.out', '' + process.resourceUsage().maxRSS));`,
  );
  const time = timed(() => {
    const result = sandbox.exec('rewind-tui', args, { env: { NODE_OPTIONS: `-r ${probe}` } });
    if (result.status !== status) throw new Error(result.stderr);
  });
  return { time, megabytes: Number(fs.readFileSync(`${probe}.out`, 'utf8')) / 1024 };
}

async function tenfold(
  what: string,
  prepare: (sandbox: Sandbox, scale: number) => unknown,
  ...commands: string[][]
): Promise<void> {
  const [usual, large] = [new Sandbox(), new Sandbox()];
  await prepare(usual, 1);
  await prepare(large, 10);
  for (const args of commands) {
    const [small, big] = [cost(usual, args), cost(large, args)];
    const [time, memory] = [big.time / small.time, big.megabytes / small.megabytes];
    const figure = `${ms(small.time)} to ${ms(big.time)}: ${times(time)}; ${small.megabytes.toFixed(0)} to ${big.megabytes.toFixed(0)} MB`;
    report(`\`${args[0]}\`, ${what}`, figure, 'at most 10× in each', time <= 10 && memory <= 10);
  }
  for (const sandbox of [usual, large]) await sandbox.dispose();
}

export async function benchScaling(): Promise<void> {
  heading('Ten times the size');
  await tenfold(
    'from 3,000 to 30,000 files',
    (sandbox, scale) => generateTree(sandbox, 3000 * scale),
    ['save'],
    ['gc'],
  );
  await tenfold(
    'from 1,000 checkpoints and a 10 MB transcript to ten times both',
    (sandbox, scale) => generateHistory(sandbox, 1000 * scale, 10e6 * scale),
    ['search', 'cache', 'faster'],
    ['back', '100', '--yes'],
    ['gc'],
  );
  await tenfold(
    'from a turn that changed 500 files to one of 5,000',
    async (sandbox, scale) => {
      generateTree(sandbox, 500 * scale);
      sandbox.commit();
      const session = await sandbox.session();
      const paths = somePaths(500 * scale, 500 * scale);
      await session.turn('Change all', () => session.shell('./codemod', () => change(sandbox.project, paths)));
    },
    ['show', 'HEAD'],
    ['export'],
    ['stage'],
    ['back', '--yes'],
  );
  const sandbox = new Sandbox();
  generateTree(sandbox, 30_000);
  sandbox.configure({ limits: { projectFiles: 3000 } });
  const refused = cost(sandbox, ['save'], 1);
  sandbox.configure({});
  const whole = cost(sandbox, ['save']);
  const isEarly = refused.time < whole.time / 10 && refused.megabytes < whole.megabytes;
  report(
    'Refusing a project at ten times its limit',
    `${ms(refused.time)}, ${refused.megabytes.toFixed(0)} MB`,
    `under a tenth of saving it (${ms(whole.time)})`,
    isEarly,
  );
  await sandbox.dispose();
}
