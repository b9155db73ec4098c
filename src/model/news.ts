// What operations have done that a conversation's model does not know of.
//
// The journal is read back from a prompt to the one before it in the same conversation:
//
//   1 prompt "add login"    the model writes login.ts
//   2 back --code           deletes login.ts
//   3 prompt "try again"    news: login.ts is gone
//   4 prompt "and test it"  no news, since no operation lies between 3 and 4
//
// A rewind to before 3 makes the model forget what it was told there. The next prompt then reads back to 1, and the news
// is told again.

import { sameHead } from '../adapters/git/repository.ts';
import { comparePaths } from '../base/project-paths.ts';
import type { Change } from '../store/changes.ts';
import { completionOf, intentOf, isLocal } from '../store/checkpoint-facts.ts';
import type { Checkpoint, Completion, GitHead, Intent } from '../store/entries.ts';
import { isReversal, type LocalCheckpoint } from '../store/entries.ts';
import type { CheckpointId, ConversationId, SessionId } from '../store/ids.ts';
import type { Snapshot } from '../store/snapshot.ts';
import type { Store } from '../store/store.ts';
import { sameItem } from '../store/trees.ts';
import { startsAfresh } from './boundaries.ts';
import type { Placed } from './lineage.ts';
import { Lineage } from './lineage.ts';
import { isFirstVisit, isFromListener, type Listener, recentCheckpoints, wasTold } from './listener.ts';
import { pathsOf, type Span, spansBetween } from './spans.ts';
import { Timeline } from './timeline.ts';

export interface News {
  /** The operations that made the changes, oldest first. */
  readonly operations: readonly Pick<Checkpoint, 'description' | 'time'>[];
  /** The conversation itself went back. */
  readonly hasMoved: boolean;
  /** An operation moved git's refs, and not the conversation with them. */
  readonly hasGitMoved: boolean;
  /** The conversation went back over commits of its own, and git's HEAD did not return with it. */
  readonly hasGitStayed: boolean;
  /** What the user gave as their reasons. */
  readonly reasons: readonly string[];
  /** Each `before` is the file as the model knows it. */
  readonly changes: readonly Change[];
}

type Present = Snapshot & { readonly git?: GitHead };

/** Gathers the news. It is given the checkpoints before a prompt, newest first. */
class NewsReader {
  readonly #store: Store;
  readonly #listener: Listener;
  readonly #conversation: ConversationId;
  /** The files as the prompt found them. */
  readonly #present: Present;
  /** The session that the conversation was in at the point that the reader has reached. */
  #session: SessionId | undefined;
  /** For each file that may have changed behind the model's back, the state in which it last knew it. */
  readonly #known = new Map<string, Snapshot>();
  /** The target of the rewind that the reader is passing over. */
  #target: CheckpointId | undefined;
  #afterOperations: Snapshot | undefined;
  /** The safety checkpoints of operations that have been taken back, and so are no news. */
  readonly #reversed = new Set<CheckpointId>();
  /** Newest first, each with the files that it wrote. */
  #operations: { readonly checkpoint: Checkpoint; readonly paths: readonly string[] }[] = [];
  readonly #reasons: string[] = [];
  #hasMoved = false;
  #hasGitMoved = false;
  #hasForgottenCommits = false;
  #hasGitStayed = false;

  constructor(store: Store, listener: Listener, present: Present) {
    this.#store = store;
    this.#listener = listener;
    this.#conversation = listener.conversation;
    this.#session = listener.session;
    this.#present = present;
  }

  /** False when there is no need to read further. */
  read({ checkpoint, rewound }: Placed<LocalCheckpoint>, parent: Checkpoint | undefined): boolean {
    const isOwn = checkpoint.conversation === this.#conversation;
    if (checkpoint.id === this.#target) this.#returnTo(checkpoint);
    if (wasTold(checkpoint, rewound, this.#listener) || (isOwn && !rewound && this.#isUsersFreshStart(checkpoint)))
      return false;
    if (checkpoint.continues && checkpoint.anchor?.session === this.#session) this.#session = checkpoint.continues;
    if (!parent) return false;

    // A rewind in another place may have left no checkpoint here, but the model has forgotten what it took away.
    const isAcross = this.#listener.heard !== undefined;
    const isBeforeMove = isAcross && isOwn && rewound;
    if (isOwn && this.#target !== undefined && checkpoint.commits?.some(({ step }) => step))
      this.#hasForgottenCommits = true;
    const completes = completionOf(checkpoint);
    if (completes || isBeforeMove) this.#afterOperations ??= checkpoint;
    const spans = spansBetween(parent, checkpoint, checkpoint.authors);
    for (const span of spans) {
      const { by, conversation } = span.author;
      const isRewound = this.#target !== undefined || (isAcross && this.#isRewound(span));
      const isForgotten = isRewound && by === 'agent' && conversation === this.#conversation;
      if (by === 'rewind' || isForgotten) for (const path of pathsOf(this.#store, span)) this.#known.set(path, parent);
    }
    // Another conversation's operations are not undone by a rewind of this one.
    if (!completes || (isOwn && this.#target !== undefined)) return true;
    return this.#readOperation(checkpoint, completes, isBeforeMove ? undefined : intentOf(parent), spans);
  }

  /** An agent gets to the empty session that a rewind has left by clearing the one that it has, as the user would. */
  #isUsersFreshStart(start: LocalCheckpoint): boolean {
    if (!startsAfresh(start)) return false;
    for (const checkpoint of start.continues ? Timeline.of(this.#store).newestFirst() : []) {
      const { anchor } = checkpoint;
      if (anchor?.session === start.continues) return !completionOf(checkpoint) || anchor?.message !== undefined;
    }
    return true;
  }

  #isRewound({ author: { turn, step } }: Span): boolean {
    const work = Timeline.of(this.#store).find(step ?? turn);
    return work !== undefined && Lineage.of(this.#store).standingOf(work).rewound;
  }

  #returnTo(target: Checkpoint): void {
    for (const path of this.#known.keys()) this.#known.set(path, target);
    this.#hasGitStayed = this.#hasForgottenCommits && !sameHead(target.git, this.#present.git);
    this.#session = target.anchor?.session;
    this.#target = undefined;
  }

  #readOperation(
    checkpoint: Checkpoint,
    completion: Completion,
    intent: Intent | undefined,
    spans: readonly Span[],
  ): boolean {
    const { kind, target, safety, abandons } = completion;
    const isOwn = checkpoint.conversation === this.#conversation;
    // An agent that was never restarted goes on in the old session, which remembers everything.
    const isMove = isOwn && abandons !== undefined && checkpoint.anchor?.session === this.#session;
    if (!this.#reversed.has(safety)) {
      if (isReversal(kind)) this.#reversed.add(target);
      if (isOwn && intent?.reason) this.#reasons.unshift(intent.reason);
      if (isMove) this.#hasMoved = true;
      else if (intent?.code) {
        const paths = spans.flatMap((span) => pathsOf(this.#store, span));
        this.#hasGitMoved ||= intent.git === true;
        this.#operations.push({ checkpoint, paths });
      }
    } else {
      // The model has not heard of this one, so its undoing is no news either.
      this.#operations = this.#operations.filter((later) => completionOf(later.checkpoint)?.target !== safety);
    }
    if (!isMove) return true;
    this.#target = target;
    const found = Timeline.of(this.#store).find(target);
    if (found && isLocal(found) && target !== safety) return true;
    // Nothing here tells which files a conversation from elsewhere knows.
    this.#known.clear();
    return false;
  }

  get news(): News {
    const fileIn = (snapshot: Snapshot, path: string) => this.#store.snapshots.view(snapshot).file(path);
    const afterOperations = this.#afterOperations ?? this.#present;
    const changes = [...this.#known]
      .map(([path, snapshot]) => ({ path, before: fileIn(snapshot, path), after: fileIn(this.#present, path) }))
      .filter(({ path, before, after }) => !sameItem(before, after) && !sameItem(before, fileIn(afterOperations, path)))
      .sort((a, b) => comparePaths(a.path, b.path));
    const changed = new Set(changes.map(({ path }) => path));
    const causes = this.#operations.filter(({ paths }) => paths.some((path) => changed.has(path)));
    return {
      operations: causes.map(({ checkpoint: { description, time } }) => ({ description, time })).reverse(),
      hasMoved: this.#hasMoved,
      hasGitMoved: this.#hasGitMoved,
      hasGitStayed: this.#hasGitStayed,
      reasons: this.#reasons,
      changes,
    };
  }
}

/** The news for the prompt that a session has just sent. Null when there can be none, or that prompt was not recorded. */
export function newsFor(store: Store, listener: Listener): News | null {
  const { undo, redo, head } = store.summary();
  if (!head || (undo.length + redo.length === 0 && !listener.heard)) return null;
  let reader = listener.isElsewhere ? new NewsReader(store, listener, head) : undefined;
  let unread: Placed<LocalCheckpoint> | undefined;
  for (const placed of recentCheckpoints(store)) {
    const { checkpoint } = placed;
    if (reader) {
      if (unread && !reader.read(unread, checkpoint)) return reader.news;
      unread = placed;
    } else if (isFromListener(checkpoint, listener)) {
      if (checkpoint.trigger !== 'prompt' || isFirstVisit(checkpoint)) return null;
      reader = new NewsReader(store, listener, checkpoint);
    }
  }
  if (unread) reader?.read(unread, undefined);
  return reader?.news ?? null;
}
