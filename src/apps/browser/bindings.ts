// Every key, in one table. It drives the handlers, the footer, the help and the manual.
import type { Config } from '../../base/config/settings.ts';
import { Refusal } from '../../base/errors.ts';
import { KEY_NAMES } from './terminal/keys.ts';

export type Context = 'timeline' | 'diff' | 'conversation' | 'plan' | 'branches' | 'help';

interface Binding {
  readonly keys: readonly string[];
  /** What it does in each context where it works. */
  readonly does: Readonly<Partial<Record<Context, string>>>;
}

const moves = (description: string) => ({
  timeline: description,
  diff: description,
  conversation: description,
  plan: description,
  branches: description,
  help: description,
});

const BINDINGS = {
  down: { keys: ['j', 'down'], does: moves('move down') },
  up: { keys: ['k', 'up'], does: moves('move up') },
  halfDown: { keys: ['ctrl-d'], does: moves('half a page down') },
  halfUp: { keys: ['ctrl-u'], does: moves('half a page up') },
  pageDown: { keys: ['pagedown'], does: moves('a page down') },
  pageUp: { keys: ['pageup'], does: moves('a page up') },
  top: { keys: ['g', 'home'], does: { ...moves('go to the start'), timeline: 'go to the newest turn, and follow' } },
  bottom: { keys: ['G', 'end'], does: { ...moves('go to the end'), timeline: 'go to the oldest row' } },
  toggle: {
    keys: ['space'],
    does: {
      timeline: 'fold or unfold a turn',
      diff: 'a page down',
      conversation: 'show or hide tool results',
      plan: 'leave a file alone, or include it',
    },
  },
  left: { keys: ['h', 'left'], does: { timeline: 'fold', diff: 'scroll left' } },
  right: { keys: ['l', 'right'], does: { timeline: 'unfold', diff: 'scroll right' } },
  previewDown: { keys: ['J'], does: { timeline: 'scroll the preview down' } },
  previewUp: { keys: ['K'], does: { timeline: 'scroll the preview up' } },
  nextFile: { keys: [']'], does: { timeline: 'next file in the preview', diff: 'next file' } },
  previousFile: { keys: ['['], does: { timeline: 'previous file in the preview', diff: 'previous file' } },
  focus: {
    keys: ['tab', 'shift-tab'],
    does: { timeline: 'switch between list and preview', plan: 'switch between choices and files' },
  },
  confirm: {
    keys: ['enter'],
    does: { timeline: 'open the full diff', plan: 'go ahead', branches: 'switch to this branch' },
  },
  diff: { keys: ['d'], does: { plan: 'see what it would change', conversation: 'open the full diff' } },
  conversation: { keys: ['c'], does: { timeline: 'open the conversation', diff: 'open the conversation' } },
  mark: {
    keys: ['m'],
    does: {
      timeline: 'mark a row, then compare another with it',
      branches: 'mark a branch, then compare another with it',
    },
  },
  compareNow: {
    keys: ['='],
    does: { timeline: 'compare with the files as they are now', branches: 'compare with the files as they are now' },
  },
  rewind: {
    keys: ['r'],
    does: {
      timeline: 'rewind to before this row',
      diff: 'restore this file only',
      conversation: 'rewind to before this row',
    },
  },
  revert: { keys: ['R'], does: { timeline: 'revert this row, and keep later work' } },
  undo: { keys: ['u'], does: { timeline: 'undo the last rewind, revert, merge or switch' } },
  redo: { keys: ['U'], does: { timeline: 'redo it' } },
  search: { keys: ['/'], does: { timeline: 'search' } },
  next: { keys: ['n'], does: { timeline: 'next match', diff: 'next hunk', conversation: 'next message' } },
  previous: {
    keys: ['N'],
    does: { timeline: 'previous match', diff: 'previous hunk', conversation: 'previous message' },
  },
  filter: { keys: ['f'], does: { timeline: 'filter by session, file or pin', diff: 'pick a file' } },
  moreContext: { keys: ['+'], does: { diff: 'more context' } },
  lessContext: { keys: ['-'], does: { diff: 'less context' } },
  wrap: { keys: ['w'], does: { diff: 'wrap long lines' } },
  sideBySide: { keys: ['v'], does: { diff: 'side by side, or unified' } },
  pager: { keys: ['o'], does: { timeline: 'open the diff in your pager', diff: 'open in your pager' } },
  branches: { keys: ['b'], does: { timeline: 'show the branches' } },
  newBranch: {
    keys: ['B'],
    does: { timeline: 'start a branch from before this row', branches: 'start a branch from now' },
  },
  pick: { keys: ['P'], does: { timeline: 'apply this row of another branch here' } },
  merge: { keys: ['M'], does: { branches: 'merge this branch into the current one' } },
  deleteBranch: { keys: ['x'], does: { branches: 'delete this branch' } },
  save: { keys: ['s'], does: { timeline: 'save a checkpoint now' } },
  pin: { keys: ['p'], does: { timeline: 'pin the state after this row, or unpin it' } },
  copy: { keys: ['y'], does: { timeline: "copy the row's checkpoint id" } },
  help: { keys: ['?'], does: moves('help') },
  back: { keys: ['escape'], does: { ...moves('back'), timeline: 'clear the mark, search or filter' } },
  quit: { keys: ['q'], does: { ...moves('back'), timeline: 'quit' } },
  suspend: { keys: ['ctrl-z'], does: moves('suspend') },
  redraw: { keys: ['ctrl-l'], does: moves('redraw') },
} as const satisfies Record<string, Binding>;

export type CommandName = keyof typeof BINDINGS;

/** The commands that work in a context. A table of handlers must have exactly these. */
export type CommandIn<C extends Context> = {
  [Name in CommandName]: (typeof BINDINGS)[Name]['does'] extends Record<C, string> ? Name : never;
}[CommandName];

const COMMAND_NAMES = Object.keys(BINDINGS) as CommandName[];
const isCommand = (name: string): name is CommandName => Object.hasOwn(BINDINGS, name);
const describe = (name: CommandName, context: Context): string | undefined => (BINDINGS[name] as Binding).does[context];

/** Ctrl-c always quits, and the terminal sends Ctrl-h, -i, -j and -m as other keys. */
const isKey = (key: string): boolean => [...key].length === 1 || KEY_NAMES.has(key) || /^ctrl-[abd-gkln-z]$/.test(key);

export class Keymap {
  readonly #own = new Map<CommandName, readonly string[]>();

  constructor(rebound: Config['browser.keys'] = {}) {
    for (const [name, value] of Object.entries(rebound)) {
      if (!isCommand(name))
        throw new Refusal(
          `browser.keys: there is no command "${name}".`,
          `The commands are: ${COMMAND_NAMES.join(', ')}.`,
        );
      const keys = [value].flat().map((key) => (key === ' ' ? 'space' : key.length > 1 ? key.toLowerCase() : key));
      const wrong = keys.find((key) => !isKey(key));
      if (wrong !== undefined)
        throw new Refusal(
          `browser.keys: "${wrong}" is not a key.`,
          `Use a character, ctrl-a and the like, or one of: ${[...KEY_NAMES].join(', ')}.`,
        );
      this.#own.set(name, keys);
    }
  }

  /** A key that the user has given to one command is taken from any other in the same context. */
  keysFor(name: CommandName, context: Context): readonly string[] {
    const isTaken = (key: string) =>
      [...this.#own].some(([other, keys]) => describe(other, context) && keys.includes(key));
    return this.#own.get(name) ?? BINDINGS[name].keys.filter((key) => !isTaken(key));
  }

  commandFor(key: string, context: Context): CommandName | undefined {
    return COMMAND_NAMES.find((name) => describe(name, context) && this.keysFor(name, context).includes(key));
  }

  /** The key to show for a command. */
  label(name: CommandName, context: Context): string {
    return (this.keysFor(name, context)[0] ?? '').replace('escape', 'esc');
  }

  list(context: Context): { name: CommandName; keys: readonly string[]; does: string }[] {
    return COMMAND_NAMES.flatMap((name) => {
      const does = describe(name, context);
      return does ? [{ name, does, keys: this.keysFor(name, context) }] : [];
    });
  }
}
