// Counts back over a conversation's prompts. One whose hook failed has no checkpoint, and still counts.

import { Refusal } from '../base/errors.ts';
import { take } from '../base/sequences.ts';
import { count, headline } from '../base/text.ts';
import type { Checkpoint } from '../store/entries.ts';
import type { ConversationId } from '../store/ids.ts';
import type { Problem } from '../store/problems.ts';
import type { Store } from '../store/store.ts';
import { conversationOf } from '../store/summary.ts';
import { isPrompt } from './boundaries.ts';
import { checkpointsNewestFirst } from './checkpoints.ts';
import type { Placed } from './lineage.ts';
import { withLineage } from './lineage.ts';

export interface CountedBack {
  readonly target: Checkpoint;
  /** The later prompts that have no checkpoint. They go back too. */
  readonly unrecorded: readonly Problem[];
}

export type CountedPrompt = { readonly checkpoint: Checkpoint } | { readonly failure: Problem };

/** `newer` and `older` are the conversation's checkpoints on either side of the failed hook. */
function stillCounts({ gap }: Problem, newer: Placed | undefined, older: Placed | undefined): boolean {
  if (!newer) return true;
  const { checkpoint, rewound } = newer;
  // The turn's first step may have recorded the prompt in the hook's place, and then it must not count twice.
  if (checkpoint.late || (checkpoint.prompt !== undefined && headline(checkpoint.prompt, 60) === gap?.what))
    return false;
  // A rewind to just before the next prompt has left this one in the conversation.
  return !rewound || (isPrompt(checkpoint) && !older?.rewound);
}

/** Newest first. */
export function* countedPrompts(
  store: Store,
  conversation: ConversationId,
  problems: readonly Problem[],
): Generator<CountedPrompt> {
  const failures = problems.filter(
    ({ gap }) => gap?.isPrompt && gap.session && conversationOf(store.summary(), gap.session) === conversation,
  );
  let passed: Problem[] = [];
  let newer: Placed | undefined;
  for (const placed of withLineage(checkpointsNewestFirst(store))) {
    const { checkpoint, rewound } = placed;
    passed.push(...failures.filter(({ gap }) => gap?.after === checkpoint.id).reverse());
    if (checkpoint.conversation !== conversation) continue;
    for (const failure of passed) if (stillCounts(failure, newer, placed)) yield { failure };
    passed = [];
    newer = placed;
    if (!rewound && isPrompt(checkpoint)) yield { checkpoint };
  }
  for (const failure of [...passed, ...failures.filter(({ gap }) => gap?.after === null).reverse()]) {
    if (stillCounts(failure, newer, undefined)) yield { failure };
  }
}

function tooFewPrompts(amount: number): Refusal {
  return new Refusal(
    'not-found',
    `The conversation has ${amount === 0 ? 'no prompt' : `only ${count(amount, 'prompt')}`} to go back over.`,
    'Run `rewind-tui log` to see other checkpoints.',
  );
}

export function nthLastPrompt(
  store: Store,
  conversation: ConversationId | undefined,
  nth: number,
  problems: readonly Problem[],
): CountedBack {
  if (conversation === undefined)
    throw new Refusal('not-found', 'No prompt has been recorded here.', 'Run `rewind-tui status` to check the hooks.');
  return countBack(countedPrompts(store, conversation, problems), nth);
}

export function countBack(newestFirst: Iterable<CountedPrompt>, nth: number): CountedBack {
  const prompts = [...take(newestFirst, nth)];
  const found = prompts[nth - 1];
  if (!found) throw tooFewPrompts(prompts.length);
  if ('checkpoint' in found)
    return {
      target: found.checkpoint,
      unrecorded: prompts.flatMap((prompt) => ('failure' in prompt ? prompt.failure : [])),
    };
  const { gap, message } = found.failure;
  throw new Refusal(
    'not-found',
    `The prompt "${gap?.what}" has no checkpoint, because its hook failed: ${message}`,
    `\`rewind-tui back ${nth + 1}\` takes back the turn before it as well. \`rewind-tui log --all\` shows the checkpoints around it.`,
  );
}
