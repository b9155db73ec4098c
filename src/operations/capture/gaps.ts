// A gap is an event for which no checkpoint could be taken. It is kept in the list of problems, because the store may
// be the very thing that failed.

import type { HookEvent } from '../../adapters/agents/events.ts';
import { describeError } from '../../base/errors.ts';
import type { Host } from '../../base/host.ts';
import { headline } from '../../base/text.ts';
import type { CheckpointId } from '../../store/ids.ts';
import { openStore } from '../../store/open-store.ts';
import { recordProblem } from '../../store/problems.ts';

/** How a gap names the prompt that it missed. */
export const promptLabel = (prompt: string): string => headline(prompt, 60);

function newestCheckpoint(host: Host, folder: string): CheckpointId | null {
  try {
    return openStore(host, folder)?.summary().head?.id ?? null;
  } catch {
    return null;
  }
}

/** `event` is null when the hook failed before its payload was parsed. */
export function recordGap(host: Host, folder: string, event: HookEvent | null, error: unknown): void {
  const what = event?.prompt === undefined ? (event?.description ?? 'A hook') : promptLabel(event.prompt);
  const isPrompt = event?.prompt !== undefined || undefined;
  recordProblem(host, {
    folder,
    message: describeError(error),
    gap: { session: event?.anchor.session, what, isPrompt, after: newestCheckpoint(host, folder) },
  });
}
