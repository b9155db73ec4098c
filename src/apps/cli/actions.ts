// Commands whose first word is an action, such as `branch create`.

import { UsageError } from '../../base/errors.ts';
import type { CommandSpec, Invocation } from './command.ts';

interface Action<Options> {
  /** Its arguments, as the help shows them. One in [ ] may be left out. */
  readonly words: string;
  run(call: Invocation<Options>, ...words: string[]): void | Promise<void>;
}

/** The first action is the default. */
export function withActions<Options>(
  name: string,
  actions: Readonly<Record<string, Action<Options>>>,
  more = '',
): Pick<CommandSpec<Options>, 'usage' | 'details' | 'actions' | 'run'> {
  const forms = Object.entries(actions).map(([action, { words }]) => `${action} ${words}`.trim());
  return {
    usage: `${name} [action] [args...]`,
    details: `The actions: ${forms.join('; ')}. ${more}`.trim(),
    actions: Object.keys(actions),
    run(call) {
      const [chosen = Object.keys(actions)[0] ?? '', ...words] = call.args;
      const action = Object.hasOwn(actions, chosen) ? actions[chosen] : undefined;
      const expected = action?.words.split(' ').filter(Boolean) ?? [];
      const fits =
        words.length <= expected.length && words.length >= expected.filter((word) => !word.startsWith('[')).length;
      if (action && fits) return action.run(call, ...words);
      const message = action
        ? `Expected \`${name} ${`${chosen} ${action.words}`.trim()}\`.`
        : `\`${name}\` has no action "${chosen}". It has: ${forms.join('; ')}.`;
      throw new UsageError(message, `Run \`rewind-tui ${name} --help\` for examples.`);
    },
  };
}
