import type { Context, Keymap } from '../bindings.ts';
import { type Line, rule, spaces, text, wrapWords } from '../text/line.ts';

const KEYS_WIDTH = 15;

const LEGEND: readonly (readonly [mark: string, style: string, meaning: string])[] = [
  ['◆', 'turn', 'a turn: a prompt and all that followed'],
  ['▸ ▾', 'muted', 'its steps are folded, or shown'],
  ['↳', 'session2', "a subagent's step"],
  ['◇', 'user', 'your own edits'],
  ['○', '', 'the end of rewound work; rewind to it to return'],
  ['●', 'accent', 'a saved checkpoint'],
  ['←', 'accent', 'a restore, an undo or a redo'],
  ['→', 'accent', "git's HEAD moved"],
  ['⚑', 'pin', 'a pin on the state after the row'],
  ['?', 'warning', 'changes of uncertain origin'],
  ['✗', 'error', 'a hook took no checkpoint'],
];

function entry(label: string, style: string, meaning: string, width: number): Line[] {
  return wrapWords(meaning, width - KEYS_WIDTH - 3).map((row, index) => [
    spaces(2),
    text((index === 0 ? label : '').padEnd(KEYS_WIDTH), style),
    [row, ''],
  ]);
}

export function helpLines(keymap: Keymap, about: Context, width: number): Line[] {
  const bound = keymap.list(about).filter(({ keys }) => keys.length > 0);
  // What a view is for comes before the keys that move about in it.
  const firstOwn = bound.findIndex(
    ({ name }) => name === (about === 'timeline' || about === 'branches' ? 'confirm' : 'toggle'),
  );
  const ordered = [...bound.slice(firstOwn), ...bound.slice(0, firstOwn)];
  const keys = ordered.flatMap(({ keys: own, does }) => entry(own.join(' '), 'key', does, width));
  if (about !== 'timeline') return keys;
  return [
    ...keys,
    [],
    rule([text('Marks', 'strong')], [], width),
    ...LEGEND.flatMap(([mark, style, meaning]) => entry(mark, style, meaning, width)),
  ];
}
