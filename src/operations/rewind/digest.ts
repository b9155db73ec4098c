// A stretch of work in a few lines, drawn from the journal with no model call.

import { lastReply } from '../../adapters/agents/turn.ts';
import { count, headline, listPaths } from '../../base/text.ts';
import { isPrompt } from '../../model/boundaries.ts';
import type { Change } from '../../store/changes.ts';
import { promptOf, replyAt } from '../../store/checkpoint-facts.ts';
import type { Checkpoint } from '../../store/entries.ts';
import type { Store } from '../../store/store.ts';
import { Transcripts } from '../core/transcripts.ts';

const TURNS_LISTED = 5;
/** The last thing that the agent said in a turn. The journal has only its start, and for some agents not even that. */
export function lastReplyOfTurn(transcripts: Transcripts, turn: Checkpoint | undefined): string | undefined {
  return lastReply(turn?.anchor && transcripts.turnAt(turn.anchor));
}

/** What some checkpoints, oldest first, asked and concluded. */
export function askedAndConcluded(store: Store, work: readonly Checkpoint[], lastWords?: string): string[] {
  const turns = work.filter(isPrompt);
  const asked = turns.slice(-TURNS_LISTED).map((checkpoint) => `"${headline(promptOf(checkpoint) ?? '', 160)}"`);
  const earlier = turns.length - asked.length;
  const reply =
    lastWords ??
    replyAt(work.findLast((checkpoint) => replyAt(checkpoint))) ??
    lastReplyOfTurn(new Transcripts(store), turns.at(-1));
  return [
    ...(asked.length > 0
      ? [`It was asked${earlier > 0 ? `, after ${count(earlier, 'earlier prompt')}` : ''}: ${asked.join(', then ')}.`]
      : []),
    ...(reply ? [`It concluded: "${headline(reply, 400)}"`] : []),
  ];
}

/** What an agent is told of work that has been brought into its files. */
export function digestOf(opening: string, told: readonly string[], changes: readonly Change[]): string {
  const changed = changes.length > 0 ? [`It changed: ${listPaths(changes.map(({ path }) => path))}.`] : [];
  return [opening, ...told, ...changed].join(' ');
}
