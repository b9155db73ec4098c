import { shorten } from '../../../base/text.ts';
import { lengthKept, type Utterance } from '../../../operations/index.ts';
import { type Line, paragraph, rule, spaces, text, wrapWords } from '../text/line.ts';
import { callLines } from './calls.ts';
import { type FixedRow, fixedSection, type Section } from './document.ts';
import { markdownLines } from './markdown.ts';
import type { ConversationSpec } from './spec.ts';

const LABEL = 9;
/** Prose is hard to read in longer rows. */
const WIDEST = 110;
const WIDTH_FOR_INDENTED_CALLS = 76;
const LONGEST_TEXT = 200_000;

const proseWidth = (width: number): number => Math.min(width, WIDEST) - LABEL - 1;

export const promptLines = (prompt: string, width: number): Line[] =>
  wrapWords(shorten(prompt.trim(), LONGEST_TEXT), proseWidth(width)).map((row) => [[row, '']]);

export const replyLines = (reply: string, width: number): Line[] =>
  markdownLines(shorten(reply, LONGEST_TEXT), proseWidth(width));

/** Puts the speaker's name before the first line. */
export function spokenBy(speaker: string, lines: readonly Line[], isOnlyEnd = false): Line[] {
  const label = text(
    ` ${speaker}${isOnlyEnd ? '…' : ' '}`.padEnd(LABEL),
    speaker === 'you' ? 'strong user' : 'strong agent',
  );
  return lines.map((line, index) => [index === 0 ? label : spaces(LABEL), ...line]);
}

function speechRows(said: Exclude<Utterance, { type: 'call' }>, agent: string, width: number): FixedRow[] {
  if (said.type === 'compaction') return [{ line: rule([text('compacted here', 'muted')], [], width) }];
  const isPrompt = said.type === 'prompt';
  const lines = spokenBy(isPrompt ? 'you' : agent, (isPrompt ? promptLines : replyLines)(said.text, width));
  return lines.map((line, index) => ({ line, landmarks: index === 0 ? ['hunk'] : [] }));
}

function callRows(said: Utterance & { type: 'call' }, call: number, isOpen: boolean, width: number): FixedRow[] {
  const indent = width < WIDTH_FOR_INDENTED_CALLS ? 1 : LABEL;
  const [title = [], ...body] = callLines(said, isOpen, width - indent - 1).map((line) => [spaces(indent), ...line]);
  const place = { call };
  const searched = isOpen
    ? undefined
    : () => [said.name, said.detail, said.edit?.before, said.edit?.after, said.result?.text].join('\n');
  return [
    { line: title, place, searched, landmarks: said.result?.failed ? ['hunk', 'failure'] : ['hunk'] },
    ...body.map((line) => ({ line, place })),
  ];
}

function dimmed(row: FixedRow): FixedRow {
  const line = typeof row.line === 'function' ? row.line() : row.line;
  return { ...row, line: line.map(([content]) => [content, 'muted']) };
}

/** `turn` is null when the transcript no longer has it. */
export function conversationSection(
  { turn: source, showsResults, toggled }: ConversationSpec,
  turn: readonly Utterance[] | null,
  width: number,
): Section {
  const recorded: Utterance[] = [
    ...(source.prompt ? [{ type: 'prompt' as const, text: source.prompt }] : []),
    ...(source.reply ? [{ type: 'reply' as const, text: source.reply }] : []),
  ];
  const warning = turn
    ? []
    : paragraph('The transcript does not have this turn. This is what was recorded of it.', width, 'warning');
  const parts: FixedRow[][] = [warning.map((line) => ({ line }))];
  const kept = lengthKept(turn ?? recorded, turn ? source.cut : undefined);
  let calls = 0;
  let followsClosedCall = false;
  for (const [index, said] of (turn ?? recorded).entries()) {
    const isOpen = showsResults !== toggled.includes(calls);
    if ((index > 0 || !turn) && !(said.type === 'call' && followsClosedCall)) parts.push([{ line: [] }]);
    const rows =
      said.type === 'call' ? callRows(said, calls++, isOpen, width) : speechRows(said, source.anchor.agent, width);
    if (index === kept) parts.push([{ line: rule([text('rewound from here', 'muted')], [], width) }]);
    parts.push(index < kept ? rows : rows.map(dimmed));
    followsClosedCall = said.type === 'call' && !isOpen;
  }
  return fixedSection(parts.flat());
}
