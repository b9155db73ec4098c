// The part of `Project` that exchanges work with the user's repository, other machines and other tools.

import type { Context } from './core/context.ts';
import type { Published, PublishRequest } from './publish/publish.ts';
import { publishCheckpoints } from './publish/publish.ts';
import type { Pulled } from './publish/pull.ts';
import { pullCommits } from './publish/pull.ts';
import type { PushRequest } from './publish/push.ts';
import { pushPublished } from './publish/push.ts';
import type { ImportReport } from './sync/claudepoint.ts';
import { importClaudePoint } from './sync/claudepoint.ts';
import { locateRemote } from './sync/remote.ts';
import type { FirstSync, Synced } from './sync/sync.ts';
import { firstSyncWith, type SyncRequest, syncTimeline } from './sync/sync.ts';

export class Sharing {
  readonly #project: Context;

  constructor(project: Context) {
    this.#project = project;
  }

  publish(request: PublishRequest): Promise<Published> {
    return publishCheckpoints(this.#project, request);
  }

  async push(request: PushRequest): Promise<{ remote: string; branches: string[] }> {
    return pushPublished(this.#project, request);
  }

  pull(request: Parameters<typeof pullCommits>[1]): Promise<Pulled> {
    return pullCommits(this.#project, request);
  }

  /** `confirm` is called once the remote is known to exist, before anything is sent. */
  async sync(
    named: string | undefined,
    request: SyncRequest,
    confirm: (first: FirstSync | null) => Promise<void>,
  ): Promise<Synced> {
    const remote = await locateRemote(this.#project.host, this.#project.store.project, named);
    await confirm(firstSyncWith(this.#project, remote));
    return syncTimeline(this.#project, remote, request);
  }

  importClaudePoint(): Promise<ImportReport> {
    return importClaudePoint(this.#project);
  }
}
