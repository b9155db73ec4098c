// An operation that began, has not ended, and is not running now.

import type { Failure } from '../../base/errors.ts';
import { shellLine } from '../../base/text.ts';
import type { Intent } from '../../store/entries.ts';
import { isReversal } from '../../store/entries.ts';
import { shortId } from '../../store/ids.ts';
import type { Store } from '../../store/store.ts';

function finishingCommand(intent: Intent): string {
  const { kind, target, code, conversation, onlyAgent, everything, git, paths, except = [], include = [] } = intent;
  const words = ['rewind-tui', kind];
  if (kind === 'restore') {
    words.push(shortId(target));
    if (!conversation) words.push('--code');
    else if (!code) words.push('--conversation');
    if (onlyAgent) words.push('--only-agent');
    if (git) words.push('--git');
    if (intent.noGit) words.push('--no-git');
  }
  if (everything) words.push('--everything');
  words.push(...except.flatMap((path) => ['--except', path]), ...include.flatMap((path) => ['--include', path]));
  if (paths && kind === 'restore') words.push('--', ...paths);
  return shellLine(words);
}

function howToFinish(intent: Intent): string {
  const { kind, paths, except, include } = intent;
  if (kind !== 'restore' && !isReversal(kind)) return 'Run `rewind-tui undo` to go back, and then run it again.';
  const namesPaths = except || include || (paths && kind === 'restore');
  const finish = `Run \`${finishingCommand(intent)}\`${namesPaths ? " in the project's root" : ''} to finish it`;
  return kind === 'restore' ? `${finish}, or \`rewind-tui undo\` to go back.` : `${finish}.`;
}

export function unfinishedOperation(store: Store): Required<Failure> | null {
  const { unfinished } = store.summary();
  if (!unfinished || store.isLockedByOther()) return null;
  const which = unfinished.kind === 'restore' ? 'A restore' : `The last ${unfinished.kind}`;
  return { code: 'cut-short', message: `${which} was cut short.`, hint: howToFinish(unfinished) };
}
