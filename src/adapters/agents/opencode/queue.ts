// Version 1 adds a queued prompt to the session at once. So in both versions, it is the reply after it that shows that
// the model has been given it.

import { sessionRefOf } from '../../../store/entries.ts';
import type { PlaceInTurn, UnannouncedPrompt } from '../conversation-store.ts';
import type { HookEvent } from '../events.ts';
import { blocksText } from '../jsonl/format.ts';
import type { Transcript } from '../jsonl/transcript.ts';

export function promptsAnswered(copy: Transcript, { anchor }: HookEvent, since: PlaceInTurn): UnannouncedPrompt[] {
  const isReply = ({ kind }: { readonly kind: string }) => kind === 'reply';
  const seen = copy.byId(since.message);
  const [before, latest] = [seen && copy.lastMessage(seen.index, isReply), copy.lastMessage(undefined, isReply)];
  if (!seen || !latest) return [];
  const prompts = copy.lines.slice(before?.index ?? 0, latest.index).filter(({ kind }) => kind === 'prompt');
  // If the running turn had no reply yet, its own prompt is the first of these.
  const isRunning = prompts[0]?.hash === since.hash;
  return prompts.slice(isRunning ? 1 : 0).map((line) => ({
    text: blocksText(copy.blocks(line)),
    anchor: { ...sessionRefOf(anchor), at: 'before-prompt', hash: line.hash, message: copy.previous(line)?.id },
  }));
}
