import type { Anchor } from '../store/entries.ts';
import { findPlace } from './anchors.ts';
import { textOf } from './payload.ts';
import { blocksText, type OutlineLine, type Transcript } from './transcript.ts';

/** One thing said or done in a turn. */
export type Utterance =
  | { readonly type: 'prompt' | 'reply'; readonly text: string }
  | { readonly type: 'compaction' }
  | {
      readonly type: 'call';
      readonly name: string;
      readonly detail: string;
      result?: { readonly text: string; readonly failed: boolean };
    };

const DETAIL_FIELDS = ['command', 'file_path', 'notebook_path', 'pattern', 'url', 'query', 'description', 'input'];
const LONGEST_RESULT = 20_000;

/** The whole turn that an anchor lies in, or opens. Null when it is not in this transcript. */
export function readTurn(transcript: Transcript, anchor: Anchor): Utterance[] | null {
  const place = findPlace(transcript, anchor);
  const isPrompt = ({ kind }: OutlineLine) => kind === 'prompt' || kind === 'queued';
  const inside = anchor.at !== 'before-prompt' && place?.last;
  const first = place?.prompt ?? (inside ? transcript.lastMessage(inside.index, isPrompt) : undefined);
  if (!first) return null;
  const end = transcript.firstAfter(first.index, isPrompt)?.index;
  const turn: Utterance[] = [{ type: 'prompt', text: blocksText(transcript.blocks(first)) }];
  const calls = new Map<string, Utterance & { type: 'call' }>();
  for (const line of transcript.lines.slice(first.index + 1, end)) {
    if (line.kind === 'summary') turn.push({ type: 'compaction' });
    if (line.kind !== 'reply' && line.kind !== 'results') continue;
    for (const block of transcript.blocks(line)) {
      if (block.type === 'call') {
        const detail = DETAIL_FIELDS.map((field) => textOf(block.input[field])).find(Boolean);
        const call = { type: 'call' as const, name: block.name, detail: detail ?? JSON.stringify(block.input) };
        calls.set(block.id, call);
        turn.push(call);
      } else if (block.type === 'result') {
        const call = calls.get(block.id);
        if (call) call.result = { text: block.text.slice(0, LONGEST_RESULT), failed: block.failed };
      } else if (line.kind === 'reply' && block.text.trim()) turn.push({ type: 'reply', text: block.text });
    }
  }
  return turn;
}
