// The names under which `browser.keys` rebinds keys. `config set` checks them too, so this imports no view.
import type { Config } from '../../../base/config/settings.ts';
import { Refusal } from '../../../base/errors.ts';
import { KEY_NAMES } from '../terminal/keys.ts';

/** They are in users' settings, so a name may be added but never changed. */
export const COMMAND_NAMES = [
  'down',
  'up',
  'halfDown',
  'halfUp',
  'pageDown',
  'pageUp',
  'top',
  'bottom',
  'toggle',
  'left',
  'right',
  'previewDown',
  'previewUp',
  'nextFile',
  'previousFile',
  'focus',
  'confirm',
  'diff',
  'conversation',
  'mark',
  'compareNow',
  'rewind',
  'revert',
  'undo',
  'redo',
  'search',
  'next',
  'previous',
  'filter',
  'moreContext',
  'lessContext',
  'wrap',
  'sideBySide',
  'showPrivate',
  'pager',
  'branches',
  'newBranch',
  'pick',
  'merge',
  'deleteBranch',
  'save',
  'pin',
  'copy',
  'review',
  'keep',
  'keepFile',
  'reject',
  'rejectFile',
  'comment',
  'base',
  'stage',
  'edit',
  'why',
  'history',
  'tree',
  'foldFile',
  'ignoreSpace',
  'enlarge',
  'nextTurn',
  'previousTurn',
  'nextFailure',
  'bisect',
  'overview',
  'goToAgent',
  'putBack',
  'fileAsItWas',
  'help',
  'back',
  'quit',
  'suspend',
  'redraw',
] as const;

export type CommandName = (typeof COMMAND_NAMES)[number];

const isCommand = (name: string): name is CommandName => COMMAND_NAMES.some((known) => known === name);

/** Ctrl-c always quits, and the terminal sends Ctrl-h, -i, -j and -m as other keys. */
const isKey = (key: string): boolean => [...key].length === 1 || KEY_NAMES.has(key) || /^ctrl-[abd-gkln-z]$/.test(key);

function parseKey(written: string): string {
  if (written === ' ') return 'space';
  const key = written.length > 1 ? written.toLowerCase() : written;
  if (isKey(key)) return key;
  throw new Refusal(
    'invalid',
    `browser.keys: "${key}" is not a key.`,
    `Use a character, ctrl-a and the like, or one of: ${[...KEY_NAMES].join(', ')}.`,
  );
}

/** Reads the setting `browser.keys`, and refuses an unknown command or key. */
export function parseUserKeys(setting: Config['browser.keys']): ReadonlyMap<CommandName, readonly string[]> {
  const userKeys = new Map<CommandName, readonly string[]>();
  for (const [name, keys] of Object.entries(setting)) {
    if (!isCommand(name)) {
      const hint = `The commands are: ${COMMAND_NAMES.join(', ')}.`;
      throw new Refusal('invalid', `browser.keys: there is no command "${name}".`, hint);
    }
    userKeys.set(name, [keys].flat().map(parseKey));
  }
  return userKeys;
}
