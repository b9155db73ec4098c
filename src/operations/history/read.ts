// Plain git on the store, for reading only.

import { Refusal, UsageError } from '../../base/errors.ts';
import type { RunResult } from '../../base/programs.ts';
import { runProgram } from '../../base/programs.ts';
import { storeGitOptions } from '../../store/store-git.ts';
import type { Context } from '../core/context.ts';
import { updateHistory } from './update.ts';

const READING = `log show reflog diff blame grep shortlog whatchanged ls-tree cat-file rev-list rev-parse show-ref
  for-each-ref show-branch archive fsck count-objects`.split(/\s+/);
/** Git takes any unique start of a long option. */
const WRITES = /^(--(ou|op|lo|exe|rem)|-O)/;

function checkReadOnly([command = '', ...rest]: readonly string[]): void {
  const isSafe =
    READING.includes(command) &&
    !rest.some((word) => WRITES.test(word) || (command === 'archive' && word.startsWith('-o'))) &&
    !(command === 'reflog' && rest.some((word) => /^(expire|delete|drop|write)$/.test(word)));
  if (!isSafe)
    throw new UsageError(
      '`rewind-tui git` only reads the store.',
      `It takes these, with no option that writes or runs anything: ${READING.join(', ')}.`,
    );
}

export async function readHistory(project: Context, args: readonly string[], isColoured: boolean): Promise<RunResult> {
  const { host, store, config } = project;
  checkReadOnly(args);
  if (!config['history.enabled'])
    throw new Refusal(
      'turned-off',
      'The readable history is turned off.',
      'Run `rewind-tui config set history.enabled true`.',
    );
  await updateHistory(project);
  const settings = ['-c', 'log.decorate=short', '-c', `color.ui=${isColoured ? 'always' : 'never'}`];
  const options = storeGitOptions(host, store);
  return runProgram('git', [...settings, ...args], { ...options, env: { ...options.env, TZ: host.env.TZ } });
}
