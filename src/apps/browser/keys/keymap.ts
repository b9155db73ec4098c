// The views' tables of bindings, with the user's own keys applied.

import type { Config } from '../../../base/config/settings.ts';
import { describeFailure, type Failure } from '../../../base/errors.ts';
import type { Action } from '../../../base/hint.ts';
import { isBusy, type State, topView, type ViewKind, type ViewOf } from '../state.ts';
import { BRANCHES_BINDINGS } from '../views/branches/bindings.ts';
import { CONVERSATION_BINDINGS } from '../views/conversation/bindings.ts';
import { DIFF_BINDINGS } from '../views/diff/bindings.ts';
import { FILE_VERSION_BINDINGS } from '../views/file/bindings.ts';
import { HELP_BINDINGS } from '../views/help/bindings.ts';
import { OVERVIEW_BINDINGS } from '../views/overview/bindings.ts';
import { PLAN_BINDINGS } from '../views/plan/bindings.ts';
import { REVIEW_BINDINGS } from '../views/review/bindings.ts';
import { TIMELINE_BINDINGS } from '../views/timeline/bindings.ts';
import type { Binding, BindingTable, FooterHint } from './binding.ts';
import { type CommandName, parseUserKeys } from './commands.ts';

export const BINDING_TABLES: { readonly [Kind in ViewKind]: BindingTable<ViewOf<Kind>> } = {
  timeline: TIMELINE_BINDINGS,
  diff: DIFF_BINDINGS,
  review: REVIEW_BINDINGS,
  conversation: CONVERSATION_BINDINGS,
  plan: PLAN_BINDINGS,
  branches: BRANCHES_BINDINGS,
  file: FILE_VERSION_BINDINGS,
  overview: OVERVIEW_BINDINGS,
  help: HELP_BINDINGS,
};

export interface NamedBinding extends Binding {
  readonly name: CommandName;
}

export interface KeyHint extends FooterHint {
  /** As they are shown, such as `n N`. */
  readonly keys: string;
}

const COMMANDS_FOR: Readonly<Record<Exclude<Action, 'log'>, CommandName>> = {
  back: 'rewind',
  branches: 'branches',
  pin: 'pin',
  redo: 'redo',
  review: 'review',
  save: 'save',
  undo: 'undo',
  unpin: 'pin',
};

const firstKey = (binding: Binding | undefined): string => (binding?.keys[0] ?? '').replace('escape', 'esc');

export class Keymap {
  readonly #userKeys: ReadonlyMap<CommandName, readonly string[]>;
  readonly #bindings = new Map<ViewKind, readonly NamedBinding[]>();

  constructor(setting: Config['browser.keys'] = {}) {
    this.#userKeys = parseUserKeys(setting);
  }

  /** A key that the user has given to one command is taken away from any other command of the same view. */
  bindings(kind: ViewKind): readonly NamedBinding[] {
    const known = this.#bindings.get(kind);
    if (known) return known;
    const table = Object.entries(BINDING_TABLES[kind]) as [CommandName, Binding][];
    const taken = new Set(table.flatMap(([name]) => this.#userKeys.get(name) ?? []));
    const bindings = table.map(([name, binding]) => {
      const keys = this.#userKeys.get(name) ?? binding.keys.filter((key) => !taken.has(key));
      return { ...binding, name, keys };
    });
    this.#bindings.set(kind, bindings);
    return bindings;
  }

  forKey(key: string, kind: ViewKind): Binding | undefined {
    return this.bindings(kind).find(({ keys }) => keys.includes(key));
  }

  forCommand(name: CommandName, kind: ViewKind): Binding | undefined {
    return this.bindings(kind).find((binding) => binding.name === name);
  }

  /** The key to name in a sentence about a command. */
  label(name: CommandName, kind: ViewKind): string {
    return firstKey(this.forCommand(name, kind));
  }

  /** A failure, with the timeline's keys in place of the commands that its hint would give. No key stands for a flag. */
  describe(failure: Failure): string {
    const isAboutFlags = typeof failure.hint === 'string' && /\s--[a-z]/.test(failure.hint);
    return describeFailure(isAboutFlags ? { ...failure, hint: undefined } : failure, (action) => {
      if (action === 'log') return 'look through the timeline';
      const key = this.label(COMMANDS_FOR[action], 'timeline');
      return key ? `press ${key} in the timeline` : undefined;
    });
  }

  /** What the footer offers in a state, in the order of the hints' places. Keys with the same label share one hint. */
  hints(state: State): KeyHint[] {
    const view = topView(state);
    if (isBusy(view)) return [];
    const byLabel = new Map<string, KeyHint>();
    for (const binding of this.bindings(view.kind)) {
      const hint = binding.footer?.(state, view);
      if (!hint || binding.keys.length === 0) continue;
      const shared = byLabel.get(hint.label);
      byLabel.set(hint.label, { ...hint, keys: shared ? `${shared.keys} ${firstKey(binding)}` : firstKey(binding) });
    }
    return [...byLabel.values()].sort((a, b) => a.place - b.place);
  }
}
