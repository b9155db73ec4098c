import type { CommandName } from '../../keys/commands.ts';
import type { Keymap } from '../../keys/keymap.ts';
import type { ViewKind } from '../../state.ts';
import { type Line, spaces, text, wrapWords } from '../../text/line.ts';

const KEYS_WIDTH = 15;

type Mark = readonly [mark: string, style: string, meaning: string];

const REPORT_MARKS: readonly Mark[] = [
  ['✓', 'success', 'the last test or build passed'],
  ['✗', 'error', 'it failed; or a command did'],
  ['!', 'warning', 'a flag: something that the agent may not have told you'],
];

const LEGENDS: Readonly<Partial<Record<ViewKind, readonly Mark[]>>> = {
  timeline: [
    ['◆', 'turn', 'a turn: a prompt and all that followed'],
    ['▸ ▾', 'muted', 'its steps are folded, or shown'],
    ...REPORT_MARKS,
    ['●', 'accent', 'a commit of a turn, or a saved checkpoint'],
    ['↳', 'session2', "a subagent's step"],
    ['◇', 'user', 'your own edits'],
    ['?', 'warning', 'changes of uncertain origin'],
    ['○', '', 'the end of rewound work; rewind to it to return'],
    ['← →', 'accent', "a restore, an undo or a redo; git's HEAD moved"],
    ['⚑', 'pin', 'a pin on the state after the row'],
    ['3f', 'session1', 'the conversation, where there are several'],
  ],
  overview: [
    ['▲', 'warning', 'the agent is waiting for you'],
    ['●', 'success', 'it is running: at work, or idle'],
    ['→', 'muted', 'it has gone on in another folder'],
    ['○', 'muted', 'it has ended, or its worktree has been removed'],
    ...REPORT_MARKS,
  ],
  file: [['+', 'plus', 'a line that this version brought']],
};

/** A key that is in none of these is for looking at things. */
const JOBS: readonly (readonly [title: string, commands: readonly CommandName[]])[] = [
  ['Go back', ['rewind', 'revert', 'undo', 'redo', 'putBack']],
  ['Review', ['review', 'keep', 'keepFile', 'reject', 'rejectFile', 'comment', 'base', 'stage']],
  ['Find', ['search', 'next', 'previous', 'filter', 'nextFailure', 'why', 'history', 'bisect']],
  ['Keep and branch', ['save', 'pin', 'branches', 'newBranch', 'pick', 'merge', 'deleteBranch']],
  ['Take elsewhere', ['goToAgent', 'copy', 'edit', 'pager']],
  [
    'Move',
    [
      'down',
      'up',
      'halfDown',
      'halfUp',
      'pageDown',
      'pageUp',
      'top',
      'bottom',
      'nextTurn',
      'previousTurn',
      'left',
      'right',
      'previewDown',
      'previewUp',
      'nextFile',
      'previousFile',
      'focus',
    ],
  ],
  ['Leave', ['back', 'quit', 'suspend', 'redraw', 'help']],
];
const LOOKING = 'Look and choose';

function entryLines(label: string, style: string, meaning: string, width: number): Line[] {
  return wrapWords(meaning, width - KEYS_WIDTH - 3).map((row, index) => [
    spaces(2),
    text((index === 0 ? label : '').padEnd(KEYS_WIDTH), style),
    [row, ''],
  ]);
}

export function helpLines(keymap: Keymap, about: ViewKind, width: number): Line[] {
  const bound = keymap.bindings(about).filter(({ keys }) => keys.length > 0);
  const jobOf = (name: CommandName) => JOBS.find(([, commands]) => commands.includes(name))?.[0] ?? LOOKING;
  const group = (title: string, lines: readonly Line[]): Line[] =>
    lines.length > 0 ? [[text(` ${title}`, 'accent strong')], ...lines] : [];
  const legend = (LEGENDS[about] ?? []).flatMap(([mark, style, meaning]) => entryLines(mark, style, meaning, width));
  const keysFor = (job: string) =>
    bound
      .filter(({ name }) => jobOf(name) === job)
      .flatMap(({ keys, description }) => entryLines(keys.join(' '), 'key', description, width));
  return [
    ...group('Marks', legend),
    ...[LOOKING, ...JOBS.map(([title]) => title)].flatMap((job) => group(job, keysFor(job))),
  ];
}
