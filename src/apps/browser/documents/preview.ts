// What stands above the diff in a preview: the words of a turn, or a step's command and its output.

import { count, headline, printable, shorten } from '../../../base/text.ts';
import { callOf, lastReply, type Utterance } from '../../../operations/index.ts';
import { fitPath } from '../text/cells.ts';
import { clip, type Line, paragraph, plainText, rule, spaces, text } from '../text/line.ts';
import { editLines } from './calls.ts';
import { outputLines } from './command-output.ts';
import { promptLines, replyLines, spokenBy } from './conversation.ts';
import type { PreviewSpec, TurnSource } from './spec.ts';

type Said = readonly Utterance[] | null;

const MORE = text('… ', 'muted');
/** With fewer rows, a prompt is left to its row in the list. */
const ROWS_FOR_PROMPT = 16;

function startOfPrompt(prompt: string | undefined, most: number, width: number): Line[] {
  const lines = prompt ? promptLines(headline(prompt, width * (most + 1)), width - 2) : [];
  const shown = lines.slice(0, most);
  return spokenBy('you', lines.length > most ? shown.with(-1, [...(shown.at(-1) ?? []), spaces(1), MORE]) : shown);
}

/** The end of a reply is shown rather than its start, because that is where an agent asks its questions. */
function endOfReply(agent: string, reply: string | undefined, most: number, width: number): Line[] {
  const lines = reply ? replyLines(reply, width).filter((line) => plainText(line).trim() !== '') : [];
  return spokenBy(agent, lines.slice(-most), lines.length > most);
}

/** `room` is how many rows the words may take. */
export function turnOpening(
  { anchor, prompt, reply, cut }: TurnSource,
  said: () => Said,
  room: number,
  { height, width }: { height: number; width: number },
): Line[] {
  if (cut) {
    const asked = startOfPrompt(prompt, 2, width);
    return [...asked, ...paragraph('The rest of this turn, with its reply, has been rewound.', width, 'muted')];
  }
  // The journal has only the start of a long reply, and some agents' hooks carry none.
  const whole = reply === undefined || reply.endsWith('…') ? (lastReply(said()) ?? reply) : reply;
  const asked =
    height >= ROWS_FOR_PROMPT || !whole ? startOfPrompt(prompt, height >= 2 * ROWS_FOR_PROMPT ? 3 : 2, width) : [];
  return [...asked, ...endOfReply(anchor.agent, whole, Math.max(2, room - asked.length), width)];
}

export function stepOpening({ turn, step }: PreviewSpec, said: Said, room: number, width: number): Line[] {
  const words = turn && step?.isLatest ? endOfReply(turn.anchor.agent, lastReply(said), 2, width) : [];
  if (!step?.run) return words;
  const command = paragraph(`$ ${shorten(step.run.command, 1000)}`, width, 'strong').slice(0, Math.max(1, room >> 1));
  const result = callOf(said, step.run)?.result?.text.trim();
  const output = result ? outputLines(result, width - 2).map((line) => [spaces(1), ...line]) : [];
  const most = Math.max(2, room - words.length - command.length);
  if (output.length <= most) return [...words, ...command, ...output];
  const cut = clip(
    [text(` … ${count(output.length - most + 1, 'earlier line')}, in the conversation`, 'muted')],
    width,
  );
  return [...words, ...command, cut, ...output.slice(1 - most)];
}

/** For a turn with no snapshots: its edits, as its transcript records them. */
export function recordedEdits(turn: Said, width: number): Line[] {
  const edits = (turn ?? []).flatMap((said) => {
    if (said.type !== 'call' || !said.edit || said.result?.failed) return [];
    const heading = rule([[fitPath(printable(said.detail), width - 8), 'strong']], [], width);
    return [heading, ...editLines(said.detail, said.edit, width - 1).map((line) => [spaces(1), ...line])];
  });
  const warning = 'From before any recording: it can be read and resumed, but has no code to restore.';
  return [...paragraph(warning, width, 'warning'), ...edits];
}
