import type { Keymap } from '../../keys/keymap.ts';
import type { ViewKind } from '../../state.ts';
import { type Line, rule, spaces, text, wrapWords } from '../../text/line.ts';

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
  ['✓', 'success', 'the last test or build of a turn passed'],
  ['✗', 'error', 'it failed; or a command did; or a hook took no checkpoint'],
  ['3f', 'session1', 'the session, where there are several'],
];

function entryLines(label: string, style: string, meaning: string, width: number): Line[] {
  return wrapWords(meaning, width - KEYS_WIDTH - 3).map((row, index) => [
    spaces(2),
    text((index === 0 ? label : '').padEnd(KEYS_WIDTH), style),
    [row, ''],
  ]);
}

export function helpLines(keymap: Keymap, about: ViewKind, width: number): Line[] {
  const bound = keymap.bindings(about).filter(({ keys }) => keys.length > 0);
  const lines = bound.flatMap(({ keys, description }) => entryLines(keys.join(' '), 'key', description, width));
  if (about !== 'timeline') return lines;
  return [
    ...lines,
    [],
    rule([text('Marks', 'strong')], [], width),
    ...LEGEND.flatMap(([mark, style, meaning]) => entryLines(mark, style, meaning, width)),
  ];
}
