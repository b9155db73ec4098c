// Builds what a sync sends. Each field is chosen by name, so that one which is added to checkpoints later is not sent
// by accident.

import { relative, resolve } from 'node:path';
import { HIDDEN, type Secrets } from '../../adapters/agents/conversation-store.ts';
import { ignoredIn } from '../../adapters/workspace/listing.ts';
import { shorten } from '../../base/text.ts';
import { Timeline } from '../../model/timeline.ts';
import { completionOf, promptOf, replyAt, tagsOf } from '../../store/checkpoint-facts.ts';
import type { Checkpoint } from '../../store/entries.ts';
import { branchOf } from '../../store/entries.ts';
import { digest } from '../../store/object-id.ts';
import type { Store } from '../../store/store.ts';
import type { Context } from '../core/context.ts';
import { takeSnapshot } from '../core/take-snapshot.ts';
import { Transcripts } from '../core/transcripts.ts';
import { Gate } from '../gate/gate.ts';
import { PrivateLines, privateVersionsIn } from '../gate/private-lines.ts';
import type { Batch, SyncedCheckpoint } from './batch.ts';
import { SYNCED_CHECKPOINT } from './batch.ts';
import { OutgoingFiles } from './outgoing-files.ts';
import type { Relay } from './relay.ts';

function wordsOf(checkpoint: Checkpoint, { hide }: Gate): SyncedCheckpoint['words'] {
  const { description, turn, conversation, anchor } = checkpoint;
  const prompt = promptOf(checkpoint);
  const reply = replyAt(checkpoint);
  const tags = tagsOf(checkpoint);
  return {
    description: shorten(hide(description), 1000),
    prompt: prompt && shorten(hide(prompt), 10_000),
    reply: reply && shorten(hide(reply), 2000),
    tags: tags?.map((tag) => shorten(hide(tag), 100)),
    turn,
    conversation,
    anchor,
  };
}

function toSend(checkpoint: Checkpoint, files: OutgoingFiles, gate: Gate, withWords: boolean): SyncedCheckpoint {
  const { id, parent, time, trigger, major } = checkpoint;
  const completes = completionOf(checkpoint);
  // The schema keeps only the fields that it lists, so an anchor loses its path.
  return SYNCED_CHECKPOINT.parse({
    id,
    parent: completes?.leaps ? completes.target : parent,
    merged: completes?.kind === 'merge' ? completes.target : undefined,
    time,
    ...files.copy(checkpoint),
    trigger,
    major,
    branch: gate.hide(branchOf(checkpoint)).replaceAll(HIDDEN, 'hidden'),
    words: withWords ? wordsOf(checkpoint, gate) : undefined,
  });
}

function secretsOf(store: Store, gate: Gate, files: OutgoingFiles, local: readonly Checkpoint[]): Secrets {
  const lines = new PrivateLines(store, new Set([...privateVersionsIn(store, local), ...files.privateVersions]));
  return {
    hide: gate.hide,
    isPrivateFile: (name) =>
      gate.isPrivateFile(name) || files.private.has(relative(store.project, resolve(store.project, name))),
    quotesPrivateFile: (text) => gate.paths.ownCommit().lacks(lines.foundIn(text)).length > 0,
  };
}

function transcriptsOf(
  store: Store,
  relay: Relay,
  local: readonly Checkpoint[],
  secrets: Secrets,
): Batch['transcripts'] {
  const transcripts = new Transcripts(store);
  const latest = new Map(
    local.flatMap(({ id, anchor }) => (anchor ? [[anchor.session, { id, anchor }] as const] : [])),
  );
  return [...latest.values()].flatMap(({ id, anchor }) => {
    const reader =
      transcripts.open({ kind: 'agent', session: anchor }) ?? transcripts.open({ kind: 'archive', session: anchor });
    return reader
      ? { agent: anchor.agent, session: anchor.session, checkpoint: id, tree: reader.export(relay, secrets) }
      : [];
  });
}

/** The files that a sync has kept back, and that the user may expect on the other side. */
export interface KeptBack {
  /** Of each, only the versions that hold a credential. */
  readonly withheld: string[];
  readonly stillPrivate: string[];
}

/** The batch is null when the remote has it all. `sent` is what this machine has sent there before. */
export function outgoing(
  project: Context,
  relay: Relay,
  sent: readonly Batch[],
  withConversation: boolean,
): KeptBack & { batch: Batch | null } {
  const { store } = project;
  const gate = new Gate(project, takeSnapshot(project));
  const local = [...Timeline.of(store).newestFirst()].reverse();
  const done = new Set(
    sent.flatMap(({ checkpoints }) =>
      checkpoints.filter(({ words }) => words || !withConversation).map(({ id }) => id),
    ),
  );
  const unsent = local.filter(({ id }) => !done.has(id));
  const files = new OutgoingFiles(project, relay, gate, withConversation ? local : unsent);
  const checkpoints = unsent.map((checkpoint) => toSend(checkpoint, files, gate, withConversation));

  const own = new Set(local.map(({ id }) => id));
  const pins = store
    .summary()
    .pins.filter(({ name, checkpoint }) => own.has(checkpoint) && gate.hide(name) === name)
    .map(({ name, checkpoint }) => ({ name, checkpoint }));
  const known = new Set(sent.flatMap((batch) => batch.transcripts.map(({ tree }) => tree)));
  const all = withConversation ? transcriptsOf(store, relay, local, secretsOf(store, gate, files, local)) : [];
  const transcripts = all.filter(({ tree }) => !known.has(tree));

  const isNews =
    checkpoints.length + transcripts.length > 0 || JSON.stringify(pins) !== JSON.stringify(sent.at(-1)?.pins ?? []);
  const ignored = new Set([...ignoredIn(project.scanner.root).map(({ path }) => path), ...files.private]);
  const root = withConversation ? store.project : undefined;
  return {
    batch: isNews
      ? { format: 1, checkpoints, withheld: [...ignored].map(digest).sort(), pins, root, transcripts }
      : null,
    withheld: [...files.withCredentials],
    stillPrivate: unsent.length > 0 ? files.stillPrivate : [],
  };
}
