// What must stay of the journal when clean-up takes checkpoints, so that the rest still means what it did.
//
// The changes of a checkpoint that goes pass to the next one that stays. That loses nothing unless two authors changed
// the same file in between:
//
//   pin ... 1 Claude edits a.ts ... 2 you edit a.ts ... 3 Claude edits a.ts ... kept
//
// Without the states at 1 and 2, nobody could take back Claude's lines and leave yours. So those two stay as dividers:
// their files and authors, and nothing of their conversation.

import { authorsOf, completionOf, foreignOf, intentOf, isLocal, originOf } from '../store/checkpoint-facts.ts';
import type { Checkpoint } from '../store/entries.ts';
import type { CheckpointId } from '../store/ids.ts';
import type { Store } from '../store/store.ts';
import type { Author } from './attribution.ts';
import { pathsOf, spansBetween } from './spans.ts';

export interface Survivors {
  /** Oldest first. */
  readonly staying: Checkpoint[];
  /** Those among them that stay only to keep two authors apart. */
  readonly dividers: ReadonlySet<CheckpointId>;
}

/** Adds the checkpoints that those in `staying` refer to, such as a step's turn or an operation's target. */
function addNeeded(oldestFirst: readonly Checkpoint[], staying: Set<CheckpointId>): void {
  const byId = new Map<CheckpointId | null | undefined, Checkpoint>(
    oldestFirst.map((checkpoint) => [checkpoint.id, checkpoint]),
  );
  const ends = new Map(oldestFirst.map((checkpoint) => [completionOf(checkpoint)?.safety, checkpoint.id]));
  // A set's iteration also visits what is added on the way.
  for (const id of staying) {
    const checkpoint = byId.get(id);
    const foreign = foreignOf(checkpoint);
    const fork = foreign && originOf(byId.get(foreign.parent)) !== foreign.origin ? foreign.parent : undefined;
    const ofOperation = [intentOf(checkpoint)?.target, completionOf(checkpoint)?.safety, ends.get(id)];
    for (const needed of [fork, foreign?.merged, checkpoint?.turn, ...ofOperation]) {
      if (needed) staying.add(needed);
    }
  }
}

/** An operation says which of the work before it still counts, so it stays for as long as anything older does. */
function addOperations(oldestFirst: readonly Checkpoint[], staying: Set<CheckpointId>): void {
  const local = oldestFirst.filter(isLocal);
  for (let size = -1; size !== staying.size; ) {
    size = staying.size;
    const oldest = local.findIndex(({ id }) => staying.has(id));
    for (const checkpoint of oldest === -1 ? [] : local.slice(oldest)) {
      const { id } = checkpoint;
      const begins = intentOf(checkpoint);
      if (begins) staying.add(id);
    }
    addNeeded(oldestFirst, staying);
  }
}

/** An author without the turn or the step whose checkpoint is going. Authors who differ only in those become one. */
export function lastingAuthor(
  { by, conversation, among, turn, step }: Author,
  staying: ReadonlySet<CheckpointId>,
): Author {
  const ifStaying = (id: CheckpointId | undefined) => (id && staying.has(id) ? id : undefined);
  return { by, conversation, turn: ifStaying(turn), step: ifStaying(step), among };
}

function dividersAmong(
  store: Store,
  local: readonly Checkpoint[],
  staying: ReadonlySet<CheckpointId>,
): Set<CheckpointId> {
  const dividers = new Set<CheckpointId>();
  /** Who has changed each file since the last checkpoint that stays. */
  const changers = new Map<string, string>();
  let previous: Checkpoint | undefined;
  for (const checkpoint of local) {
    if (previous && !(staying.has(previous.id) && staying.has(checkpoint.id))) {
      const changes = spansBetween(previous, checkpoint, authorsOf(checkpoint)).flatMap((span) => {
        const author = JSON.stringify(lastingAuthor(span.author, staying));
        return pathsOf(store, span).map((path) => ({ path, author }));
      });
      if (changes.some(({ path, author }) => (changers.get(path) ?? author) !== author)) {
        dividers.add(previous.id);
        changers.clear();
      }
      for (const { path, author } of changes) changers.set(path, author);
    }
    if (staying.has(checkpoint.id)) changers.clear();
    // What came before the first checkpoint that stays is simply its starting state.
    if (previous || staying.has(checkpoint.id)) previous = checkpoint;
  }
  return dividers;
}

/**
 * The checkpoints that stay when as many as possible of `unwanted` go. Without `keepsAuthors` no dividers stay, so a
 * file with several authors becomes `uncertain`. That is a last resort for meeting the size limit.
 */
export function survivors(
  store: Store,
  oldestFirst: readonly Checkpoint[],
  unwanted: ReadonlySet<CheckpointId>,
  keepsAuthors: boolean,
): Survivors {
  const staying = new Set(oldestFirst.map(({ id }) => id).filter((id) => !unwanted.has(id)));
  addNeeded(oldestFirst, staying);
  if (keepsAuthors) addOperations(oldestFirst, staying);
  const dividers = keepsAuthors ? dividersAmong(store, oldestFirst.filter(isLocal), staying) : new Set<CheckpointId>();
  return { staying: oldestFirst.filter(({ id }) => staying.has(id) || dividers.has(id)), dividers };
}

/** All that a divider keeps of the checkpoint that it was. */
export function asDivider(each: Checkpoint): Checkpoint {
  const { id, parent, time, tree, extra, git, branch } = each;
  const authors = authorsOf(each);
  const description = 'Kept to tell whose changes are whose';
  return {
    type: 'checkpoint',
    id,
    parent,
    time,
    tree,
    extra,
    trigger: 'watch',
    major: false,
    description,
    git,
    branch,
    authors,
  };
}
