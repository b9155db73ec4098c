import type { Adapter } from '../../adapters/agents/adapter.ts';
import type { HookEvent } from '../../adapters/agents/events.ts';
import { parsePayload } from '../../adapters/agents/payload.ts';
import { ADAPTERS, adapterFor } from '../../adapters/agents/registry.ts';
import { loadConfig } from '../../base/config/load.ts';
import { type Config, MEGABYTE } from '../../base/config/settings.ts';
import { DEFAULT_TIER, loadTier, type Tier } from '../../base/config/tiers.ts';
import { describeError, OutOfTime, Refusal } from '../../base/errors.ts';
import { resolveLinks } from '../../base/files.ts';
import type { Host } from '../../base/host.ts';
import { startInBackground } from '../../base/programs.ts';
import { take } from '../../base/sequences.ts';
import { headline } from '../../base/text.ts';
import type { CheckpointId } from '../../store/ids.ts';
import { findProject } from '../../store/locations.ts';
import { openOrCreateStore, openStore } from '../../store/open-store.ts';
import { recordProblem } from '../../store/problems.ts';
import type { Store } from '../../store/store.ts';
import { type Context, contextOf } from '../context.ts';
import type { Transaction } from '../transaction.ts';
import { transact } from '../transaction.ts';
import { settle } from './checkpoint.ts';
import { runningLongScan } from './long-scan.ts';
import { noteEvent } from './note-agent.ts';
import { captures } from './policy.ts';
import { recordEvent } from './record-event.ts';
import type { SnapshotOptions } from './take-snapshot.ts';

/** The agent is promised an answer within 8 seconds. This leaves time to record why there is no checkpoint. */
export const HOOK_LIMIT = 7500;

/** More hooks than ever wait at one time. */
const CALLS_AT_ONCE = 200;

export interface HookCall {
  readonly agent: string;
  /** The process that started the hook. */
  readonly caller: number;
  readonly deadline: number;
  /** Names the call, when it has been handed to the recorder. */
  readonly delivery?: string;
  /** That recorder died without answering, perhaps after it had done the work. */
  readonly mayBeRecorded?: boolean;
  /** Throws when the payload is longer than `most` bytes. */
  readPayload(most: number): Buffer | Promise<Buffer>;
}

export type Recording = (transaction: Transaction, options: SnapshotOptions) => void;

/** How a hook reaches a project's store: afresh in a short process, or through the recorder's open one. */
export interface Engine {
  /** Null for a project that is not this engine's. */
  open(root: string, config: Config): Context | null;
  /** Runs `work` in a transaction. */
  record(project: Context, work: Recording, patience: number): Promise<void>;
}

function directEngine(host: Host): Engine {
  return {
    open: (root, config) => contextOf(host, openOrCreateStore(host, root), config),
    record(project, work, patience) {
      const recordAndSettle = (transaction: Transaction): void => {
        work(transaction, {});
        settle(project);
      };
      return transact(project, recordAndSettle, patience);
    },
  };
}

export const payloadTooLarge = (most: number): Refusal =>
  new Refusal(
    'over-limit',
    `The hook payload is larger than ${most / MEGABYTE} MB.`,
    'Raise limits.payloadMegabytes to record such events.',
  );

function tierOf(host: Host, config: Config, onBroken: (error: unknown) => void): Tier {
  try {
    return loadTier(host, config.tier);
  } catch (error) {
    onBroken(error);
    return DEFAULT_TIER;
  }
}

async function readEvent(host: Host, call: HookCall): Promise<{ adapter: Adapter; event: HookEvent | null }> {
  const most = loadConfig(host, null, () => {}).config['limits.payloadMegabytes'] * MEGABYTE;
  const payload = parsePayload(await call.readPayload(most));
  const adapter = ADAPTERS.find(({ events }) => events.recognises?.(payload, host.env)) ?? adapterFor(call.agent);
  return { adapter, event: adapter.events.parse(payload, host.env) };
}

function startFolder(host: Host, adapter: Adapter | undefined, event?: HookEvent | null): string {
  return adapter?.events.startFolder?.(host.env) || event?.cwd || host.cwd;
}

function recordGap(
  host: Host,
  folder: string,
  store: Store | undefined,
  event: HookEvent | null,
  error: unknown,
): void {
  let after: CheckpointId | null = null;
  try {
    after = (store ?? openStore(host, folder))?.summary().head?.id ?? null;
  } catch {
    // The store is what failed.
  }
  const what = event?.prompt === undefined ? (event?.description ?? 'A hook') : headline(event.prompt, 60);
  const isPrompt = event?.prompt !== undefined || undefined;
  recordProblem(host, { folder, message: describeError(error), gap: { what, isPrompt, after } });
}

export type HookResult =
  | { readonly outcome: 'handled'; readonly project: Context; readonly event: HookEvent }
  | { readonly outcome: 'ignored' | 'failed' | 'elsewhere' };

export async function handleHook(host: Host, call: HookCall, engine = directEngine(host)): Promise<HookResult> {
  let folder = startFolder(
    host,
    ADAPTERS.find(({ name }) => name === call.agent),
  );
  let event: HookEvent | null = null;
  let store: Store | undefined;
  try {
    const read = await readEvent(host, call);
    event = read.event;
    folder = startFolder(host, read.adapter, event);
    const root = event && findProject(host, folder);
    if (!event || !root) return { outcome: 'ignored' };
    const onBroken = (error: unknown) => recordProblem(host, { folder: root, message: describeError(error) });
    const { config } = loadConfig(host, root, onBroken);
    if (!config.enabled) return { outcome: 'ignored' };
    const project = engine.open(root, config);
    if (!project) return { outcome: 'elsewhere' };
    store = project.store;
    const noted = noteEvent({ ...project, host }, read.adapter, event, call.caller, onBroken);
    if (!noted) return { outcome: 'ignored' };
    await capture({ ...project, host }, noted.adapter, noted.event, tierOf(host, config, onBroken), call, engine);
    return { outcome: 'handled', project, event };
  } catch (error) {
    recordGap(host, findProject(host, folder) ?? resolveLinks(folder), store, event, error);
    return { outcome: 'failed' };
  }
}

async function capture(
  project: Context,
  adapter: Adapter,
  event: HookEvent,
  tier: Tier,
  { deadline, delivery, mayBeRecorded }: HookCall,
  engine: Engine,
): Promise<void> {
  const { host, store } = project;
  if (!captures(tier, event.trigger, event.tool?.kind)) return;
  if (runningLongScan(store)) throw new Refusal('in-use', 'A large snapshot was still being taken.');
  let hasLock = false;
  try {
    const work: Recording = (transaction, options) => {
      hasLock = true;
      const latest = mayBeRecorded ? [...take(store.journal.newestFirst(), CALLS_AT_ONCE)] : [];
      if (latest.some(({ entry }) => entry.delivery === delivery)) return;
      recordEvent(transaction, adapter, event, tier, { ...options, deadline, delivery });
    };
    await engine.record(project, work, deadline - host.now());
  } catch (error) {
    if (!(error instanceof OutOfTime) || !hasLock) throw error;
    startInBackground(host, ['snapshot', store.project]);
    throw new Refusal('out-of-time', `${error.message} It goes on in the background.`);
  }
}
