// The timeline to and from a git remote. Each machine writes only its own ref, so two never conflict.

import { randomUUID } from 'node:crypto';
import * as z from 'zod/mini';
import { OutOfTime, Refusal } from '../../base/errors.ts';
import { readState, TEXT, writeState } from '../../base/saved-state.ts';
import { Timeline } from '../../model/timeline.ts';
import { OBJECT_ID } from '../../store/ids.ts';
import type { ObjectId } from '../../store/object-id.ts';
import { digest } from '../../store/object-id.ts';
import { DamagedObject } from '../../store/objects.ts';
import type { Store } from '../../store/store.ts';
import type { Context } from '../core/context.ts';
import { Incoming } from './incoming.ts';
import { type KeptBack, outgoing } from './outgoing.ts';
import { Relay } from './relay.ts';
import type { SyncRemote } from './remote.ts';

export interface SyncRequest {
  readonly withConversation: boolean;
  /** Send also what the user has deleted from the remote. */
  readonly resend: boolean;
}

export interface Synced extends KeptBack {
  /** What this machine had sent is gone from the remote, so nothing was sent now. */
  readonly withdrawn: boolean;
  readonly origin: string;
  readonly sent: number;
  readonly received: { readonly origin: string; readonly checkpoints: number }[];
  readonly refused: { readonly origin: string; readonly reason: string }[];
}

interface SyncState {
  /** The name that this store goes by, unless the user has chosen one. */
  readonly name: string;
  /** By remote and origin: the last commit that has been taken in. */
  readonly seen: Record<string, ObjectId | undefined>;
}

const SYNC_STATE: z.ZodMiniType<SyncState> = z.object({ name: TEXT, seen: z.record(TEXT, OBJECT_ID) });

function newOriginName(): string {
  const [machine = ''] = process.getBuiltinModule('node:os').hostname().split('.');
  const plain = machine.replace(/\W+/g, '-').replace(/^-/, '').slice(0, 24);
  return `${plain || 'machine'}-${randomUUID().slice(0, 4)}`;
}

const stateOf = (store: Store): SyncState =>
  readState(store.localPath('sync.json'), SYNC_STATE) ?? { name: newOriginName(), seen: {} };

/** What is about to go to a remote that has had nothing from this store. */
export interface FirstSync {
  /** Without any password that it holds. */
  readonly address: string;
  readonly checkpoints: number;
  /** The time of the oldest. */
  readonly since: string;
}

export function firstSyncWith({ store, config }: Context, { url }: SyncRemote): FirstSync | null {
  const { name, seen } = stateOf(store);
  if (seen[`${digest(url)} ${config['sync.origin'] || name}`]) return null;
  const local = [...Timeline.of(store).newestFirst()];
  const oldest = local.at(-1);
  return oldest ? { address: url.replace(/\/\/[^/]*@/, '//'), checkpoints: local.length, since: oldest.time } : null;
}

export function syncTimeline(project: Context, remote: SyncRemote, request: SyncRequest): Promise<Synced> {
  const { store, config } = project;
  return store.withUpkeepLock(async () => {
    const state = stateOf(store);
    const own = config['sync.origin'] || state.name;
    const keyOf = (origin: string) => `${digest(remote.url)} ${origin}`;
    const note = (origin: string, commit: ObjectId | undefined): void => {
      state.seen[keyOf(origin)] = commit;
      writeState(store.localPath('sync.json'), state);
    };
    const relay = new Relay(project, remote);
    const tips = await relay.fetch();
    const lastSent = state.seen[keyOf(own)];
    note(own, lastSent);
    const withdrawn = !!lastSent && !relay.contains(tips.get(own), lastSent) && !request.resend;
    if (withdrawn) tips.delete(own);
    const incoming = new Incoming(project, relay);
    const result = { origin: own, withdrawn, received: [] as Synced['received'], refused: [] as Synced['refused'] };
    for (const [origin, tip] of [...tips].filter(([name, commit]) => commit !== state.seen[keyOf(name)])) {
      try {
        const checkpoints = await incoming.takeIn(origin, relay.batches(tip, state.seen[keyOf(origin)]));
        if (checkpoints > 0) result.received.push({ origin, checkpoints });
        note(origin, tip);
      } catch (error) {
        if (!(error instanceof Refusal) || error instanceof OutOfTime) throw error;
        result.refused.push({
          origin,
          reason: error instanceof DamagedObject ? 'a tree is malformed or incomplete' : error.message,
        });
      }
    }
    if (withdrawn) return { ...result, sent: 0, withheld: [], stillPrivate: [] };
    const { batch, ...keptBack } = outgoing(project, relay, relay.batches(tips.get(own)), request.withConversation);
    if (batch) note(own, await relay.push(own, tips.get(own), batch));
    return { ...result, ...keptBack, sent: batch?.checkpoints.length ?? 0 };
  });
}
