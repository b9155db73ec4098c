// Records where a conversation's tip is. Every store that the conversation has worked in gets each such line, so that
// each can tell by itself what is rewound.

import fs from 'node:fs';
import { linkedWorktreesOf } from '../../adapters/workspace/linked-worktrees.ts';
import { describeError } from '../../base/errors.ts';
import { Timeline } from '../../model/timeline.ts';
import { type SessionRef, sessionRefOf, type Tip, type TipEntry } from '../../store/entries.ts';
import type { CheckpointId, ConversationId } from '../../store/ids.ts';
import { recordProblem } from '../../store/problems.ts';
import type { SessionState } from '../../store/session-state.ts';
import type { Store } from '../../store/store.ts';
import { joinConversation, otherPlacesOf, recordVisit, visitsOf } from '../../store/visits.ts';
import type { Transaction } from '../core/transaction.ts';

/** Gives another store the lines about a conversation that it lacks. They hold ids and paths, and nothing that was said. */
export function copyTips(from: Store, to: Store, conversation: ConversationId): void {
  if (from.folder === to.folder) return;
  const theirs = JSON.stringify(Timeline.of(to).lineage.latestOf(conversation));
  const missing: TipEntry[] = [];
  for (const entry of Timeline.of(from).tips()) {
    if (entry.conversation !== conversation) continue;
    if (JSON.stringify(entry) === theirs) break;
    missing.push(entry);
  }
  if (missing.length === 0) return;
  to.appendTips(missing.reverse());
  to.journal.flush();
}

/** For a line that has just been added here. */
export function shareTip(store: Store, { session, conversation, opens }: TipEntry): void {
  const { host, project } = store;
  if (!opens) {
    joinConversation(host, session, conversation);
    if (visitsOf(host, conversation).current !== project) recordVisit(host, conversation, { project, isCurrent: true });
  }
  for (const other of otherPlacesOf(store, conversation)) {
    try {
      copyTips(store, other, conversation);
    } catch (error) {
      // It is made up for when the conversation next comes there.
      recordProblem(host, { folder: other.project, message: describeError(error) });
    }
  }
}

/** The line that makes a checkpoint the start of its session's next turn. */
export function openingOf(
  store: Store,
  session: SessionRef,
  conversation: ConversationId,
  turn: CheckpointId,
  previous: Tip | null,
): TipEntry {
  const linked = linkedWorktreesOf(store.project).map(({ path }) => path);
  const worktrees = linked.filter((path) => fs.existsSync(path));
  const opens = { previous, project: store.project, worktrees: worktrees.length > 0 ? worktrees : undefined };
  return { type: 'tip', ...sessionRefOf(session), conversation, tip: { turn }, opens };
}

function tipWithout(store: Store, tip: Tip | null, dropped: readonly CheckpointId[]): Tip | null {
  const turns = [...Timeline.of(store).lineage.turnsUpTo(tip)];
  const earliest = turns.findLast(({ id }) => dropped.includes(id));
  return earliest ? earliest.previous : tip;
}

/** Records that the agent has itself taken its latest turns out of a session. */
export function recordDropped(project: Transaction, state: SessionState, dropped: readonly CheckpointId[]): void {
  if (dropped.length === 0) return;
  const { store } = project;
  const { anchor, conversation } = state;
  const tip = tipWithout(store, Timeline.of(store).lineage.tipOfSession(anchor.session), dropped);
  const entry: TipEntry = { type: 'tip', ...sessionRefOf(anchor), conversation, tip, isAgentsOwn: true };
  project.append(entry);
  shareTip(store, entry);
}

/** Unless a mod tells of it, the agent's own rewind shows only as the next turn ends. That turn's line is then corrected. */
export function withoutDropped(
  store: Store,
  conversation: ConversationId,
  dropped: readonly CheckpointId[],
): TipEntry | null {
  if (dropped.length === 0) return null;
  const lineage = Timeline.of(store).lineage;
  const latest = lineage.latestOf(conversation);
  if (!latest?.opens) return null;
  const previous = tipWithout(store, latest.opens.previous, dropped);
  return { ...latest, opens: { ...latest.opens, previous } };
}
