// The part of a hook that needs the lock, and what is done when its snapshot cannot be had.

import type { Adapter } from '../../adapters/agents/adapter.ts';
import type { HookEvent } from '../../adapters/agents/events.ts';
import type { Tier } from '../../base/config/tiers.ts';
import { OutOfTime, Refusal } from '../../base/errors.ts';
import { take } from '../../base/sequences.ts';
import { launchJob } from '../../store/jobs.ts';
import type { Context } from '../context.ts';
import type { Engine, Recording } from './engine.ts';
import type { HookCall } from './hook.ts';
import { runningLongScan } from './long-scan.ts';
import { refuseIfStillTooLarge } from './over-limit.ts';
import { recordEvent } from './record-event.ts';

/** More hooks than ever wait at one time. */
const CALLS_AT_ONCE = 200;

/** `events` is called with the lock held. */
export async function capture(
  project: Context,
  adapter: Adapter,
  events: () => readonly HookEvent[],
  tier: Tier,
  { deadline, delivery, mayBeRecorded }: Pick<HookCall, 'deadline' | 'delivery' | 'mayBeRecorded'>,
  engine: Engine,
): Promise<void> {
  const { host, store } = project;
  refuseIfStillTooLarge(project);
  if (runningLongScan(store)) throw new Refusal('in-use', 'A large snapshot was still being taken.');
  let hasLock = false;
  try {
    const work: Recording = (transaction, options) => {
      hasLock = true;
      const latest = mayBeRecorded?.() ? [...take(store.journal.newestFirst(), CALLS_AT_ONCE)] : [];
      if (latest.some(({ entry }) => entry.delivery === delivery)) return;
      for (const event of events()) recordEvent(transaction, adapter, event, tier, { ...options, deadline, delivery });
    };
    await engine.record(project, work, deadline - host.now());
  } catch (error) {
    if (!(error instanceof OutOfTime) || !hasLock) throw error;
    launchJob(host, store.project, 'snapshot');
    throw new Refusal('out-of-time', `${error.message} It goes on in the background.`);
  }
}
