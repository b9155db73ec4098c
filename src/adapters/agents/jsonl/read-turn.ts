import type { Anchor } from '../../../store/entries.ts';
import { type JsonObject, textOf } from '../payload.ts';
import type { Call, Utterance } from '../turn.ts';
import { findPosition } from './anchors.ts';
import { linesFollowing } from './branches.ts';
import { type Block, blocksText, type ToolFields } from './format.ts';
import type { OutlineLine, Transcript } from './transcript.ts';

const LONGEST_TEXT = 20_000;

const isPrompt = ({ kind }: OutlineLine): boolean => kind === 'prompt' || kind === 'queued';

const textsIn = (input: JsonObject, fields: readonly string[]): string[] =>
  fields.flatMap((field) => textOf(input[field]) ?? []);

function editIn(input: JsonObject, fields: ToolFields): Call['edit'] {
  const [after] = textsIn(input, fields.added);
  if (after === undefined || !textsIn(input, fields.file).some(Boolean)) return undefined;
  const [before = ''] = textsIn(input, fields.removed);
  return { before: before.slice(0, LONGEST_TEXT), after: after.slice(0, LONGEST_TEXT) };
}

/** The end of a command's output says how it went. */
function withoutMiddle(output: string): string {
  if (output.length <= LONGEST_TEXT) return output;
  return `${output.slice(0, LONGEST_TEXT / 2)}\n…\n${output.slice(-LONGEST_TEXT / 2)}`;
}

function callFrom({ id, name, input }: Block & { type: 'call' }, fields: ToolFields): Call {
  const detail = textsIn(input, fields.detail).find(Boolean) ?? JSON.stringify(input);
  return { type: 'call', id, name, detail, edit: editIn(input, fields) };
}

function openingPrompt(transcript: Transcript, anchor: Anchor): OutlineLine | undefined {
  const position = findPosition(transcript, anchor);
  if (position?.prompt) return position.prompt;
  if (anchor.at === 'before-prompt' || !position?.last) return undefined;
  let line: OutlineLine | undefined = position.last;
  while (line && !isPrompt(line)) line = transcript.previous(line);
  return line;
}

/** The whole turn that an anchor lies in, or opens. Null when it is not in this transcript. */
export function readTurn(transcript: Transcript, anchor: Anchor): Utterance[] | null {
  const first = openingPrompt(transcript, anchor);
  if (!first) return null;
  const turn: Utterance[] = [{ type: 'prompt', text: blocksText(transcript.blocks(first)) }];
  const calls = new Map<string, Call>();
  for (const line of linesFollowing(transcript, first, isPrompt)) {
    if (line.kind === 'summary') turn.push({ type: 'compaction' });
    if (line.kind !== 'reply' && line.kind !== 'results') continue;
    if (transcript.format.rewritesRecords && transcript.byId(line.id) !== line) continue;
    for (const block of transcript.blocks(line)) {
      if (block.type === 'call') {
        const call = callFrom(block, transcript.format.toolFields);
        calls.set(block.id, call);
        turn.push(call);
      } else if (block.type === 'result') {
        const call = calls.get(block.id);
        if (call) call.result = { text: withoutMiddle(block.text), failed: block.failed };
      } else if (line.kind === 'reply' && block.text.trim()) {
        turn.push({ type: 'reply', text: block.text });
      }
    }
  }
  return turn;
}
