// What the user has done, in all of a conversation's projects, that its model has not been told of.

import { join } from 'node:path';
import { commandIn } from '../../base/commands.ts';
import { type Listener, listenersOf } from '../../model/listener.ts';
import { type News, newsFor } from '../../model/news.ts';
import { hasWithdrawnReview, reviewsFor } from '../../model/remarks.ts';
import { isIgnoredChange } from '../../store/changes.ts';
import type { Remark } from '../../store/entries.ts';
import { type SessionId, shortId } from '../../store/ids.ts';
import type { Store } from '../../store/store.ts';
import type { Context } from '../core/context.ts';
import { KnownValues, withHidden } from '../gate/known-values.ts';
import { isSettingsFile } from '../gate/settings-files.ts';
import { credentialsOfSettings } from '../gate/settings-values.ts';

const SECRET_FILES_READ = 200;

export interface Review {
  /** It prints all the remarks. */
  readonly command: string;
  readonly remarks: readonly Remark[];
}

/** A path in another project than the one that the agent is in is given in full. */
export interface PendingNotes {
  readonly news: News | null;
  readonly reviews: readonly Review[];
  readonly isReviewWithdrawn: boolean;
}

/**
 * An operation's description quotes a prompt or a command, which may have given a credential for a private file that the
 * operation changed. The whole gate would cost a hook too much, and the model's provider has had that text already.
 */
function withoutSecrets(store: Store, news: News): News {
  const known = new KnownValues();
  const changes = news.changes.filter((change) => isIgnoredChange(change) && isSettingsFile(change.path));
  for (const { path, before, after } of changes.slice(0, SECRET_FILES_READ))
    for (const item of [before, after])
      if (item?.ignored && !item.pieces) known.add(credentialsOfSettings(path, store.content(item)));
  const hide = (text: string) => withHidden(text, [...known.foundIn(text), ...known.cutShortIn(text)]);
  return { ...news, operations: news.operations.map((each) => ({ ...each, description: hide(each.description) })) };
}

function pendingIn(store: Store, listener: Listener): PendingNotes {
  const { isElsewhere } = listener;
  const placed = <Each extends { readonly path: string }>(each: Each): Each =>
    isElsewhere ? { ...each, path: join(store.project, each.path) } : each;
  const news = newsFor(store, listener);
  const reviews = reviewsFor(store, listener).map(({ id, remarks }) => ({
    command: isElsewhere
      ? commandIn(store.project, 'show', shortId(id), '--stat')
      : `rewind-tui show ${shortId(id)} --stat`,
    remarks: remarks.map(placed),
  }));
  return {
    news: news && { ...withoutSecrets(store, news), changes: news.changes.map(placed) },
    reviews,
    isReviewWithdrawn: news !== null && news.changes.length > 0 && hasWithdrawnReview(store, listener),
  };
}

/** One `back` leaves the same description and reason in each project, so those are told once. */
function joinedNews(all: readonly News[]): News | null {
  if (all.every(({ changes, reasons, hasGitStayed }) => changes.length + reasons.length === 0 && !hasGitStayed))
    return null;
  const inOrder = all.flatMap(({ operations }) => operations).sort((a, b) => a.time.localeCompare(b.time));
  return {
    operations: inOrder.filter(({ description }, index) => description !== inOrder[index + 1]?.description),
    hasMoved: all.some(({ hasMoved }) => hasMoved),
    hasGitMoved: all.some(({ hasGitMoved }) => hasGitMoved),
    hasGitStayed: all.some(({ hasGitStayed }) => hasGitStayed),
    reasons: [...new Set(all.flatMap(({ reasons }) => reasons))],
    changes: all.flatMap(({ changes }) => changes),
  };
}

/** For the prompt that a session has just sent. */
export function pendingNotesFor(project: Context, session: SessionId): PendingNotes {
  const parts = listenersOf(project.store, session).map(({ store, listener }) => pendingIn(store, listener));
  return {
    news: joinedNews(parts.flatMap(({ news }) => news ?? [])),
    reviews: parts.flatMap(({ reviews }) => reviews),
    isReviewWithdrawn: parts.some(({ isReviewWithdrawn }) => isReviewWithdrawn),
  };
}
