// The state of the work at a checkpoint, for an agent that is to go on with it. No model is called.
import { changesBetween } from '../store/changes.ts';
import type { Checkpoint } from '../store/entries.ts';
import type { Store } from '../store/store.ts';
import { count, headline, shorten } from '../system/text.ts';
import { listPaths, replyOf, turnAsMarkdown } from './digest.ts';
import { checkpointsNewestFirst, withLineage } from './lineage.ts';
import { storyOf } from './story.ts';
import { Transcripts } from './transcripts.ts';

export const LEVELS = ['summary', 'context', 'full'] as const;
export type Level = (typeof LEVELS)[number];

/** The prompts that led to a checkpoint, oldest first. One with no conversation follows the last that there was. */
function promptsUpTo(store: Store, target: Checkpoint): Checkpoint[] {
  function* fromTarget(): Generator<Checkpoint> {
    let isReached = false;
    for (const checkpoint of checkpointsNewestFirst(store, true)) {
      isReached ||= checkpoint.id === target.id;
      if (isReached && checkpoint.origin === target.origin) yield checkpoint;
    }
  }
  const prompts = [...withLineage(fromTarget())].flatMap(({ checkpoint, rewound }) =>
    !rewound && checkpoint.prompt !== undefined ? [checkpoint] : [],
  );
  const conversation = (prompts.find((prompt) => prompt.conversation === target.conversation) ?? prompts[0])
    ?.conversation;
  return prompts.filter((prompt) => prompt.conversation === conversation).reverse();
}

export function stateOfWork(store: Store, target: Checkpoint, level: Level): string {
  const saved =
    level === 'summary' ? target.summary : level === 'context' ? (target.context ?? target.summary) : undefined;
  if (saved) return saved;
  const prompts = promptsUpTo(store, target);
  const [first, last] = [prompts[0], prompts.at(-1)];
  const notes = [target.summary, target.context].filter((note) => note !== undefined);
  if (!first || !last) return notes.join('\n\n') || headline(target.description);
  const transcripts = new Transcripts(store);
  if (level === 'full') {
    const turns = prompts.map(({ anchor, prompt = '' }) =>
      turnAsMarkdown(anchor?.agent ?? '', (anchor && transcripts.turnAt(anchor)) ?? [{ type: 'prompt', text: prompt }]),
    );
    return [...turns, ...notes].join('\n').trimEnd();
  }
  const story = storyOf(store, last);
  const paths = changesBetween(store, first, target.id === last.id ? story.end : target).map(({ path }) => path);
  if (level === 'summary') return `${headline(last.prompt ?? '', 60)} (${count(paths.length, 'file')} changed)`;
  const latest = prompts
    .slice(1)
    .slice(-3)
    .map(({ prompt = '' }) => `"${headline(prompt, 80)}"`);
  const reply = replyOf(transcripts, last) ?? story.reply;
  return [
    `Goal: ${headline(first.prompt ?? '', 170)}`,
    ...(latest.length > 0 ? [`Latest requests: ${latest.join(', then ')}`] : []),
    `Files changed: ${shorten(listPaths(paths, 6), 170) || 'none'}`,
    `Stopped at: ${reply ? headline(reply, 200) : 'the last request has no reply yet'}`,
  ].join('\n');
}
