import type { Anchor } from '../../store/entries.ts';
import type { JsonObject } from './adapter.ts';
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
      /** For a call that edits a file: the text that it takes out, and puts in. */
      readonly edit?: { readonly before: string; readonly after: string };
      result?: { readonly text: string; readonly failed: boolean };
    };

const DETAIL_FIELDS = ['command', 'file_path', 'notebook_path', 'pattern', 'url', 'query', 'description', 'input'];
const LONGEST_RESULT = 20_000;

function editIn(input: JsonObject): { before: string; after: string } | undefined {
  const after = textOf(input.new_string ?? input.new_str ?? input.content)?.slice(0, LONGEST_RESULT);
  const before = textOf(input.old_string ?? input.old_str)?.slice(0, LONGEST_RESULT) ?? '';
  return input.file_path && after !== undefined ? { before, after } : undefined;
}

/** With the files that calls name given from the project's root. */
export const withProjectPaths = (turn: Utterance[] | null, root: string): Utterance[] | null =>
  turn?.map((said) => (said.type === 'call' ? { ...said, detail: said.detail.replaceAll(`${root}/`, '') } : said)) ??
  null;

export function lastReply(turn: readonly Utterance[] | null | undefined): string | undefined {
  const last = turn?.findLast(({ type }) => type === 'reply');
  return last && 'text' in last ? last.text : undefined;
}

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
    if (transcript.format.rewritesRecords && transcript.byId(line.id) !== line) continue;
    for (const block of transcript.blocks(line)) {
      if (block.type === 'call') {
        const detail = DETAIL_FIELDS.map((field) => textOf(block.input[field])).find(Boolean);
        const call = {
          type: 'call' as const,
          name: block.name,
          detail: detail ?? JSON.stringify(block.input),
          edit: editIn(block.input),
        };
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
