// A session that began with `/clear` has nothing of the one before it. So to compare all that two lines of a conversation
// have done, the sessions that each has left behind in that way must be read too.

import { type SessionRef, sessionRefOf } from '../store/entries.ts';
import type { SessionId } from '../store/ids.ts';
import type { Store } from '../store/store.ts';
import { Timeline } from './timeline.ts';

interface Trail {
  /** The session that it has been followed back to. */
  at: SessionId;
  /** Newest first. */
  readonly cleared: SessionId[];
}

/** For each of two sessions, those that it went on from since the two parted, oldest first. None if they never met here. */
export function sessionsClearedBefore(store: Store, one: SessionId, other: SessionId): [SessionRef[], SessionRef[]] {
  const timeline = Timeline.of(store);
  const trails: [Trail, Trail] = [
    { at: one, cleared: [] },
    { at: other, cleared: [] },
  ];
  const refs = new Map<SessionId, SessionRef>();
  const isKnown = () => trails.every(({ at, cleared }) => at === trails[0].at && cleared.every((id) => refs.has(id)));
  const refsOf = ({ cleared }: Trail) => cleared.toReversed().flatMap((id) => refs.get(id) ?? []);

  for (const checkpoint of timeline.newestFirst()) {
    const { anchor, continues } = checkpoint;
    if (anchor && !refs.has(anchor.session)) refs.set(anchor.session, sessionRefOf(anchor));
    if (isKnown()) return [refsOf(trails[0]), refsOf(trails[1])];
    const trail = trails.find(({ at }) => at === anchor?.session);
    if (trail && continues) {
      trail.cleared.push(continues);
      trail.at = continues;
    } else if (trail && checkpoint.trigger === 'restore' && checkpoint.completes.abandons) {
      trail.at = timeline.find(checkpoint.completes.target)?.anchor?.session ?? trail.at;
    }
  }
  return [[], []];
}
