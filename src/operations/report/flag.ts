// A flag is a fact about a turn that someone who trusts the agent's summary would miss. It is worked out from the recorded
// states when somebody looks, and a false one costs more than a missed one.

import { decodeText } from '../../base/decode.ts';
import { type ChangedFile, withRenames } from '../../model/renames.ts';
import { type Span, spansByPath } from '../../model/spans.ts';
import type { Turn } from '../../model/work.ts';
import type { Change } from '../../store/changes.ts';
import { toolOf } from '../../store/checkpoint-facts.ts';
import type { CheckpointId } from '../../store/ids.ts';
import { EMPTY_TREE } from '../../store/object-id.ts';
import type { Snapshot } from '../../store/snapshot.ts';
import type { Store } from '../../store/store.ts';
import { type Item, isLink } from '../../store/trees.ts';

export type FlagKind =
  | 'tests-stale'
  | 'test-skipped'
  | 'test-removed'
  | 'work-undone'
  | 'collision'
  | 'private-changed'
  | 'outside'
  | 'history-rewritten';

/** What more there is to say of each kind. */
type Particulars =
  | { readonly kind: 'tests-stale' | 'outside' }
  | { readonly kind: 'test-skipped'; readonly tests: readonly string[] }
  | { readonly kind: 'test-removed'; readonly tests: readonly string[]; readonly isWholeFile: boolean }
  | { readonly kind: 'work-undone'; readonly lines: 'written' | 'kept' | 'rejected' | 'stashed' }
  | { readonly kind: 'collision'; readonly other: string }
  | { readonly kind: 'private-changed'; readonly isDeleted: boolean }
  | { readonly kind: 'history-rewritten'; readonly how: 'forced' | 'stash' | 'commits' };

export type Flag = Particulars & { readonly step: CheckpointId; readonly path: string | null };

/** A turn that changes more files than this is read only so far. */
export const MOST_FILES_READ = 500;

/** A turn with the files that it changed. Their versions are looked up only for those that are asked about. */
export class TurnFiles {
  readonly store: Store;
  readonly turn: Turn;
  /** By path, oldest first. */
  readonly spans: ReadonlyMap<string, readonly Span[]>;
  #gained: Set<string> | undefined;
  #renamed: ChangedFile[] | undefined;

  constructor(store: Store, turn: Turn) {
    this.store = store;
    this.turn = turn;
    this.spans = spansByPath(store, turn.spans);
  }

  /** The same without the step that removed the whole worktree, if there is one and its command passes a test. */
  withoutRemoval(test: (command: string) => boolean = () => true): TurnFiles {
    const { store, turn } = this;
    const isRemoval = ({ to, author }: Span) => {
      if (to.tree !== EMPTY_TREE || !store.place.linkedTo) return false;
      const tool = toolOf(turn.steps.find(({ start }) => start.id === author.step)?.start);
      return test(tool?.command ?? tool?.detail ?? '');
    };
    const spans = turn.spans.filter((span) => !isRemoval(span));
    return spans.length === turn.spans.length ? this : new TurnFiles(store, { ...turn, spans });
  }

  get paths(): string[] {
    return [...this.spans.keys()];
  }

  get gained(): ReadonlySet<string> {
    this.#gained ??= this.gainedIn(this.paths);
    return this.#gained;
  }

  /** The lines that one of some files has more often than before the turn, each without its layout. */
  gainedIn(paths: readonly string[]): Set<string> {
    const changes = paths.slice(0, MOST_FILES_READ).map((path) => this.change(path));
    return new Set(changes.flatMap(({ before, after }) => linesGained(this.textOf(before), this.textOf(after))));
  }

  fileAt(snapshot: Snapshot | undefined, path: string): Item | null {
    return snapshot ? this.store.snapshots.view(snapshot).file(path) : null;
  }

  /** From before the first of some spans to after the last. By default those are all that changed the file. */
  change(path: string, spans = this.spans.get(path) ?? []): Change {
    return { path, before: this.fileAt(spans[0]?.from, path), after: this.fileAt(spans.at(-1)?.to, path) };
  }

  /** The same, but a file that the turn has renamed ends under its new name. */
  changeThroughRename(path: string): Change {
    const change = this.change(path);
    if (change.after) return change;
    this.#renamed ??= withRenames(
      this.store,
      this.paths.map((each) => this.change(each)),
    );
    return this.#renamed.find(({ from }) => from === path) ?? change;
  }

  /** It is empty for what is no text of a usual size. */
  textOf(item: Item | null): string {
    return item && !item.pieces && !isLink(item.mode) ? (decodeText(this.store.content(item)) ?? '') : '';
  }

  /** Under a tier that records no steps, the turn stands for them. */
  stepOf(span: Span | undefined): CheckpointId {
    return span?.author.step ?? this.turn.start.id;
  }
}

/** A line that says something by itself, unlike a blank one or a brace. */
export const isTelling = (line: string): boolean => /[\p{L}\p{N}].*[\p{L}\p{N}]/u.test(line);

export const isComment = (line: string): boolean => /^\s*(\/[/*]|#|--|<!--)/.test(line);

/** Without what a formatter changes. */
export const withoutLayout = (text: string): string => text.replace(/[\s'"`,;]/g, '');

function linesGained(before: string, after: string): string[] {
  const counts = new Map<string, number>();
  const linesOf = (text: string) => text.split('\n').map(withoutLayout);
  for (const line of linesOf(before)) counts.set(line, (counts.get(line) ?? 0) + 1);
  return linesOf(after).filter((line) => {
    const left = counts.get(line) ?? 0;
    counts.set(line, left - 1);
    return left <= 0;
  });
}
