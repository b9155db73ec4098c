// Everything that the browser asks for and that may take time. In the program it runs in a thread of its own.

import type { Utterance } from '../../../adapters/agents/turn.ts';
import { lastReply } from '../../../adapters/agents/turn.ts';
import { BoundedCache } from '../../../base/bounded-cache.ts';
import { describeError } from '../../../base/errors.ts';
import type { Host } from '../../../base/host.ts';
import { isSelected } from '../../../base/project-paths.ts';
import type { BranchNode } from '../../../model/branch-tree.ts';
import type { ChangedFile } from '../../../model/renames.ts';
import { EarlierConversations } from '../../../operations/inspect/earlier.ts';
import { type LineCounts, sumCounts } from '../../../operations/inspect/line-diff.ts';
import { readablePatch } from '../../../operations/inspect/readable-patch.ts';
import type { Row } from '../../../operations/inspect/rows.ts';
import { Project } from '../../../operations/project.ts';
import type { Plan } from '../../../operations/rewind/plan.ts';
import type { ExecutionOptions, OperationRequest } from '../../../operations/rewind/request.ts';
import type { Change } from '../../../store/changes.ts';
import type { CheckpointId } from '../../../store/ids.ts';
import { projectAt } from '../../../store/locations.ts';
import type { Omitted } from '../../../store/private-files.ts';
import { describeNote } from '../../wording/notes.ts';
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
  readonly vanished?: readonly Omitted[];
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
  #opened: Project | undefined;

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
          vanished: this.#vanishedIn(source),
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

  patch(source: ChangeSource, coloured: boolean, showsPrivate = false): string {
    const isHidden = showsPrivate ? () => false : undefined;
    return readablePatch(this.#project.patch(this.#changesOf(source), { isFor: 'people' }, isHidden), coloured);
  }

  plan(request: OperationRequest, options: ExecutionOptions): CountedPlan {
    const plan = this.#project.plan(request, options);
    return { plan, counts: plan.files.slice(0, FILES_COUNTED).map((file) => this.#countLines(file)) };
  }

  async save(message: string): Promise<CheckpointId> {
    return (await this.#project.save({ message })).id;
  }

  pin(name: string, checkpoint: CheckpointId): Promise<void> {
    return this.#project.pin(name, checkpoint);
  }

  unpin(name: string): Promise<CheckpointId> {
    return this.#project.unpin(name);
  }

  branches(): BranchNode[] {
    return this.#project.branches();
  }

  deleteBranch(name: string): Promise<CheckpointId> {
    return this.#project.deleteBranch(name);
  }

  /** It is opened on first use, so that only looking at earlier conversations makes no store. */
  get #project(): Project {
    this.#opened ??= Project.openOrCreate(this.#host);
    return this.#opened;
  }

  #changesOf(source: ChangeSource): Change[] {
    const paths = source.paths ?? [];
    if ('from' in source) return this.#project.diff(source.from, source.to, paths);
    if ('changes' in source) return source.changes.filter(({ path }) => isSelected(path, paths));
    if (source.spans.length === 0) return [];
    return this.#project.changesOf(source).filter(({ path }) => isSelected(path, paths));
  }

  #vanishedIn(source: ChangeSource): Omitted[] {
    return 'spans' in source && source.between ? this.#project.vanished(...source.between) : [];
  }

  #filesOf(source: ChangeSource): ChangedFile[] {
    return this.#files.remember(source.key, () => {
      const changes = this.#changesOf(source);
      return changes.length === 0 ? [] : this.#project.withRenames(changes);
    });
  }

  #countLines(change: Change): LineCounts {
    return this.#counts.remember(`${change.before?.id}:${change.after?.id}`, () => this.#project.countLines(change));
  }

  /** Some agents' hooks do not carry the reply. */
  #withReply(turn: TurnSource): TurnSource {
    if (turn.reply !== undefined) return turn;
    return { ...turn, reply: lastReply(this.#turnOf(turn)) };
  }

  #turnOf({ anchor, isEarlier }: TurnSource): Utterance[] | null {
    return isEarlier ? this.#earlier.turnAt(anchor) : this.#project.turnAt(anchor);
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
      content: (file) => this.#project.content(file),
      counts: (file) => this.#countLines(file),
    };
    const nothing = files.length === 0 ? paragraph('No files changed.', width, 'muted') : [];
    if (spec.kind === 'diff')
      return new DiffDocument([...fileList(files, reader, width), ...nothing], files, reader, spec.options, width);
    const vanished = this.#vanishedIn(spec.source);
    const opening = [
      ...(spec.turn ? snippet(this.#withReply(spec.turn), width) : []),
      ...(spec.remark ? paragraph(spec.remark, width, 'muted') : []),
      ...(vanished.length > 0 ? paragraph(describeNote({ kind: 'vanished', paths: vanished }), width, 'warning') : []),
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
