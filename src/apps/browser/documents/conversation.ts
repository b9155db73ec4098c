import type { Utterance } from '../../../adapters/agents/turn.ts';
import { count, headline, printable, shorten, splitLines } from '../../../base/text.ts';
import { fitPath } from '../text/cells.ts';
import { clip, fit, type Line, paragraph, rule, type Segment, spaces, text, wrapWords } from '../text/line.ts';
import { type Document, documentOfLines, type TurnSource } from './document.ts';

const LABEL = 9;
/** Prose is hard to read in longer rows. */
const WIDEST = 110;
const LONGEST_TEXT = 200_000;

function speech(label: string, style: string, prose: string, width: number): Line[] {
  const rows = wrapWords(shorten(prose.trim(), LONGEST_TEXT), Math.min(width, WIDEST) - LABEL - 1);
  return rows.map((row, index) => [text(` ${index === 0 ? label : ''}`.padEnd(LABEL), `strong ${style}`), [row, '']]);
}

/** The start of the prompt and of the reply, for above a preview. */
export function snippet({ anchor, prompt, reply }: TurnSource, width: number): Line[] {
  const start = (label: string, style: string, prose: string | undefined, most: number): Line[] => {
    const lines = prose ? speech(label, style, headline(prose, width * (most + 1)), width) : [];
    return lines
      .slice(0, most)
      .map((line, index) =>
        index === most - 1 && lines.length > most ? [...clip(line, width - 3), text(' …', 'muted')] : line,
      );
  };
  return [...start('you', 'user', prompt, 3), ...start(anchor.agent, 'agent', reply, 3)];
}

/** For a turn with no snapshots: its edits, as its transcript records them. */
export function recordedEdits(turn: readonly Utterance[] | null, width: number): Line[] {
  const side = (content: string, sign: string, style: string): Line[] =>
    splitLines(content).map((row) =>
      fit(
        [
          text(` ${sign} `, `${style} ${sign === '+' ? 'plus' : 'minus'}`),
          text(row.trimEnd().replaceAll('\t', '    '), style),
        ],
        width,
        style,
      ),
    );
  const edits = (turn ?? []).flatMap((said) =>
    said.type === 'call' && said.edit && !said.result?.failed
      ? [
          rule([[fitPath(printable(said.detail), width - 8), 'strong']], [], width),
          ...side(said.edit.before, '−', 'removed'),
          ...side(said.edit.after, '+', 'added'),
        ]
      : [],
  );
  return [
    ...paragraph(
      'From before any recording: it can be read and resumed, but has no code to restore.',
      width,
      'warning',
    ),
    ...edits,
  ];
}

type Call = Utterance & { type: 'call' };

function outcomeOf(result: Call['result'], output: string): Segment {
  if (!result) return text('  no result', 'muted');
  if (result.failed) return text('  ✗ failed', 'error');
  return text(`  ${count(output ? output.split('\n').length : 0, 'line')}`, 'muted');
}

function callLines({ name, detail, result }: Call, unfolded: boolean, width: number): Line[] {
  const output = result?.text.trimEnd() ?? '';
  const mark = text(`${unfolded ? '▾' : '▸'} `, 'muted');
  const outcome = outcomeOf(result, output);
  const title = clip([spaces(LABEL), mark, text(`${name} `, 'accent'), text(headline(detail, width))], width - 12);
  if (!unfolded) return [[...title, outcome]];
  const wholeDetail =
    detail.includes('\n') || detail.length > width - LABEL - name.length - 16
      ? paragraph(shorten(detail, 4000), width, '', LABEL + 2)
      : [];
  const rows = output ? wrapWords(output, width - LABEL - 5) : [];
  return [
    [...title, outcome],
    ...wholeDetail,
    ...rows.map((row): Line => [spaces(LABEL + 2), text('│ ', 'rule'), [row, 'muted']]),
  ];
}

function utteranceLines(utterance: Utterance, agent: string, unfolded: boolean, width: number): Line[] {
  if (utterance.type === 'call') return callLines(utterance, unfolded, width);
  if (utterance.type === 'compaction') return [rule([text('compacted here', 'muted')], [], width)];
  if (utterance.type === 'prompt') return speech('you', 'user', utterance.text, width);
  return speech(agent, 'agent', utterance.text, width);
}

/** `turn` is null when the transcript no longer has it. */
export function conversationDocument(
  source: TurnSource,
  turn: readonly Utterance[] | null,
  unfolded: boolean,
  width: number,
): Document {
  const recorded: Utterance[] = [
    ...(source.prompt ? [{ type: 'prompt' as const, text: source.prompt }] : []),
    ...(source.reply ? [{ type: 'reply' as const, text: source.reply }] : []),
  ];
  const lines: Line[] = turn
    ? []
    : [...paragraph('The transcript does not have this turn. This is what was recorded of it.', width, 'warning'), []];
  const landmarks = new Set<number>();
  for (const [index, utterance] of (turn ?? recorded).entries()) {
    const followsCall = utterance.type === 'call' && turn?.[index - 1]?.type === 'call';
    if (index > 0 && (unfolded || !followsCall)) lines.push([]);
    landmarks.add(lines.length);
    for (const line of utteranceLines(utterance, source.anchor.agent, unfolded, width)) lines.push(line);
  }
  return documentOfLines(lines, landmarks);
}
