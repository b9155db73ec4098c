// Everything that the browser asks for and that may take time. In the program it runs in a thread of its own.

import type { Utterance } from '../../../adapters/agents/turn.ts';
import { lastReply } from '../../../adapters/agents/turn.ts';
import { BoundedCache } from '../../../base/bounded-cache.ts';
import { describeError } from '../../../base/errors.ts';
import type { Host } from '../../../base/host.ts';
import { isSelected } from '../../../base/project-paths.ts';
import type { BranchNode } from '../../../model/branch-tree.ts';
import { branchTree } from '../../../model/branch-tree.ts';
import { resolveReference } from '../../../model/references.ts';
import { type ChangedFile, withRenames } from '../../../model/renames.ts';
import { changesOf } from '../../../model/spans.ts';
import { pin, unpin } from '../../../operations/capture/pins.ts';
import { saveCheckpoint } from '../../../operations/capture/save.ts';
import { takeSnapshot } from '../../../operations/capture/take-snapshot.ts';
import { openOrCreateProject, type Project } from '../../../operations/context.ts';
import { EarlierConversations } from '../../../operations/inspect/earlier.ts';
import { countLines, diffContent, type LineCounts, sumCounts } from '../../../operations/inspect/line-diff.ts';
import { patchOf } from '../../../operations/inspect/patch.ts';
import { readablePatch } from '../../../operations/inspect/readable-patch.ts';
import type { Row } from '../../../operations/inspect/rows.ts';
import { Transcripts } from '../../../operations/inspect/transcripts.ts';
import {
  createRequest,
  deleteBranch,
  mergeRequest,
  pickRequest,
  switchRequest,
} from '../../../operations/rewind/branches.ts';
import type { Plan, Request } from '../../../operations/rewind/plan.ts';
import { planRewind } from '../../../operations/rewind/planner.ts';
import type { Change } from '../../../store/changes.ts';
import { comparison } from '../../../store/changes.ts';
import type { Checkpoint } from '../../../store/entries.ts';
import { projectAt } from '../../../store/open-store.ts';
import { conversationDocument, recordedEdits, snippet } from '../documents/conversation.ts';
import { DiffDocument, type DiffReader, fileList } from '../documents/diff-document.ts';
import {
  type ChangeSource,
  type Document,
  type DocumentSpec,
  documentOfLines,
  type Page,
  type PageRequest,
  pageOf,
  type TurnSource,
} from '../documents/document.ts';
import { paragraph } from '../text/line.ts';

export interface Stats extends LineCounts {
  readonly files: number;
}

export interface CountedPlan {
  readonly plan: Plan;
  /** For the first of its files. */
  readonly counts: readonly LineCounts[];
}

/** Past this many files, a row shows how many and leaves their lines uncounted. */
const FILES_COUNTED = 200;
const PREVIEW_OPTIONS = { context: 2, wrap: false, sideBySide: false, left: 0 };

export class Queries {
  readonly #host: Host;
  readonly #files = new BoundedCache<string, ChangedFile[]>(2000, (files) => files.length + 10);
  readonly #counts = new BoundedCache<string, LineCounts>(2000);
  readonly #documents = new BoundedCache<string, Document>(2);
  readonly #earlier: EarlierConversations;
  #opened: { project: Project; transcripts: Transcripts } | undefined;

  constructor(host: Host) {
    this.#host = host;
    this.#earlier = new EarlierConversations(host, projectAt(host, host.cwd));
  }

  earlier(): Row[] {
    return this.#earlier.rows();
  }

  page(request: PageRequest): Page {
    const { spec } = request;
    try {
      return pageOf(
        this.#documents.remember(spec.key, () => this.#build(spec)),
        request,
      );
    } catch (error) {
      return pageOf(documentOfLines(paragraph(describeError(error), spec.width, 'error')), request);
    }
  }

  stats(sources: readonly ChangeSource[]): Stats[] {
    return sources.map((source) => {
      try {
        const files = this.#filesOf(source);
        return {
          files: files.length,
          ...sumCounts(files.length > FILES_COUNTED ? [] : files.map((file) => this.#countLines(file))),
        };
      } catch {
        // The row's preview says what is wrong.
        return { files: 0, added: 0, removed: 0 };
      }
    });
  }

  paths(source: ChangeSource): string[] {
    return this.#filesOf(source).map(({ path }) => path);
  }

  patch(source: ChangeSource, coloured: boolean): string {
    return readablePatch(patchOf(this.#host, this.#open().project.store, this.#changesOf(source), false), coloured);
  }

  plan(request: Request): CountedPlan {
    const { project, transcripts } = this.#open();
    const plan = planRewind(project, transcripts, request);
    return { plan, counts: plan.files.slice(0, FILES_COUNTED).map((file) => this.#countLines(file)) };
  }

  async save(message: string): Promise<string> {
    return (await saveCheckpoint(this.#open().project, { message })).id;
  }

  pin(name: string, checkpoint: string): Promise<void> {
    return pin(this.#open().project, name, checkpoint);
  }

  unpin(name: string): Promise<string> {
    return unpin(this.#open().project, name);
  }

  branches(): BranchNode[] {
    return branchTree(this.#open().project.store);
  }

  createRequest(name: string, from?: string): Request {
    return createRequest(this.#open().project.store, name, from);
  }

  switchRequest(name: string): Request {
    return switchRequest(this.#open().project.store, name);
  }

  mergeRequest(name: string, tip: Checkpoint): Request {
    return mergeRequest(this.#open().project, name, tip);
  }

  pickRequest(id: string): Request {
    const { store } = this.#open().project;
    return pickRequest(store, resolveReference(store, id, this.#host.now()));
  }

  deleteBranch(name: string): Promise<string> {
    return deleteBranch(this.#open().project, name);
  }

  #open(): { project: Project; transcripts: Transcripts } {
    if (this.#opened) return this.#opened;
    const project = openOrCreateProject(this.#host);
    this.#opened = { project, transcripts: new Transcripts(project.store) };
    return this.#opened;
  }

  #changesOf(source: ChangeSource): Change[] {
    const read = (): readonly Change[] => {
      if ('changes' in source) return source.changes;
      if ('spans' in source) return source.spans.length === 0 ? [] : changesOf(this.#open().project.store, source);
      const { project } = this.#open();
      return comparison(project.store, source.from, source.to === 'now' ? takeSnapshot(project) : source.to);
    };
    return read().filter(({ path }) => isSelected(path, source.paths ?? []));
  }

  #filesOf(source: ChangeSource): ChangedFile[] {
    return this.#files.remember(source.key, () => {
      const changes = this.#changesOf(source);
      return changes.length === 0 ? [] : withRenames(this.#open().project.store, changes);
    });
  }

  #countLines(change: Change): LineCounts {
    return this.#counts.remember(`${change.before?.id}:${change.after?.id}`, () =>
      countLines(this.#host, this.#open().project.store, change),
    );
  }

  /** Some agents' hooks do not carry the reply. */
  #withReply(turn: TurnSource): TurnSource {
    if (turn.reply !== undefined) return turn;
    return { ...turn, reply: lastReply(this.#turnOf(turn)) };
  }

  #turnOf({ anchor, isEarlier }: TurnSource): Utterance[] | null {
    return isEarlier ? this.#earlier.turnAt(anchor) : this.#open().transcripts.turnAt(anchor);
  }

  #build(spec: DocumentSpec): Document {
    const { width } = spec;
    if (spec.kind === 'conversation')
      return conversationDocument(spec.turn, this.#turnOf(spec.turn), spec.unfolded, width);
    if (spec.kind === 'preview' && spec.turn?.isEarlier)
      return documentOfLines([
        ...snippet(this.#withReply(spec.turn), width),
        ...recordedEdits(this.#turnOf(spec.turn), width),
      ]);
    const files = this.#filesOf(spec.source);
    const reader: DiffReader = {
      content: (file) => diffContent(this.#host, this.#open().project.store, file),
      counts: (file) => this.#countLines(file),
    };
    const nothing = files.length === 0 ? paragraph('No files changed.', width, 'muted') : [];
    if (spec.kind === 'diff')
      return new DiffDocument([...fileList(files, reader, width), ...nothing], files, reader, spec.options, width);
    const opening = [
      ...(spec.turn ? snippet(this.#withReply(spec.turn), width) : []),
      ...(spec.remark ? paragraph(spec.remark, width, 'muted') : []),
    ];
    return new DiffDocument(
      [...opening, ...(spec.remark && !spec.turn ? [] : nothing)],
      files,
      reader,
      PREVIEW_OPTIONS,
      width,
    );
  }
}
