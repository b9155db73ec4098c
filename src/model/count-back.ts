// Counts back over a conversation's prompts. One whose hook failed has no checkpoint, and still counts.

import { Refusal } from '../base/errors.ts';
import { withActions } from '../base/hint.ts';
import { take } from '../base/sequences.ts';
import { count, headline } from '../base/text.ts';
import { promptOf, takenAt } from '../store/checkpoint-facts.ts';
import type { Checkpoint } from '../store/entries.ts';
import type { CheckpointId, ConversationId } from '../store/ids.ts';
import type { Problem } from '../store/problems.ts';
import { readProblems } from '../store/problems.ts';
import type { Store } from '../store/store.ts';
import { conversationOf } from '../store/summary.ts';
import { otherPlacesOf } from '../store/visits.ts';
import { isPrompt, joinedTurn } from './boundaries.ts';
import type { Placed } from './lineage.ts';
import { Lineage, tipAfter } from './lineage.ts';
import { Timeline } from './timeline.ts';

export interface CountedBack {
  readonly target: Checkpoint;
  /** The project that it is in. */
  readonly project: string;
  /** The later prompts that have no checkpoint. They go back too. */
  readonly unrecorded: readonly Problem[];
}

type CountedPrompt = { readonly checkpoint: Checkpoint; readonly project: string } | { readonly failure: Problem };

/** `newer` and `older` are the conversation's checkpoints on either side of the failed hook. */
function stillCounts({ gap }: Problem, newer: Placed | undefined, older: Placed | undefined): boolean {
  if (!newer) return true;
  const { checkpoint, rewound } = newer;
  // The turn's first step may have recorded the prompt in the hook's place, and then it must not count twice.
  if (takenAt(checkpoint, 'prompt')?.late) return false;
  const prompt = promptOf(checkpoint);
  if (prompt !== undefined && headline(prompt, 60) === gap?.what) return false;
  // A rewind to just before the next prompt has left this one in the conversation.
  return !rewound || (isPrompt(checkpoint) && !older?.rewound);
}

/** Newest first. */
function* promptsIn(store: Store, conversation: ConversationId): Generator<CountedPrompt> {
  const failures = readProblems(store.host, store.project).filter(
    ({ gap }) => gap?.isPrompt && gap.session && conversationOf(store.summary(), gap.session) === conversation,
  );
  let passed: Problem[] = [];
  let newer: Placed | undefined;
  for (const placed of Timeline.of(store).history()) {
    const { checkpoint, rewound } = placed;
    passed.push(...failures.filter(({ gap }) => gap?.after === checkpoint.id).reverse());
    if (checkpoint.conversation !== conversation) continue;
    for (const failure of passed) if (stillCounts(failure, newer, placed)) yield { failure };
    passed = [];
    newer = placed;
    if (!rewound && isPrompt(checkpoint)) yield { checkpoint, project: store.project };
  }
  for (const failure of [...passed, ...failures.filter(({ gap }) => gap?.after === null).reverse()]) {
    if (stillCounts(failure, newer, undefined)) yield { failure };
  }
}

function tooFewPrompts(amount: number): Refusal {
  return new Refusal(
    'not-found',
    `The conversation has ${amount === 0 ? 'no prompt' : `only ${count(amount, 'prompt')}`} to go back over.`,
    withActions`${'log'} to see other checkpoints.`,
  );
}

/** In the order of the conversation's turns. One whose hook failed stands just before the next turn in its place. */
function* promptsAcross(
  places: readonly Store[],
  lineage: Lineage,
  conversation: ConversationId,
): Generator<CountedPrompt> {
  const byTurn = new Map<CheckpointId | undefined, CountedPrompt[]>();
  for (const place of places) {
    let turn: CheckpointId | undefined;
    for (const prompt of promptsIn(place, conversation)) {
      const known = () => byTurn.get(turn) ?? [];
      if ('failure' in prompt) byTurn.set(turn, [...known(), prompt]);
      else {
        turn = tipAfter(prompt.checkpoint)?.turn;
        if (!joinedTurn(prompt.checkpoint)) byTurn.set(turn, [prompt, ...known()]);
      }
    }
  }
  yield* byTurn.get(undefined) ?? [];
  for (const { id } of lineage.turnsUpTo(lineage.tipOf(conversation))) yield* byTurn.get(id) ?? [];
}

/** `blocked` is a turn that does not count. */
export function nthLastPrompt(
  store: Store,
  conversation: ConversationId | undefined,
  nth: number,
  blocked?: CheckpointId,
): CountedBack {
  if (conversation === undefined)
    throw new Refusal('not-found', 'No prompt has been recorded here.', 'Run `rewind-tui status` to check the hooks.');
  const others = otherPlacesOf(store, conversation);
  const newestFirst =
    others.length > 0
      ? promptsAcross([store, ...others], Lineage.of(store), conversation)
      : promptsIn(store, conversation);
  const counts = (prompt: CountedPrompt) => !('checkpoint' in prompt) || prompt.checkpoint.id !== blocked;
  const prompts = [...take(newestFirst, blocked ? nth + 1 : nth)].filter(counts).slice(0, nth);
  const found = prompts[nth - 1];
  if (!found) throw tooFewPrompts(prompts.length);
  if ('checkpoint' in found)
    return {
      target: found.checkpoint,
      project: found.project,
      unrecorded: prompts.flatMap((prompt) => ('failure' in prompt ? prompt.failure : [])),
    };
  const { gap, message } = found.failure;
  throw new Refusal(
    'not-found',
    `The prompt "${gap?.what}" has no checkpoint, because its hook failed: ${message}`,
    `\`rewind-tui back ${nth + 1}\` takes back the turn before it as well. \`rewind-tui log --all\` shows the checkpoints around it.`,
  );
}
