// The project as it is now, which no checkpoint holds yet.

import type { Claim } from '../../model/attribution.ts';
import { Ownership } from '../../model/ownership.ts';
import type { CheckpointId, GitHead } from '../../store/entries.ts';
import type { Snapshot } from '../../store/snapshot.ts';
import { authorsSinceHead } from '../capture/checkpoint.ts';
import type { Project } from '../context.ts';

export interface Present {
  readonly snapshot: Snapshot;
  readonly git: GitHead | undefined;
  readonly claims: readonly Claim[];
}

export function ownershipSince(
  project: Project,
  since: CheckpointId,
  present: Present,
  owner: string | undefined,
): Ownership {
  const authors = authorsSinceHead(project, present.snapshot, present.claims, present.git);
  return new Ownership(project.store, since, { snapshot: present.snapshot, authors }, owner);
}
