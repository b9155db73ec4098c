// Keeps each conversation in the store as it grows.

import type { ArchivedSession } from '../../adapters/agents/conversation-store.ts';
import { adapterFor } from '../../adapters/agents/registry.ts';
import { withProjectPaths } from '../../adapters/agents/turn.ts';
import { isMissing } from '../../base/errors.ts';
import type { Anchor, Archive, Checkpoint } from '../../store/entries.ts';
import type { ObjectId } from '../../store/object-id.ts';
import type { Store } from '../../store/store.ts';
import { turnAsMarkdown } from './turn-markdown.ts';

const endsSomething = ({ trigger }: Checkpoint): boolean =>
  ['stop', 'session-end', 'safety', 'restore', 'manual'].includes(trigger);

/** `latest` holds each session's last copy, and is kept up to date. */
export function archiveConversations(
  store: Store,
  checkpoints: readonly Checkpoint[],
  latest: Map<string, ObjectId>,
): Archive[] {
  const copies = new Map<string, ArchivedSession | null>();
  const archiveAt = ({ id, trigger }: Checkpoint, anchor: Anchor): Archive[] => {
    const { agent, session } = anchor;
    if (!copies.has(session))
      copies.set(session, adapterFor(agent).conversations.archive(store, anchor, latest.get(session)));
    const copy = copies.get(session);
    if (!copy) return [];
    const said = trigger === 'stop' ? withProjectPaths(copy.recentTurnAt(anchor), store.project) : null;
    if (!said && copy.tree === latest.get(session)) return [];
    latest.set(session, copy.tree);
    const turn = said ? store.objects.write('blob', Buffer.from(turnAsMarkdown(agent, said))) : undefined;
    return [{ type: 'archive', checkpoint: id, agent, session, transcript: copy.location, tree: copy.tree, turn }];
  };
  return checkpoints.filter(endsSomething).flatMap((checkpoint) => {
    const { anchor } = checkpoint;
    if (!anchor) return [];
    try {
      return archiveAt(checkpoint, anchor);
    } catch (error) {
      if (!isMissing(error)) throw error;
      // Claude Code moves its transcript when it changes folder, which may be just now. It is looked for again.
      copies.delete(anchor.session);
      return archiveAt(checkpoint, anchor);
    }
  });
}
