// The journal as git commits: one for each turn, for the user's own edits, and for each save and operation.

import { headline, printable, printableLines } from '../../base/text.ts';
import { turnEndedAt } from '../../model/boundaries.ts';
import type { Commit, Share } from '../../model/commit-grouper.ts';
import { CommitGrouper } from '../../model/commit-grouper.ts';
import { pathsOf, spansBetween } from '../../model/spans.ts';
import { Timeline } from '../../model/timeline.ts';
import { authorsOf, completionOf, promptOf, replyAt } from '../../store/checkpoint-facts.ts';
import { writeCommit } from '../../store/commits.ts';
import type { Archive, Authorship, Checkpoint } from '../../store/entries.ts';
import { branchOf } from '../../store/entries.ts';
import type { CheckpointId } from '../../store/ids.ts';
import { shortId } from '../../store/ids.ts';
import type { ObjectId } from '../../store/object-id.ts';
import { EMPTY_TREE } from '../../store/object-id.ts';
import type { Store } from '../../store/store.ts';
import { FOLDER, PLAIN } from '../../store/trees.ts';

/** The end of one branch: its commit, and the three trees in it. */
export interface BranchTip {
  readonly commit: ObjectId;
  readonly files: ObjectId;
  readonly conversation?: ObjectId;
  readonly transcript?: ObjectId;
}

export interface RefUpdate {
  readonly branch: string;
  readonly from: ObjectId | undefined;
  readonly to: ObjectId;
  readonly checkpoint: Checkpoint;
  readonly subject: string;
}

/**
 * An entry refers to something from before the bookmark, so the history has to be built from the start of the journal.
 */
export class NeedsWholeJournal extends Error {}

const EDIT_MESSAGES: Readonly<Record<Authorship['by'], string>> = {
  user: 'Your edits',
  git: "Changes that came with a move of git's HEAD",
  uncertain: 'Changes of uncertain origin',
  agent: 'Earlier work of an agent',
  rewind: 'A restore that was cut short',
};

function messageOf({ subject, checkpoint }: Commit): string {
  if (subject.kind === 'edits') {
    const isWatched = subject.by === 'user' && checkpoint.trigger === 'watch' && checkpoint.major;
    return isWatched ? checkpoint.description : EDIT_MESSAGES[subject.by];
  }
  if (subject.kind !== 'turn') return checkpoint.description;
  const prompt = promptOf(subject.start)?.trim() ?? 'Work with no recorded prompt';
  const title = headline(prompt, 72) || 'An empty prompt';
  const reply = turnEndedAt(checkpoint) === subject.start.id ? replyAt(checkpoint) : undefined;
  return [title, title === prompt ? '' : prompt, reply].filter(Boolean).join('\n\n');
}

export class CommitBuilder {
  readonly lines: Map<string, BranchTip>;
  moves: RefUpdate[] = [];
  readonly #store: Store;
  readonly #archives: ReadonlyMap<CheckpointId, Archive>;
  readonly #grouper: CommitGrouper;
  readonly #lineAt = new Map<CheckpointId, BranchTip | undefined>();
  readonly #isWhole: boolean;
  #previous: Checkpoint | undefined;

  /** Without `lines`, it must be given the journal from its start. */
  constructor(
    store: Store,
    archives: ReadonlyMap<CheckpointId, Archive>,
    lines?: Iterable<readonly [string, BranchTip]>,
  ) {
    this.#store = store;
    this.#archives = archives;
    this.#grouper = new CommitGrouper(store);
    this.lines = new Map(lines);
    this.#isWhole = !lines;
  }

  /** No turn is going on, so `lines` is all that a later builder needs. */
  get isIdle(): boolean {
    return this.#grouper.isIdle;
  }

  add(checkpoint: Checkpoint): void {
    const branch = branchOf(checkpoint);
    const isFirst = !this.lines.has(branch) && !completionOf(checkpoint);
    if (isFirst)
      this.#write({ subject: { kind: 'save' }, checkpoint, files: new Map(), isWhole: true }, 'First snapshot');
    for (const commit of this.#grouper.add(checkpoint, isFirst ? [] : this.#sharesOf(checkpoint))) {
      if (!isFirst || commit.subject.kind !== 'save') this.#write(commit, messageOf(commit));
    }
    this.#lineAt.set(checkpoint.id, this.lines.get(branch));
    this.#previous = checkpoint;
  }

  /** Commits what the turns that have not ended have changed so far. */
  finish(): void {
    for (const commit of this.#grouper.finish()) this.#write(commit, messageOf(commit));
  }

  #sharesOf(checkpoint: Checkpoint): Share[] {
    if (!authorsOf(checkpoint)) return [];
    const parent = this.#previous ?? Timeline.of(this.#store).find(checkpoint.parent) ?? checkpoint;
    const spans = spansBetween(parent, checkpoint, authorsOf(checkpoint));
    return spans.map((span) => ({ author: span.author, paths: pathsOf(this.#store, span) }));
  }

  /**
   * Clean-up may delete the branch's commits, so they are also dropped from the reflog and the commit index. That takes
   * a rebuild.
   */
  deleteBranch(name: string): void {
    if (!this.#isWhole) throw new NeedsWholeJournal();
    this.lines.delete(name);
    this.moves = this.moves.filter(({ branch }) => branch !== name);
  }

  #lineOf(id: CheckpointId): BranchTip | undefined {
    if (!this.#lineAt.has(id) && !this.#isWhole) throw new NeedsWholeJournal();
    return this.#lineAt.get(id);
  }

  /** A folder for each day keeps the trees small that every turn writes again. */
  #withTurn(conversation: ObjectId | undefined, { id, time }: Checkpoint, turn: ObjectId): ObjectId {
    const { trees } = this.#store;
    const [day, name] = [time.slice(0, 10), `${time.slice(11, 19).replaceAll(':', '')}-${shortId(id)}.md`];
    const days = new Map(trees.read(conversation ?? null));
    const turns = new Map(trees.read(days.get(day)?.id ?? null)).set(name, { mode: PLAIN, id: turn });
    return trees.write(days.set(day, { mode: FOLDER, id: trees.write(turns) }));
  }

  #write({ subject, checkpoint, files: changed, isWhole }: Commit, message: string): void {
    const { id, time } = checkpoint;
    const branch = branchOf(checkpoint);
    const completes = subject.kind === 'operation' ? completionOf(checkpoint) : undefined;
    const line = this.lines.get(branch) ?? (completes && this.#lineOf(completes.target));
    const files = isWhole || completes || !line ? checkpoint.tree : this.#store.trees.patch(line.files, changed);
    const isEmpty = files === this.lines.get(branch)?.files;
    if (isEmpty && (subject.kind === 'edits' || (completes && !completes.abandons))) return;
    const archive = subject.kind === 'edits' ? undefined : this.#archives.get(id);
    const conversation = archive?.turn
      ? this.#withTurn(line?.conversation, checkpoint, archive.turn)
      : line?.conversation;
    const parts = { files, conversation, transcript: archive?.tree ?? line?.transcript };
    const items = Object.entries(parts).flatMap(([name, tree]) =>
      tree && tree !== EMPTY_TREE ? [[name, { mode: FOLDER, id: tree }] as const] : [],
    );
    const merged = completes?.kind === 'merge' ? this.#lineOf(completes.target) : undefined;
    const commit = writeCommit(this.#store, {
      tree: this.#store.trees.write(items),
      parents: [...new Set([line?.commit, merged?.commit])].filter((parent) => parent !== undefined),
      author: (subject.kind === 'turn' && subject.start.anchor?.agent) || 'you',
      time,
      message: `${printableLines(message)}\n\nCheckpoint: ${id}`,
    });
    this.moves.push({
      branch,
      from: this.lines.get(branch)?.commit,
      to: commit,
      checkpoint,
      subject: printable(message.split('\n', 1)[0] ?? ''),
    });
    this.lines.set(branch, { commit, ...parts });
  }
}
