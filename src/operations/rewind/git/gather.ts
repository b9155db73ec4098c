// Gets hold of the objects that a plan needs and the repository lacks: from the store's copies, or else from the remotes.
// That can take long, so it is done before the agent is stopped or the store is locked, and it writes nothing of the user's.

import fs from 'node:fs';
import type { ScratchRepository } from '../../../adapters/git/scratch-repository.ts';
import { tipsThatFail } from '../../../adapters/git/scratch-repository.ts';
import { Refusal } from '../../../base/errors.ts';
import { headline } from '../../../base/text.ts';
import { ownTips, readGitState, remotesOf, remoteTips, stagedBlobs } from '../../../store/git-state.ts';
import { isObjectId } from '../../../store/object-id.ts';
import type { Store } from '../../../store/store.ts';
import { keepCommits, openScratch } from '../../capture/kept-commits.ts';
import type { Context } from '../../core/context.ts';
import type { GitPlan } from './plan-git.ts';

export interface Gathered {
  /** The path, without its extension, of a pack of the needed objects that were found. */
  readonly pack: string | null;
  /** The objects whose history is not whole. Nothing may point at them. */
  readonly lost: ReadonlySet<string>;
  discard(): void;
}

/**
 * What was staged only briefly may have been pruned before the background job copied it. A checkpoint has most likely
 * captured the same file, and the store gives it the same id as git does.
 */
function addStagedFromCheckpoints(store: Store, scratch: ScratchRepository, staged: readonly string[]): void {
  const present = new Set(scratch.existing(staged));
  for (const id of staged) {
    const data = !present.has(id) && isObjectId(id) && store.objects.tryRead(id);
    if (data) scratch.addBlob(data);
  }
}

export async function gatherObjects(project: Context, plan: GitPlan, force: boolean): Promise<Gathered> {
  const { host, store } = project;
  const { result } = plan;
  // Commits that are about to become unreachable are copied into the store first, so that an undo can bring them back.
  await keepCommits(project, undefined, plan.basis);
  const now = readGitState(store, plan.basis);
  const present = new Set(now ? [...ownTips(now), ...remoteTips(now)] : []);
  const own = ownTips(result).filter((id) => !present.has(id));
  const tracked = plan.remotes.length > 0 ? remoteTips(result).filter((id) => !present.has(id)) : [];
  const scratch = openScratch(project, [...own, ...tracked, ...present][0]);
  try {
    addStagedFromCheckpoints(store, scratch, stagedBlobs(result.staged));
    const known = scratch.existing([...present]);
    const tips = [...new Set([...own, ...tracked])];
    const failures: string[] = [];
    for (const remote of plan.mayFetch ? remotesOf(result) : []) {
      if (tips.length === 0 || scratch.isComplete({ tips, known })) break;
      const url = result.settings.config.find(([key]) => key === `remote.${remote}.url`)?.[1] ?? '';
      const failure = scratch.fetch(url, fs.existsSync(store.project) ? store.project : host.home);
      if (failure) failures.push(`${remote}: ${headline(failure, 200)}`);
    }
    const lost = new Set(tipsThatFail(tips, (some) => scratch.isComplete({ tips: some, known })));
    if (failures.length > 0 && own.some((id) => lost.has(id)) && !force) {
      throw new Refusal(
        'git-failed',
        `Some commits have to be fetched again, and that failed, so nothing was changed. ${failures.join('; ')}`,
        'Try again when the remote can be reached, or add --force to go on without what needs it.',
      );
    }
    const whole = tips.filter((id) => !lost.has(id));
    return {
      pack: whole.length > 0 ? scratch.pack({ tips: whole, known }) : null,
      lost,
      discard: () => scratch.remove(),
    };
  } catch (error) {
    scratch.remove();
    throw error;
  }
}
