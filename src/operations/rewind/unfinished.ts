// An operation that began, has not ended, and is not running now.

import type { Failure } from '../../base/errors.ts';
import { shellLine } from '../../base/text.ts';
import type { Intent } from '../../store/entries.ts';
import { isReversal } from '../../store/entries.ts';
import { shortId } from '../../store/ids.ts';
import type { Store } from '../../store/store.ts';

function restoreCommand({ target, code, conversation, onlyAgent, git, paths }: Intent): string {
  const words = ['rewind-tui', 'restore', shortId(target)];
  if (!conversation) words.push('--code');
  else if (!code) words.push('--conversation');
  if (onlyAgent) words.push('--only-agent');
  if (git) words.push('--git');
  if (paths) words.push('--', ...paths);
  return shellLine(words);
}

function howToFinish(intent: Intent): string {
  if (isReversal(intent.kind)) return `Run \`rewind-tui ${intent.kind}\` to finish it.`;
  if (intent.kind !== 'restore') return 'Run `rewind-tui undo` to go back, and then run it again.';
  const where = intent.paths ? " in the project's root" : '';
  return `Run \`${restoreCommand(intent)}\`${where} to finish it, or \`rewind-tui undo\` to go back.`;
}

export function unfinishedOperation(store: Store): Required<Failure> | null {
  const { unfinished } = store.summary();
  if (!unfinished || store.isLockedByOther()) return null;
  const which = unfinished.kind === 'restore' ? 'A restore' : `The last ${unfinished.kind}`;
  return { code: 'cut-short', message: `${which} was cut short.`, hint: howToFinish(unfinished) };
}
