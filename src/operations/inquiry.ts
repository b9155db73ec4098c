// The part of `Project` that looks into how the files came to be as they are.

import type { Change } from '../store/changes.ts';
import type { Checkpoint } from '../store/entries.ts';
import type { ConversationId } from '../store/ids.ts';
import type { Bisected, BisectRequest } from './bisect/bisect.ts';
import type { Context } from './context.ts';
import { type AgentsShare, agentsShare } from './inspect/agents-share.ts';
import { type BlameRequest, blame } from './inspect/blame.ts';
import { type ExportRequest, exportMarkdown } from './inspect/export.ts';
import type { LineCounts } from './inspect/line-diff.ts';
import { countsIgnoringSpace } from './inspect/many-diffs.ts';
import { contentAt } from './inspect/show.ts';

export class Inquiry {
  readonly #project: Context;

  constructor(project: Context) {
    this.#project = project;
  }

  blame(request: BlameRequest): ReturnType<typeof blame> {
    return blame(this.#project, request);
  }

  async bisect(request: BisectRequest): Promise<Bisected> {
    return (await import('./bisect/bisect.ts')).bisect(this.#project, request);
  }

  export(request: ExportRequest): string {
    return exportMarkdown(this.#project, request);
  }

  contentAt(checkpoint: Checkpoint, path: string): ReturnType<typeof contentAt> {
    return contentAt(this.#project.store, checkpoint, path);
  }

  /** Of one conversation, or else of every agent. */
  agentsShare(from: Checkpoint, to: Checkpoint | 'now', conversation?: ConversationId): AgentsShare {
    return agentsShare(this.#project, from, to, conversation);
  }

  /** It leaves out the changes that are of white space alone. */
  countsIgnoringSpace(changes: readonly Change[]): Map<Change, LineCounts> {
    return countsIgnoringSpace(this.#project.host, this.#project.store, changes);
  }
}
