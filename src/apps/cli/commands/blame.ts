import { InvalidArgumentError } from 'commander';
import { formatAge } from '../../../base/durations.ts';
import { UsageError } from '../../../base/errors.ts';
import { printableLines } from '../../../base/text.ts';
import { type BlameLine, Project } from '../../../operations/index.ts';
import { describeWriter, stepLabel } from '../../wording/blame.ts';
import type { CommandSpec } from '../command.ts';
import type { Output } from '../output.ts';

/** `A,B`, `A,+COUNT`, `A,` or `,B`, as git takes them. `A` alone goes to the end. */
function lineRange(text: string): [number, number] {
  const [match, from, plus, to] = /^(\d{1,9})?(?:,(\+)?(\d{1,9})?)?$/.exec(text) ?? [];
  const first = Number(from ?? 1);
  const last = Number(to ?? Infinity) + (plus ? first - 1 : 0);
  if (!match || first < 1 || last < first) throw new InvalidArgumentError('Expected lines such as 10,20 or 10,+5.');
  return [first, last];
}

function blameText(out: Output, lines: readonly BlameLine[], now: number): string {
  const width = out.columns < 110 ? 22 : 36;
  const labels = lines.map((line) => out.style(null, describeWriter(line, width)));
  const widest = labels.reduce((most, { length }) => Math.max(most, length), 0);
  const digits = String(lines.at(-1)?.line).length;
  const rows = lines.map((one, index) => {
    const { line, text, step, time } = one;
    const id = out.style('yellow', stepLabel(one) ?? '-------');
    const age = out.style('dim', (time ? formatAge(now - Date.parse(time)) : '').padStart(4));
    const isSame = out.isColoured && step === lines[index - 1]?.step && labels[index] === labels[index - 1];
    const label = out.style(isSame ? 'dim' : 'cyan', (labels[index] ?? '').padEnd(widest));
    return `${id} ${age} ${label} ${out.style('dim', `${String(line).padStart(digits)})`)} ${printableLines(text)}\n`;
  });
  return rows.join('');
}

export const blame: CommandSpec<{ L?: [number, number]; at?: string; w?: boolean }> = {
  usage: 'blame [path]',
  summary: 'Show the step and the prompt that wrote each line of a file',
  details:
    'It follows renames, and passes through rewinds, reverts and merges to the first author. `show` takes the ids.',
  examples: ['blame src/auth.ts', 'blame src/auth.ts -L 40,60 -w --at green'],
  takesPaths: true,
  options(command) {
    command
      .option('-L <from,to>', 'only these lines', lineRange)
      .option('--at <ref>', 'the file at that checkpoint (default: now)')
      .option('-w', 'look past changes of white space');
  },
  async run({ host, out, args, paths, options }) {
    // As in git, a word before `--` is a reference.
    const [reference, typed] = paths.length > 0 ? [options.at ?? args[0], paths] : [options.at, args];
    if (typed.length !== 1) throw new UsageError('Name one file.', 'For example: rewind-tui blame src/auth.ts');
    const project = Project.open(host);
    const [path = ''] = project.paths(typed);
    const at = reference === undefined ? undefined : await project.resolve(reference);
    const { lines } = (await project.inspector()).blame({ path, at, lines: options.L, ignoresSpace: options.w });
    if (options.json) out.json(lines);
    else out.page(blameText(out, lines, host.now()));
  },
};
