// What one checkpoint stands for, as `show`, `revert` and `pick` take it.

import type { Change } from '../store/changes.ts';
import { changesBetween } from '../store/changes.ts';
import { isLocal, replyAt } from '../store/checkpoint-facts.ts';
import type { Checkpoint } from '../store/entries.ts';
import type { Store } from '../store/store.ts';
import { isBookkeeping, opensStep, opensTurn, workEndedAt } from './boundaries.ts';
import { changesOf, type Span, spansBetween } from './spans.ts';
import { Timeline } from './timeline.ts';
import { JournalWindow } from './window.ts';
import { listedAs, type Turn, type Work } from './work.ts';
import { foreignSpan } from './work-builder.ts';

export interface CheckpointDetails {
  /** The checkpoint that names it. */
  readonly subject: Checkpoint;
  /** The checkpoint that opened its turn. */
  readonly turn: Checkpoint | undefined;
  readonly reply: string | undefined;
  /** That turn as a whole, if it was recorded here. */
  readonly work?: Turn;
  /** For a turn or a step, what it went on to change. For any other checkpoint, what changed since its parent. */
  readonly spans: readonly Span[];
  readonly changes: Change[];
  /** The states before and after it, if both are known. */
  readonly between?: readonly [Checkpoint, Checkpoint];
  /** For a turn or a step: what others had changed when the checkpoint was taken, which is no part of it. */
  readonly aside: readonly Work[];
}

/** A session's end at which no file changed stands for what came before it, as `HEAD` must once the agent has quit. */
function beforeExit(store: Store, checkpoint: Checkpoint): Checkpoint {
  let earlier: Checkpoint | undefined = checkpoint;
  const isIdle = (one: Checkpoint) => isLocal(one) && isBookkeeping(one) && !workEndedAt(one) && !one.authors?.length;
  while (checkpoint.trigger === 'session-end' && earlier && isIdle(earlier))
    earlier = Timeline.of(store).find(earlier.parent);
  return earlier && earlier.conversation === checkpoint.conversation ? earlier : checkpoint;
}

/** The end of a turn or a step stands for that whole turn or step, which is named by its start. */
export function subjectOf(store: Store, checkpoint: Checkpoint): Checkpoint {
  if (!isLocal(checkpoint)) return checkpoint;
  return Timeline.of(store).find(workEndedAt(beforeExit(store, checkpoint))) ?? checkpoint;
}

function foreignDetails(store: Store, subject: Checkpoint): CheckpointDetails {
  const parent = Timeline.of(store).find(subject.parent);
  const spans = parent ? [foreignSpan(parent, subject)] : [];
  const changes = parent ? changesBetween(store, parent, subject) : [];
  return { subject, turn: subject, reply: replyAt(subject), spans, changes, aside: [] };
}

export function checkpointDetails(store: Store, named: Checkpoint): CheckpointDetails {
  const subject = subjectOf(store, named);
  if (!isLocal(subject)) return foreignDetails(store, subject);
  const window = new JournalWindow(store).reach(subject.parent ?? subject.id).reach(subject.turn ?? subject.id);
  const reading = window.read();
  const turn = reading.turn(subject.turn);
  const told = { subject, turn: turn?.start, reply: turn?.reply, work: turn };

  if (opensTurn(subject) || opensStep(subject)) {
    const own = opensTurn(subject) ? turn : reading.step(subject.id);
    const spans = own?.spans ?? [];
    const aside = reading.work.filter(
      (work) => work.kind !== 'turn' && work.spans.length > 0 && listedAs(work).id === named.id,
    );
    return { ...told, spans, changes: changesOf(store, { spans }), aside, between: own && [own.start, own.end] };
  }
  const parent = window.checkpoints.find(({ id }) => id === subject.parent);
  const spans = parent ? spansBetween(parent, subject, subject.authors) : [];
  return { ...told, spans, changes: changesOf(store, { spans }), aside: [], between: parent && [parent, subject] };
}
