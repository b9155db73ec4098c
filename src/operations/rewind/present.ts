// The project as it is now, which no checkpoint holds yet.

import { projectHead } from '../../adapters/git/repository.ts';
import { brokenAncestor, pathIn, statPath } from '../../adapters/workspace/read-file.ts';
import type { Claim } from '../../model/attribution.ts';
import { Ownership, type Reach } from '../../model/ownership.ts';
import type { Unrecorded } from '../../model/route.ts';
import { differences } from '../../store/changes.ts';
import type { GitHead } from '../../store/entries.ts';
import type { CheckpointId, ConversationId } from '../../store/ids.ts';
import type { Snapshot } from '../../store/snapshot.ts';
import { IGNORED } from '../../store/snapshot.ts';
import { isUnnamedPrivate } from '../../store/trees.ts';
import { authorsSinceHead } from '../capture/checkpoint.ts';
import { openClaims } from '../capture/claims.ts';
import type { Context } from '../core/context.ts';
import { presentFiles } from '../recorder/present-files.ts';

export interface Present {
  readonly snapshot: Snapshot;
  readonly isOwnScan: boolean;
  readonly git: GitHead | undefined;
  readonly claims: readonly Claim[];
}

/** `stopped` has the claims of an agent that we have just stopped. They replace what its last hooks have left. */
export function observe(project: Context, alsoCaptured: readonly string[], stopped: readonly Claim[]): Present {
  const { host, store } = project;
  const { snapshot, isOwnScan } = presentFiles(project, 'operation', { edited: alsoCaptured });
  const isReplaced = ({ conversation }: Claim) => stopped.some((claim) => claim.conversation === conversation);
  const claims = [...openClaims(store, host.now()).filter((claim) => !isReplaced(claim)), ...stopped];
  return { snapshot, isOwnScan, claims, git: projectHead(host, store.project) };
}

/**
 * Like `observe`, but it also captures the ignored files that a move towards `target` would overwrite, so that an undo
 * can bring them back.
 */
export function observeTowards(
  project: Context,
  target: Snapshot,
  stopped: readonly Claim[],
): { readonly present: Present; readonly alsoCaptured: string[] } {
  const { store } = project;
  const wanted = store.snapshots.view(target);
  const edited = [...wanted.private.named.states.keys()];
  const present = observe(project, edited, stopped);
  const now = store.snapshots.view(present.snapshot);
  const hidden = differences(store, now, wanted).files.flatMap(({ path, before, after }) => {
    // A private file that is not captured today may be barred by .rewindignore, or over the budget. It is not forced
    // into the snapshot, and so is left as it is.
    if (before || isUnnamedPrivate(after)) return [];
    const blocker = brokenAncestor(store.project, path);
    const inTheWay = blocker && statPath(pathIn(store.project, blocker)) ? [blocker] : [];
    return [path, ...inTheWay].filter((candidate) => !now.file(candidate) && now.whyAbsent(candidate) === IGNORED);
  });
  const alsoCaptured = [...edited, ...hidden];
  return { present: hidden.length > 0 ? observe(project, alsoCaptured, stopped) : present, alsoCaptured };
}

/** For reading: the files now, and who has changed them since the newest checkpoint. */
export function unrecordedNow(project: Context): Unrecorded {
  const { host, store } = project;
  const { snapshot } = presentFiles(project, 'reading');
  const [claims, git] = [openClaims(store, host.now()), projectHead(host, store.project)];
  return { snapshot, authors: authorsSinceHead(project, snapshot, claims, git) };
}

export function ownershipSince(
  project: Context,
  since: CheckpointId | null,
  present: Present,
  owner: ConversationId | undefined,
  reach: Reach,
): Ownership {
  const authors = authorsSinceHead(project, present.snapshot, present.claims, present.git);
  return new Ownership(project.store, since, { snapshot: present.snapshot, authors, git: present.git }, owner, reach);
}
