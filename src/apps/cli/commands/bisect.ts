import { InvalidArgumentError } from 'commander';
import { SECOND } from '../../../base/durations.ts';
import { UsageError } from '../../../base/errors.ts';
import { count, headline, listPaths, printableLines } from '../../../base/text.ts';
import {
  type Bisected,
  type BisectProgress,
  type Finding,
  Project,
  promptOf,
  shortId,
} from '../../../operations/index.ts';
import { CHANGES_BY, describeLockfiles, describeRun, describeSuspect, whyNotFound } from '../../wording/bisect.ts';
import { patchForPeople } from '../change-format.ts';
import type { CommandSpec } from '../command.ts';
import type { Output } from '../output.ts';

const OUTPUT_LINES = 30;
const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'];

function seconds(text: string): number {
  if (!/^\d{1,6}(\.\d+)?$/.test(text) || Number(text) === 0)
    throw new InvalidArgumentError('Expected a number of seconds above 0 and under a million.');
  return Number(text);
}

function showProgress(out: Output, progress: BisectProgress): void {
  if (progress.kind === 'copying') {
    const { dependencies, missing } = progress;
    if (dependencies.length > 0) out.tell(`Copying ${listPaths(dependencies, 4)} to a scratch folder.`);
    if (missing.length > 0) out.tell(`Not captured, and so not in the copy: ${listPaths(missing)}.`);
  } else if (progress.kind === 'running') {
    const { number, checkpoint, turn, isRepeat } = progress;
    const what = isRepeat ? 'again, to be sure' : headline((turn ?? checkpoint).description, 44);
    process.stderr.write(
      `${String(number).padStart(3)}  ${shortId(checkpoint.id)}  ${out.style(null, what).padEnd(44)}  `,
    );
  } else out.tell(`${describeRun(progress.run)}, ${(progress.run.milliseconds / SECOND).toFixed(1)} s`);
}

function outputLines(output = ''): string[] {
  const lines = printableLines(output).trimEnd().split('\n');
  return output.trim() === '' ? [] : ['', ...lines.slice(-OUTPUT_LINES).map((line) => `  | ${line}`)];
}

function report(
  project: Project,
  out: Output,
  { culprit, run, untried }: Finding & { kind: 'found' },
  runs: number,
): string[] {
  const { step, turn, by, before, changes } = culprit;
  const field = (label: string, text: string) => `${out.style('dim', label.padEnd(8))}${out.style(null, text)}`;
  const prompt = promptOf(turn);
  const others = by.slice(1).map((author) => CHANGES_BY[author]);
  return [
    `${out.style('yellow', shortId(step.id))}  ${out.style('bold', `It fails after ${describeSuspect(culprit)}`)}`,
    ...(turn && prompt ? [field('prompt', `${headline(prompt, 400)} (${shortId(turn.id)})`)] : []),
    ...(others.length > 0 ? [field('also', `${others.join(' and ')}, at the same time`)] : []),
    field('runs', `${runs}${untried > 0 ? `, leaving out ${count(untried, 'later step')} of that turn` : ''}`),
    '',
    patchForPeople(project, out, changes).trimEnd(),
    ...outputLines(run?.output),
    '',
    `To take back that alone:  rewind-tui revert ${shortId(step.id)}`,
    `To go back to before it:  rewind-tui restore ${shortId((by[0] === 'agent' ? step : before).id)}`,
  ];
}

async function untilInterrupted(work: (signal: AbortSignal) => Promise<Bisected>): Promise<Bisected> {
  const controller = new AbortController();
  const interrupt = () => controller.abort();
  for (const name of SIGNALS) process.on(name, interrupt);
  try {
    return await work(controller.signal);
  } finally {
    for (const name of SIGNALS) process.off(name, interrupt);
    if (controller.signal.aborted) process.stderr.write('\n');
  }
}

export const bisect: CommandSpec<{ good?: string; bad?: string; timeout: number }> = {
  usage: 'bisect',
  summary: 'Find the step after which a command began to fail',
  details:
    'The command runs in a scratch copy, with your private files and dependencies. Exit 0 is a pass, 125 skips the state, and all else fails.',
  examples: ['bisect -- npm test', "bisect --good green --timeout 60 -- 'make && ./check'"],
  takesPaths: true,
  afterDashes: '-- COMMAND...',
  options(command) {
    command
      .option('--good <ref>', 'a state in which it passes (default: search back for one)')
      .option('--bad <ref>', 'a state in which it fails (default: now)')
      .option('--timeout <seconds>', 'a run that takes longer has failed', seconds, 600);
  },
  async run({ host, out, options, paths: command }) {
    if (command.join('').trim() === '')
      throw new UsageError('There is no command to run.', 'Give it after `--`: rewind-tui bisect -- npm test');
    const project = Project.open(host);
    const good = options.good === undefined ? undefined : await project.resolve(options.good);
    const bad = options.bad === undefined ? undefined : await project.resolve(options.bad);
    const inspector = await project.inspector();
    out.tell(`A run that takes over ${options.timeout} s has failed (--timeout). Ctrl-c stops.`);
    const onProgress = (progress: BisectProgress) => showProgress(out, progress);
    const { finding, runs, lockfiles } = await untilInterrupted((signal) =>
      inspector.bisect({ good, bad, command, timeout: options.timeout * SECOND, signal, onProgress }),
    );
    if (lockfiles.length > 0) out.tell(describeLockfiles(lockfiles));
    if (finding.kind !== 'found') {
      if ('run' in finding && finding.run?.verdict === 'fail')
        out.print(outputLines(finding.run.output), process.stderr);
      throw whyNotFound(finding, bad ? `at ${shortId(bad.id)}` : 'now');
    }
    if (!options.json) return out.print(['', ...report(project, out, finding, runs)]);
    const { step, turn, by, changes } = finding.culprit;
    out.json({
      step: step.id,
      turn: turn?.id ?? null,
      prompt: promptOf(turn) ?? null,
      paths: changes.map(({ path }) => path),
      runs,
      output: finding.run?.output ?? '',
      by,
      lockfiles,
    });
  },
};
