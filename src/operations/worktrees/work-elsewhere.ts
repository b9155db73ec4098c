// A rewind changes one project. This finds what the same turns did in others, so that its plan can say that it stays.

import fs from 'node:fs';
import { isPrompt, precedesWork } from '../../model/boundaries.ts';
import { checkpointsNewestFirst } from '../../model/checkpoints.ts';
import { type Checkpoint, isLocal } from '../../store/entries.ts';
import type { CheckpointId } from '../../store/ids.ts';
import { sameItem } from '../../store/trees.ts';
import type { Context } from '../context.ts';
import type { PlanNote } from '../rewind/codes.ts';
import { liveTurns, type Part, partsOf } from './conversation-parts.ts';

/** Newest first. It leaves out what the conversation's rewinds have taken back, since going there would bring it back. */
function standingSince({ store, conversation }: Part, since: string): Checkpoint[] {
  const later: Checkpoint[] = [];
  let skipsTo: CheckpointId | undefined;
  for (const checkpoint of checkpointsNewestFirst(store)) {
    if (checkpoint.time < since) break;
    if (skipsTo === undefined) {
      later.push(checkpoint);
      if (checkpoint.completes?.leaps && checkpoint.conversation === conversation)
        skipsTo = checkpoint.completes.target;
    } else if (checkpoint.id === skipsTo) skipsTo = undefined;
  }
  return later;
}

/** The checkpoint from before a conversation's work since a time, if any file still has what that work made of it. */
function startOfWork(part: Part, since: string): Checkpoint | undefined {
  const { store, conversation } = part;
  const later = standingSince(part, since);
  const [newest] = later;
  const start = later.findLast((checkpoint) => checkpoint.conversation === conversation && precedesWork(checkpoint));
  if (!newest || !start) return undefined;
  const [then, now] = [store.snapshots.view(start), store.snapshots.view(newest)];
  const paths = later
    .flatMap(({ authors = [] }) => authors)
    .flatMap((author) => (author.by === 'agent' && author.conversation === conversation ? author.paths : []));
  return paths.some((path) => !sameItem(then.file(path), now.file(path))) ? start : undefined;
}

export function workElsewhereNotes({ host, store }: Context, target: Checkpoint): PlanNote[] {
  if (!isLocal(target) || !target.conversation) return [];
  const parts = partsOf(host, { store, conversation: target.conversation });
  const others = parts.filter((part) => part.store !== store && fs.existsSync(part.store.project));
  if (others.length === 0) return [];
  // The target may be the copy of a prompt that was typed elsewhere, and then its turn began earlier.
  const turns = isPrompt(target) ? liveTurns(parts) : [];
  const original = turns.find((turn) => turn.some(({ checkpoint }) => checkpoint.id === target.id))?.[0].checkpoint;
  return others.flatMap((part): PlanNote[] => {
    const start = startOfWork(part, (original ?? target).time);
    return start ? [{ kind: 'work-elsewhere', project: part.store.project, checkpoint: start.id }] : [];
  });
}
