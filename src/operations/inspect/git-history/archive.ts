// Keeps each conversation in the store as it grows.

import { readTurn, withProjectPaths } from '../../../adapters/agents/read-turn.ts';
import { adapterFor } from '../../../adapters/agents/registry.ts';
import { Transcript, transcriptFile } from '../../../adapters/agents/transcript.ts';
import { packTranscript } from '../../../store/archives.ts';
import type { Anchor, Archive, Checkpoint } from '../../../store/entries.ts';
import type { ObjectId } from '../../../store/object-id.ts';
import type { Store } from '../../../store/store.ts';
import { turnAsMarkdown } from '../digest.ts';

const endsSomething = ({ trigger }: Checkpoint): boolean =>
  ['stop', 'session-end', 'safety', 'restore', 'manual'].includes(trigger);

/** `latest` holds each session's last copy, and is kept up to date. */
export function archiveConversations(
  store: Store,
  checkpoints: readonly Checkpoint[],
  latest: Map<string, ObjectId>,
): Archive[] {
  const opened = new Map<string, { tree: ObjectId; transcript: Transcript } | null>();
  const open = (anchor: Anchor) => {
    const format = adapterFor(anchor.agent).transcript;
    const file = transcriptFile(format, anchor);
    if (!file) return null;
    const { tree, from } = packTranscript(store, file, latest.get(anchor.session));
    return { tree, transcript: new Transcript(format, file, from) };
  };
  return checkpoints.filter(endsSomething).flatMap(({ id, trigger, anchor }): Archive[] => {
    if (!anchor) return [];
    const { agent, session } = anchor;
    if (!opened.has(session)) opened.set(session, open(anchor));
    const copy = opened.get(session);
    const said = copy && trigger === 'stop' ? withProjectPaths(readTurn(copy.transcript, anchor), store.project) : null;
    if (!copy || (!said && copy.tree === latest.get(session))) return [];
    latest.set(session, copy.tree);
    const turn = said ? store.objects.write('blob', Buffer.from(turnAsMarkdown(agent, said))) : undefined;
    return [
      { type: 'archive', checkpoint: id, agent, session, transcript: copy.transcript.file, tree: copy.tree, turn },
    ];
  });
}
