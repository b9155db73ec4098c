// The state of the work at a checkpoint, for an agent that is to go on with it. No model is called.

import { lastReply } from '../../adapters/agents/turn.ts';
import type { Host } from '../../base/host.ts';
import { count, headline, listPaths, shorten } from '../../base/text.ts';
import { isPrompt } from '../../model/boundaries.ts';
import { checkpointDetails } from '../../model/checkpoint-details.ts';
import { isMidTurn } from '../../model/conversations.ts';
import { Line, tipAfter } from '../../model/lineage.ts';
import { Timeline } from '../../model/timeline.ts';
import { changesBetween } from '../../store/changes.ts';
import { completionOf, originOf, paragraphAt, promptOf, summaryAt } from '../../store/checkpoint-facts.ts';
import type { Checkpoint } from '../../store/entries.ts';
import type { Store } from '../../store/store.ts';
import { presentSession } from '../agents/present-conversation.ts';
import { Transcripts } from '../core/transcripts.ts';
import { turnAsMarkdown } from '../history/turn-markdown.ts';

export const LEVELS = ['summary', 'context', 'full'] as const;
export type Level = (typeof LEVELS)[number];

/** About 200 tokens. */
const CONTEXT_LENGTH = 800;

/**
 * An agent with hooks that asks where the work stood has just made checkpoints of its own. While its session is in
 * mid-turn and has changed and saved nothing, the work is what came before that session.
 */
export function beforeFreshSession(host: Host, store: Store): Checkpoint | undefined {
  const asking = presentSession(host, store);
  if (!asking || !isMidTurn(asking)) return undefined;
  for (const checkpoint of Timeline.of(store).newestFirst()) {
    if (checkpoint.conversation !== asking.conversation) return checkpoint;
    if (summaryAt(checkpoint) || checkpoint.authors?.some(({ by }) => by === 'agent')) break;
  }
  return undefined;
}

function* backFrom(store: Store, target: Checkpoint): Generator<Checkpoint> {
  let isReached = false;
  for (const checkpoint of Timeline.of(store).withForeign()) {
    isReached ||= checkpoint.id === target.id;
    if (isReached && originOf(checkpoint) === originOf(target)) yield checkpoint;
  }
}

/** What a caller saved holds until the next prompt or rewind. */
function lastNotes(store: Store, target: Checkpoint): Checkpoint | undefined {
  for (const checkpoint of backFrom(store, target)) {
    if (summaryAt(checkpoint) ?? paragraphAt(checkpoint)) return checkpoint;
    if (isPrompt(checkpoint) || completionOf(checkpoint)) break;
  }
  return undefined;
}

function savedContext(store: Store, saved: Checkpoint, target: Checkpoint): string {
  const text = paragraphAt(saved) ?? summaryAt(saved) ?? '';
  const later = changesBetween(store, saved, target).map(({ path }) => path);
  return [
    shorten(text, CONTEXT_LENGTH),
    ...(text.length > CONTEXT_LENGTH ? ['(The level "full" has the rest.)'] : []),
    ...(later.length > 0 ? [`Changed since: ${shorten(listPaths(later, 6), 170)}`] : []),
  ].join('\n');
}

/** The prompts that led to a checkpoint, oldest first. One with no conversation follows the last that there was. */
function promptsUpTo(store: Store, target: Checkpoint): Checkpoint[] {
  const earlier = [...backFrom(store, target)];
  const prompts = earlier.filter(isPrompt);
  const conversation = (prompts.find((prompt) => prompt.conversation === target.conversation) ?? prompts[0])
    ?.conversation;
  const latest = earlier.find((checkpoint) => checkpoint.conversation === conversation && checkpoint.anchor);
  const line = new Line(Timeline.of(store).lineage, latest ? tipAfter(latest) : null);
  return prompts.filter((prompt) => prompt.conversation === conversation && line.has(prompt)).reverse();
}

export function stateOfWork(store: Store, target: Checkpoint, level: Level): string {
  const saved = lastNotes(store, target);
  if (saved && level === 'context') return savedContext(store, saved, target);
  const summary = summaryAt(saved);
  if (summary && level === 'summary') return summary;
  const prompts = promptsUpTo(store, target);
  const [first, last] = [prompts[0], prompts.at(-1)];
  const notes = [summary, paragraphAt(saved)].filter((note) => note !== undefined);
  if (!first || !last) return notes.join('\n\n') || headline(target.description);
  const transcripts = new Transcripts(store);
  // The target's own session has each turn as it was by then, which is shorter after a rewind into one.
  const { session, transcript } = (target.conversation === last.conversation && target.anchor) || {};
  const turnAt = ({ anchor }: Checkpoint) =>
    anchor &&
    ((session && transcripts.turnAt({ ...anchor, session, transcript: transcript ?? '' })) ||
      transcripts.turnAt(anchor));
  if (level === 'full') {
    const turns = prompts.map((turn) =>
      turnAsMarkdown(turn.anchor?.agent ?? '', turnAt(turn) ?? [{ type: 'prompt', text: promptOf(turn) ?? '' }]),
    );
    return [...turns, ...notes].join('\n').trimEnd();
  }
  const details = checkpointDetails(store, last);
  const paths = changesBetween(store, first, target.id === last.id ? (details.spans.at(-1)?.to ?? target) : target).map(
    ({ path }) => path,
  );
  if (level === 'summary') return `${headline(promptOf(last) ?? '', 60)} (${count(paths.length, 'file')} changed)`;
  const latest = prompts
    .slice(1)
    .slice(-3)
    .map((checkpoint) => `"${headline(promptOf(checkpoint) ?? '', 80)}"`);
  const isCut = session !== undefined && session !== last.anchor?.session;
  const reply = lastReply(turnAt(last)) ?? (isCut ? undefined : details.reply);
  return [
    `Goal: ${headline(promptOf(first) ?? '', 170)}`,
    ...(latest.length > 0 ? [`Latest requests: ${latest.join(', then ')}`] : []),
    `Files changed: ${shorten(listPaths(paths, 6), 170) || 'none'}`,
    `Stopped at: ${reply ? headline(reply, 200) : 'the last request has no reply yet'}`,
  ].join('\n');
}
