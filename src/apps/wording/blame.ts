import { headline, printableLines } from '../../base/text.ts';
import { type BlameLine, shortId } from '../../operations/index.ts';

const WRITERS: Readonly<Record<BlameLine['by'], string>> = {
  agent: '(an agent)',
  user: '(you)',
  git: '(git)',
  uncertain: '(uncertain)',
  unrecorded: '(before recording)',
};

/** The prompt, or else who it was. */
export const describeWriter = ({ by, prompt }: Pick<BlameLine, 'by' | 'prompt'>, length: number): string =>
  prompt === null ? WRITERS[by] : headline(prompt, length);

/**
 * Only an agent's line is shown with an id. Anyone else's change is held by the next checkpoint, whose id names the turn
 * or step that began there, so reverting it would take out other work.
 */
export const stepLabel = ({ by, step }: BlameLine): string | undefined =>
  by === 'agent' && step ? shortId(step) : undefined;

/** For a model: each run of lines by one step, under a heading that says who wrote them and why. */
export function blameInRuns(lines: readonly BlameLine[]): string {
  const rows = lines.flatMap((one, index) => {
    const { line, text, by, step, time } = one;
    const previous = lines[index - 1];
    const heading = ['#', stepLabel(one) ?? [], time?.slice(0, 16) ?? [], describeWriter(one, 400)].flat().join(' ');
    const isSameRun = previous?.step === step && previous.by === by;
    return [...(isSameRun ? [] : [heading]), `${line}: ${text}`];
  });
  return printableLines(rows.join('\n'));
}
