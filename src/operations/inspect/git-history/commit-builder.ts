// The journal as git commits: one for each turn, for the user's own edits, and for each save and operation.

import { headline, printable, printableLines } from '../../../base/text.ts';
import { writeCommit } from '../../../store/commits.ts';
import type { Archive, Checkpoint, CheckpointId } from '../../../store/entries.ts';
import { branchOf, shortId } from '../../../store/entries.ts';
import type { ObjectId } from '../../../store/object-id.ts';
import { EMPTY_TREE } from '../../../store/object-id.ts';
import type { Store } from '../../../store/store.ts';
import { FOLDER, PLAIN } from '../../../store/trees.ts';

/** The end of one branch: its commit, and the three trees in it. */
export interface LineEnd {
  readonly commit: ObjectId;
  readonly files: ObjectId;
  readonly conversation?: ObjectId;
  readonly transcript?: ObjectId;
}

/** Plain data, kept from one update to the next. */
export interface BuilderState {
  readonly lines: [branch: string, line: LineEnd][];
  readonly prompts: [turn: CheckpointId, prompt: string][];
}

export interface Move {
  readonly branch: string;
  readonly from: ObjectId | undefined;
  readonly to: ObjectId;
  readonly checkpoint: Checkpoint;
  readonly subject: string;
}

/** What has happened reaches back before the entries that this builder has been given. */
export class NeedsWholeJournal extends Error {}

const PROMPTS_KEPT = 24;

export class CommitBuilder {
  readonly lines: Map<string, LineEnd>;
  moves: Move[] = [];
  readonly #store: Store;
  readonly #prompts: Map<CheckpointId, string>;
  readonly #lineAt = new Map<CheckpointId, LineEnd | undefined>();
  readonly #isWhole: boolean;

  constructor(store: Store, state?: BuilderState) {
    this.#store = store;
    this.lines = new Map(state?.lines);
    this.#prompts = new Map(state?.prompts);
    this.#isWhole = !state;
  }

  get state(): BuilderState {
    return { lines: [...this.lines], prompts: [...this.#prompts].slice(-PROMPTS_KEPT) };
  }

  add(checkpoint: Checkpoint, archive: Archive | undefined): void {
    const { id, prompt, completes } = checkpoint;
    const branch = branchOf(checkpoint);
    if (prompt !== undefined) this.#prompts.set(id, prompt);
    const line = this.lines.get(branch) ?? (completes && this.#lineOf(completes.target));
    const message = this.#messageFor(checkpoint, line);
    if (message !== undefined) this.#commit(checkpoint, line, message, archive);
    this.#lineAt.set(id, this.lines.get(branch));
  }

  /** Its commits leave the reflog and the index too, for clean-up may take them. */
  deleteBranch(name: string): void {
    if (!this.#isWhole) throw new NeedsWholeJournal();
    this.lines.delete(name);
    this.moves = this.moves.filter(({ branch }) => branch !== name);
  }

  #lineOf(id: CheckpointId): LineEnd | undefined {
    if (!this.#lineAt.has(id) && !this.#isWhole) throw new NeedsWholeJournal();
    return this.#lineAt.get(id);
  }

  #messageFor(
    { trigger, description, tree, turn, reply, authors, completes }: Checkpoint,
    line: LineEnd | undefined,
  ): string | undefined {
    const prompt = trigger === 'stop' && turn ? this.#prompts.get(turn) : undefined;
    if (prompt !== undefined) {
      this.#prompts.delete(turn ?? '');
      const subject = headline(prompt, 72) || 'An empty prompt';
      return [subject, subject === prompt.trim() ? '' : prompt.trim(), reply].filter(Boolean).join('\n\n');
    }
    if (!line) return completes ? description : 'First snapshot';
    if (trigger === 'manual' || (completes && (completes.abandons || tree !== line.files))) return description;
    if (tree === line.files) return undefined;
    if (trigger === 'watch' || trigger === 'safety' || trigger === 'stop') return description;
    if (trigger !== 'prompt') return undefined;
    return authors?.every(({ by }) => by === 'user') ? 'Your edits' : 'Changes between turns';
  }

  /** A folder for each day keeps the trees small that every turn writes again. */
  #withTurn(conversation: ObjectId | undefined, { id, time }: Checkpoint, turn: ObjectId): ObjectId {
    const { trees } = this.#store;
    const [day, name] = [time.slice(0, 10), `${time.slice(11, 19).replaceAll(':', '')}-${shortId(id)}.md`];
    const days = new Map(trees.read(conversation ?? null));
    const turns = new Map(trees.read(days.get(day)?.id ?? null)).set(name, { mode: PLAIN, id: turn });
    return trees.write(days.set(day, { mode: FOLDER, id: trees.write(turns) }));
  }

  #commit(checkpoint: Checkpoint, line: LineEnd | undefined, message: string, archive: Archive | undefined): void {
    const { id, tree: files, time, trigger, anchor, completes } = checkpoint;
    const branch = branchOf(checkpoint);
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
      author: (trigger === 'stop' && anchor?.agent) || 'you',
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
