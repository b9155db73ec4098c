// What the browser shows before there is a timeline.
import type { Keymap } from '../bindings.ts';
import type { Timeline } from '../follower.ts';
import { type Line, paragraph, spaces, text } from '../text/line.ts';

function progressBar({ done, total }: NonNullable<Timeline['scan']>, width: number): Line {
  const cells = Math.min(30, width - 20);
  const filled = total > 0 ? Math.round((done / total) * cells) : 0;
  return [
    spaces(3),
    text('●'.repeat(filled), 'success'),
    text('·'.repeat(Math.max(0, cells - filled)), 'muted'),
    text(total > 0 ? ` ${done} of ${total}` : '', 'muted'),
  ];
}

const TEXTS: Readonly<Record<Timeline['recording'], readonly [title: string, body: string, command?: string]>> = {
  'no-hooks': [
    'The hooks are not installed',
    'They record the code and the conversation at every step. To add them to your agent, run:',
    'rewind-tui init',
  ],
  'no-project': [
    'This folder is not recorded yet',
    'Hooks only start by themselves in a git work tree. To record here, run:',
    'rewind-tui init',
  ],
  off: ['Recording is off for this project', 'To turn it on, run:', 'rewind-tui config set enabled true'],
  on: [
    'No checkpoints yet',
    'Give your agent a prompt in this project. It will appear here, with all that it changes.',
  ],
};

export function welcomeLines({ recording, scan }: Timeline, keymap: Keymap, width: number): Line[] {
  const prose = (content: string, style = '') => paragraph(content, Math.min(width, 72), style, 3);
  if (scan) {
    return [
      [],
      ...prose('Taking the first snapshot', 'strong'),
      [],
      progressBar(scan, width),
      [],
      ...prose('The agent waits a few seconds at most. Its steps are recorded once this is done.', 'muted'),
    ];
  }
  const [title, body, command] = TEXTS[recording];
  const save = prose(`Or press ${keymap.label('save', 'timeline')} to save a checkpoint now.`, 'muted');
  return [
    [],
    ...prose(title, 'strong'),
    [],
    ...prose(body),
    ...(command ? [[], [spaces(5), text(command, 'accent')]] : []),
    [],
    ...save,
  ];
}
