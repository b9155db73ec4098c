// The part of `Project` that looks into how the files came to be as they are.

import type { Change } from '../store/changes.ts';
import type { Checkpoint } from '../store/entries.ts';
import type { ConversationId } from '../store/ids.ts';
import type { Item } from '../store/trees.ts';
import type { Bisected, BisectRequest } from './bisect/bisect.ts';
import type { Context } from './core/context.ts';
import type { LineCounts } from './diff/line-diff.ts';
import { countsIgnoringSpace } from './diff/many-diffs.ts';
import { type AgentsShare, agentsShare } from './inspect/agents-share.ts';
import { type BlameLine, type BlameRequest, blame, type FormerName, formerNames, lineNow } from './inspect/blame.ts';
import { type ExportRequest, exportMarkdown } from './inspect/export.ts';
import { type FileVersionList, testsOfVersion, versionsOfFile } from './inspect/file-as-it-was.ts';
import { contentAt } from './inspect/show.ts';
import type { CheckOutcome } from './report/outcomes.ts';
import type { TurnReports } from './report/turn-reports.ts';

export class Inspector {
  readonly #project: Context;

  constructor(project: Context) {
    this.#project = project;
  }

  blame(request: BlameRequest): ReturnType<typeof blame> {
    return blame(this.#project, request);
  }

  formerNames(path: string): FormerName[] {
    return formerNames(this.#project, path);
  }

  /**
   * Who wrote a line, counted from 0, of one version of a file. That version is looked for in the `likely` checkpoints
   * and then in the present files. Undefined if none has it.
   */
  writerOf(path: string, version: Item, line: number, likely: readonly Checkpoint[]): BlameLine | undefined {
    const { store } = this.#project;
    const at = likely.find((checkpoint) => store.snapshots.view(checkpoint).file(path)?.id === version.id);
    const { item, lines } = blame(this.#project, { path, at });
    return item.id === version.id ? lines[line] : undefined;
  }

  /** Without `at`, the latest is the one that is asked for. */
  versionsOf(path: string, at: Checkpoint | null): FileVersionList {
    return versionsOfFile(this.#project, path, at);
  }

  testsOf(reporter: TurnReports, path: string, version: Checkpoint): CheckOutcome | undefined {
    return testsOfVersion(this.#project, reporter, path, version);
  }

  lineNow(path: string, version: Item, line: number): number | undefined {
    return lineNow(this.#project, path, version, line);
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
