import { SECOND } from '../../base/durations.ts';
import { headline } from '../../base/text.ts';
import type { CheckOutcome } from '../../operations/index.ts';

/** `tests passed`, `build failed`; undefined when it is not known. */
export function outcomeMark({ kind, result }: CheckOutcome): string | undefined {
  return result === 'passed' || result === 'failed' ? `${kind} ${result}` : undefined;
}

export function describeOutcome({ command, result, exit, duration }: CheckOutcome): string {
  const verdicts = {
    passed: 'passed',
    failed: exit === null ? 'failed' : `failed with exit ${exit}`,
    masked: 'not known, since what follows it hides its exit status',
    unknown: 'its end was not recorded',
  };
  const time = duration === null ? '' : ` (${(duration / SECOND).toFixed(1)} s)`;
  return `${headline(command, 100)}: ${verdicts[result]}${time}`;
}
