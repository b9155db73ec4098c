// What a user can do about a refusal. Each app words it: the command line gives a command where the browser has a key.

/** What more than one app can do, with its words on the command line. */
const COMMANDS = {
  back: 'back',
  branches: 'branch list',
  log: 'log',
  pin: 'pin REF NAME',
  redo: 'redo',
  review: 'review',
  save: 'save',
  undo: 'undo',
  unpin: 'unpin NAME',
} as const;

export type Action = keyof typeof COMMANDS;

/** Plain text, or text with actions in it. An action stands for a verb and its object, such as "press u". */
export type Hint = string | readonly (string | { readonly action: Action })[];

/** An app's own way to do something. Undefined if it has none. */
export type Wording = (action: Action) => string | undefined;

export function withActions(text: TemplateStringsArray, ...actions: readonly Action[]): Hint {
  return text.flatMap((words, index) => {
    const action = actions[index];
    return action ? [words, { action }] : [words];
  });
}

export function wordHint(hint: Hint, wording?: Wording): string {
  if (typeof hint === 'string') return hint;
  let text = '';
  for (const part of hint) {
    if (typeof part === 'string') {
      text += part;
      continue;
    }
    const words = wording?.(part.action) ?? `run \`rewind-tui ${COMMANDS[part.action]}\``;
    const startsSentence = text === '' || text.endsWith('. ');
    text += startsSentence ? words.charAt(0).toUpperCase() + words.slice(1) : words;
  }
  return text;
}
