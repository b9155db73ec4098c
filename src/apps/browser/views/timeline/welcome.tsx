// What the browser shows before there is a timeline.
import { Box } from 'ink';
import type { ReactElement } from 'react';
import type { Followed } from '../../../../operations/index.ts';
import { useBrowser, useSelector } from '../../components/context.ts';
import { Lines } from '../../components/lines.tsx';
import { type Line, paragraph, spaces, text } from '../../text/line.ts';

const WIDEST_PROSE = 72;

interface Guidance {
  readonly title: string;
  readonly body: string;
  readonly command?: string;
}

const GUIDANCE: Readonly<Record<Followed['recording'], Guidance>> = {
  'no-hooks': {
    title: 'The hooks are not installed',
    body: 'They record the code and the conversation at every step. To add them to your agent, run:',
    command: 'rewind-tui init',
  },
  'no-project': {
    title: 'This folder is not recorded yet',
    body: 'Hooks only start by themselves in a git work tree. To record here, run:',
    command: 'rewind-tui init',
  },
  off: {
    title: 'Recording is off for this project',
    body: 'To turn it on, run:',
    command: 'rewind-tui config set enabled true',
  },
  on: {
    title: 'No checkpoints yet',
    body: 'Give your agent a prompt in this project. It will appear here, with all that it changes.',
  },
};

function progressBar({ done, total }: NonNullable<Followed['scan']>, width: number): Line {
  const cells = Math.max(0, Math.min(30, width - 20));
  const filled = total > 0 ? Math.round((done / total) * cells) : 0;
  return [
    spaces(3),
    text('●'.repeat(filled), 'success'),
    text('·'.repeat(Math.max(0, cells - filled)), 'muted'),
    text(total > 0 ? ` ${done} of ${total}` : '', 'muted'),
  ];
}

interface ProseProps {
  readonly width: number;
  readonly style?: string;
  readonly children: string;
}

function Prose({ width, style, children }: ProseProps): ReactElement {
  return <Lines width={width} lines={paragraph(children, Math.min(width, WIDEST_PROSE), style, 3)} />;
}

export function Welcome({ width }: { readonly width: number }): ReactElement {
  const saveKey = useBrowser().outside.keymap.label('save', 'timeline');
  const scan = useSelector((state) => state.timeline.scan);
  const { title, body, command } = useSelector((state) => GUIDANCE[state.timeline.recording]);
  if (scan) {
    return (
      <Box flexDirection="column" flexShrink={0} marginTop={1} gap={1}>
        <Prose width={width} style="strong">
          Taking the first snapshot
        </Prose>
        <Lines width={width} lines={[progressBar(scan, width)]} />
        <Prose width={width} style="muted">
          The agent waits a few seconds at most. Its steps are recorded once this is done.
        </Prose>
      </Box>
    );
  }
  return (
    <Box flexDirection="column" flexShrink={0} marginTop={1} gap={1}>
      <Prose width={width} style="strong">
        {title}
      </Prose>
      <Prose width={width}>{body}</Prose>
      {command && <Lines width={width} lines={[[spaces(5), text(command, 'accent')]]} />}
      <Prose width={width} style="muted">{`Or press ${saveKey} to save a checkpoint now.`}</Prose>
    </Box>
  );
}
