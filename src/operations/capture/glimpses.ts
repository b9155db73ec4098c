// No hook says when a permission dialog is answered, so a step's end cannot tell the user's edits during the dialog from
// the step's own in the same file. The recorder therefore looks whenever files change while a step waits. Once the step's
// end has said when it began to run, the last look before that becomes a checkpoint.

import { projectHead } from '../../adapters/git/repository.ts';
import type { GitHead } from '../../store/entries.ts';
import type { CheckpointId } from '../../store/ids.ts';
import type { Snapshot } from '../../store/snapshot.ts';
import type { Store } from '../../store/store.ts';
import type { Context } from '../core/context.ts';

export interface Glimpse extends Snapshot {
  /** git's HEAD at that moment. */
  readonly headThen: GitHead | undefined;
}

/** A step still counts as waiting while its command runs, and that may write for a long time. */
const MOST = 30;

export const isAnyStepWaiting = (store: Store): boolean =>
  store.summary().sessions.some(({ steps }) => steps.some((step) => step.isWaiting));

export class Glimpses {
  #taken: { readonly time: number; readonly glimpse: Glimpse }[] = [];
  /** They hold only until the next checkpoint or clean-up. */
  #basis: { readonly head: CheckpointId | undefined; readonly generation: string } | undefined;

  isWanted(project: Context): boolean {
    return isAnyStepWaiting(project.store) && this.#current(project).length < MOST;
  }

  /** `look` takes a snapshot. */
  async take(project: Context, look: () => Promise<Snapshot>): Promise<void> {
    const { host, store } = project;
    const taken = this.#current(project);
    const glimpse = { ...(await look()), headThen: projectHead(host, store.project) };
    taken.push({ time: host.now(), glimpse });
  }

  lastBefore(project: Context, time: number): Glimpse | undefined {
    return this.#current(project).findLast((each) => each.time < time)?.glimpse;
  }

  #current({ store }: Context) {
    const basis = { head: store.summary().head?.id, generation: store.generation() };
    if (basis.head !== this.#basis?.head || basis.generation !== this.#basis?.generation) this.#taken = [];
    this.#basis = basis;
    return this.#taken;
  }
}
