// Finds a session's prompts without reading it as a whole, which is what makes a list of hundreds of sessions quick.

import { linesForward } from '../../../base/lines.ts';
import type { SessionRef } from '../../../store/entries.ts';
import type { SessionPrompt } from '../conversation-store.ts';
import { hashPrompt, textOf } from '../payload.ts';
import { blocksText, parseRecord, type TranscriptFormat } from './format.ts';
import { messageIdOf } from './tail.ts';

/** So many lines are held, to find the message before a prompt among them. */
const LINES_HELD = 200;

function lastMessageAmong(format: TranscriptFormat, lines: readonly Buffer[]): string | undefined {
  for (const line of lines.toReversed()) {
    const id = messageIdOf(format, line);
    if (id) return id;
  }
  return undefined;
}

export function listPrompts(format: TranscriptFormat, session: SessionRef, file: string): SessionPrompt[] {
  const { mayBePrompt, timeField } = format.listing;
  const prompts: SessionPrompt[] = [];
  const seen = new Set<string | undefined>();
  const before: Buffer[] = [];
  let index = 0;
  for (const { bytes } of linesForward(file)) {
    const record = mayBePrompt(bytes) ? parseRecord(bytes) : null;
    const facts = record && format.describe(record);
    if (record && facts?.kind === 'prompt' && !(format.rewritesRecords && seen.has(facts.id))) {
      seen.add(facts.id);
      const text = blocksText(facts.blocks);
      const message = lastMessageAmong(format, before);
      prompts.push({
        key: String(index),
        text: facts.typed ?? text,
        time: Date.parse(textOf(record[timeField]) ?? '') || undefined,
        anchor: { ...session, at: 'before-prompt', promptId: facts.promptId, hash: hashPrompt(text), message },
      });
    }
    if (before.push(bytes) > LINES_HELD) before.shift();
    index++;
  }
  return prompts;
}
