// A gap is an event for which no checkpoint could be taken. It is kept in the list of problems, because the store may
// be the very thing that failed.

import fs from 'node:fs';
import type { HookEvent } from '../../adapters/agents/events.ts';
import { typedIn } from '../../adapters/agents/events.ts';
import { SECOND } from '../../base/durations.ts';
import { describeError } from '../../base/errors.ts';
import type { Host } from '../../base/host.ts';
import { take } from '../../base/sequences.ts';
import { headline } from '../../base/text.ts';
import type { Claim } from '../../model/attribution.ts';
import { Timeline } from '../../model/timeline.ts';
import type { CheckpointId } from '../../store/ids.ts';
import { openStore } from '../../store/open-store.ts';
import { problemsFile, readProblems, recordProblem } from '../../store/problems.ts';
import type { Store } from '../../store/store.ts';
import { conversationOf, sessionState } from '../../store/summary.ts';
import type { Context } from '../core/context.ts';
import { CLOCK_TICK, changeTime } from './change-time.ts';
import type { HookCall } from './hook.ts';

/** How a gap names the prompt that it missed. */
export const promptLabel = (prompt: string): string => headline(prompt, 60);

/** How far back to look for a call that was recorded already. This is more hooks than ever wait at one time. */
const RECENT_CHECKPOINTS = 200;

export function isDelivered(store: Store, { delivery, mayBeRecorded }: HookCall): boolean {
  if (!mayBeRecorded?.()) return false;
  const latest = [...take(Timeline.of(store).newestFirst(), RECENT_CHECKPOINTS)];
  return latest.some((checkpoint) => checkpoint.delivery === delivery);
}

/** A store that is missing, or cannot be read, holds nothing. */
function lookInStore(host: Host, folder: string, call: HookCall): { hasCall: boolean; after: CheckpointId | null } {
  try {
    const store = openStore(host, folder);
    return { hasCall: store !== null && isDelivered(store, call), after: store?.summary().head?.id ?? null };
  } catch {
    return { hasCall: false, after: null };
  }
}

interface FailedHook {
  readonly call: HookCall;
  /** Null when the hook failed before its payload was parsed. */
  readonly event: HookEvent | null;
}

export function recordGap(host: Host, folder: string, { call, event }: FailedHook, error: unknown): void {
  const { hasCall, after } = lookInStore(host, folder, call);
  if (hasCall) return;
  const prompt = event ? typedIn(event) : undefined;
  const what = prompt === undefined ? (event?.description ?? 'A hook') : promptLabel(prompt);
  const isPrompt = prompt !== undefined || undefined;
  const isInTurn = ['pre-tool', 'permission', 'post-tool', 'stop'].includes(event?.trigger ?? '') || undefined;
  recordProblem(host, {
    folder,
    message: describeError(error),
    gap: { session: event?.anchor.session, what, isPrompt, isInTurn, after, delivery: call.delivery },
  });
}

/**
 * What changed in a turn whose hooks failed is that turn's work. A change lies in a turn if the next hook after it was
 * one from within a turn. Any other may have been made in the turn and changed again since, so it is in doubt.
 */
export function gapClaims({ host, store }: Context): Claim[] {
  const summary = store.summary();
  const { head } = summary;
  const lastProblem = fs.statSync(problemsFile(host), { throwIfNoEntry: false })?.mtimeMs ?? 0;
  if (!head || lastProblem < Date.parse(head.time) - SECOND) return [];
  const gaps = readProblems(host, store.project).filter(({ gap }) => gap?.after === head.id);
  const sessions = new Set(gaps.flatMap(({ gap }) => (gap?.isInTurn && gap.session) || []));
  return [...sessions].flatMap((session): Claim[] => {
    const own = gaps.filter(({ gap }) => gap?.session === session);
    const isNewTurn = own.some(({ gap }) => gap?.isPrompt);
    const turn = isNewTurn ? undefined : sessionState(summary, session)?.turn?.id;
    const claim = { by: 'agent', conversation: conversationOf(summary, session), turn, isWeak: true } as const;
    const only = (path: string) => {
      const changed = changeTime(store.project, path);
      const later = own.filter(({ time }) => Date.parse(time) + 1 >= changed);
      const mayBeNext = later.filter(({ time }, index) => index === 0 || Date.parse(time) <= changed + CLOCK_TICK);
      return mayBeNext.some(({ gap }) => gap?.isInTurn);
    };
    return [
      { ...claim, isDoubtful: true },
      { ...claim, only },
    ];
  });
}
