// The work that changed a file or a folder.

import { isSelected } from '../base/project-paths.ts';
import { changesBetween } from '../store/changes.ts';
import { authorsOf, isLocal, stepEndedAt } from '../store/checkpoint-facts.ts';
import type { Authorship, Checkpoint } from '../store/entries.ts';
import type { Store } from '../store/store.ts';
import type { Reading } from './reading.ts';
import { withRenames } from './renames.ts';
import { pathsOf, type Span, spansBetween } from './spans.ts';
import { JournalWindow } from './window.ts';
import type { Step, Work } from './work.ts';
import { listedAs } from './work.ts';

export interface FileEvent {
  readonly checkpoint: Checkpoint;
  readonly rewound: boolean;
  /** The work that is listed under this checkpoint and changed one of the paths. It may be empty. */
  readonly work: readonly (Work | Step)[];
}

/** The work that each checkpoint stands for in a list. */
function byCheckpoint(reading: Reading): Map<Checkpoint, (Work | Step)[]> {
  const listed = new Map<Checkpoint, (Work | Step)[]>();
  const add = (checkpoint: Checkpoint, work: Work | Step) =>
    listed.set(checkpoint, [...(listed.get(checkpoint) ?? []), work]);
  for (const work of reading.work) {
    add(listedAs(work), work);
    if (work.kind !== 'turn') continue;
    for (const step of work.steps) {
      add(step.start, step);
      if (stepEndedAt(step.end) === step.start.id) add(step.end, step);
    }
  }
  return listed;
}

/** Decides whether what a span did to some of its paths is of interest, as for `log -S`. */
type SpanFilter = (span: Span, paths: readonly string[]) => boolean;

/** The paths whose history is wanted. They change to the files' earlier names as the reader goes back in time. */
class FollowedPaths {
  readonly #store: Store;
  readonly #counts: SpanFilter;
  #paths: readonly string[];
  /** The authorships, among those passed so far, that changed one of the files. */
  readonly #touching = new Set<Authorship>();

  constructor(store: Store, paths: readonly string[], counts: SpanFilter) {
    this.#store = store;
    this.#counts = counts;
    this.#paths = paths;
  }

  /**
   * Notes which of a checkpoint's spans changed the files, and then follows any rename in it. Call it for each
   * checkpoint, newest first, and before `isTouchedBy`, because a span must be matched against the names of its own
   * time.
   */
  pass(checkpoint: Checkpoint, parent: Checkpoint, followsRenames: boolean): void {
    const touching = spansBetween(parent, checkpoint, authorsOf(checkpoint)).filter((span) => this.#changes(span));
    for (const { author } of touching) this.#touching.add(author);
    if (!followsRenames || touching.length === 0) return;
    const files = withRenames(this.#store, changesBetween(this.#store, parent, checkpoint));
    this.#paths = this.#paths.map((path) => files.find((file) => file.path === path)?.from ?? path);
  }

  isTouchedBy(work: Work | Step): boolean {
    if (!isLocal(work.start)) return work.spans.some((span) => this.#changes(span));
    return work.spans.some(({ author }) => this.#touching.has(author));
  }

  #changes(span: Span): boolean {
    const selected = pathsOf(this.#store, span).filter((path) => isSelected(path, this.#paths));
    return selected.length > 0 && this.#counts(span, selected);
  }
}

/**
 * Every checkpoint, newest first, with whatever it stands for that changed one of the paths. The journal is read only
 * as far as the caller goes. A rename is followed when both its halves are in one checkpoint.
 */
export function* historyOf(
  store: Store,
  paths: readonly string[],
  followsRenames = false,
  counts: SpanFilter = () => true,
): Generator<FileEvent> {
  const window = new JournalWindow(store);
  const followed = new FollowedPaths(store, paths, counts);
  for (let done = 0; ; window.readOlder()) {
    const { checkpoints, isWhole } = window;
    const reading = window.read();
    const listed = byCheckpoint(reading);
    const local = checkpoints.filter(isLocal);
    const parents = new Map<Checkpoint, Checkpoint | undefined>(
      local.map((checkpoint, index) => [checkpoint, local[index - 1]]),
    );
    for (const checkpoint of checkpoints.slice(0, checkpoints.length - done).reverse()) {
      const parent = parents.get(checkpoint);
      // What it changed is not known until its parent has been read.
      if (!parent && !isWhole && (isLocal(checkpoint) || !checkpoints.some(({ id }) => id === checkpoint.parent)))
        break;
      if (parent) followed.pass(checkpoint, parent, followsRenames);
      const work = listed.get(checkpoint)?.filter((each) => followed.isTouchedBy(each)) ?? [];
      yield { checkpoint, rewound: reading.isRewound(checkpoint.id), work };
      done++;
    }
    if (isWhole) return;
  }
}
