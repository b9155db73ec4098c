import type { Adapter } from '../../adapters/agents/adapter.ts';
import type { HookEvent } from '../../adapters/agents/events.ts';
import { parsePayload } from '../../adapters/agents/payload.ts';
import { ADAPTERS, adapterFor } from '../../adapters/agents/registry.ts';
import { loadConfig } from '../../base/config/load.ts';
import { type Config, MEGABYTE } from '../../base/config/settings.ts';
import { DEFAULT_TIER, loadTier, type Tier } from '../../base/config/tiers.ts';
import { describeError, Refusal } from '../../base/errors.ts';
import { resolveLinks } from '../../base/files.ts';
import type { Host } from '../../base/host.ts';
import { headline } from '../../base/text.ts';
import type { CheckpointId } from '../../store/ids.ts';
import { findProject } from '../../store/locations.ts';
import { openStore } from '../../store/open-store.ts';
import { recordProblem } from '../../store/problems.ts';
import type { Context } from '../context.ts';
import { tryToKeepCommits } from '../upkeep/kept-commits.ts';
import { isPathReused } from '../upkeep/reused-path.ts';
import { capture } from './capture-events.ts';
import { directEngine, type Engine } from './engine.ts';
import type { Delivery, Destinations } from './follow-agent.ts';
import { destinationsOf, hasTurn } from './follow-agent.ts';
import { noteEvent } from './note-agent.ts';
import { notesFor } from './notes.ts';
import { captures } from './policy.ts';
import { noteArrival } from './session-projects.ts';

/** The agent is promised an answer within 8 seconds. This leaves time to record why there is no checkpoint. */
export const HOOK_LIMIT = 7500;

const MAY_DESTROY_COMMITS = /\b(rm|mv|find|gc|prune|repack|filter-repo)\s|\bgc$|\.git\b/;
const KEEPING_LIMIT = 3000;

export interface HookCall {
  readonly agent: string;
  /** The process that started the hook. */
  readonly caller: number;
  readonly deadline: number;
  /** Names the call, when it has been handed to the recorder. */
  readonly delivery?: string;
  /** Asked with the lock held. The recorder and the hook have lost touch, and the other may have done the work. */
  readonly mayBeRecorded?: () => boolean;
  /** The line that delivered it passes on a reply. */
  readonly mayPrint?: boolean;
  /** Throws when the payload is longer than `most` bytes. */
  readPayload(most: number): Buffer | Promise<Buffer>;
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

/** It came by another agent's hook line, and the agent's own line delivers it too. */
function isSecondCopy(host: Host, call: HookCall, adapter: Adapter, event: HookEvent): boolean {
  if (adapter.name === call.agent || !adapter.events.runsOthersHooks) return false;
  const project = findProject(host, startFolder(host, adapter, event));
  return [null, project].some((scope) => adapter.installer.isInstalled(host, scope, () => {}));
}

async function readEvent(host: Host, call: HookCall): Promise<{ adapter: Adapter; event: HookEvent | null }> {
  const most = loadConfig(host, null, () => {}).config['limits.payloadMegabytes'] * MEGABYTE;
  const payload = parsePayload(await call.readPayload(most));
  const adapter = ADAPTERS.find(({ events }) => events.recognises?.(payload, host.env)) ?? adapterFor(call.agent);
  const event = adapter.events.parse(payload, host.env);
  return { adapter, event: event && isSecondCopy(host, call, adapter, event) ? null : event };
}

function startFolder(host: Host, adapter: Adapter | undefined, event?: HookEvent | null): string {
  return adapter?.events.startFolder?.(host.env) || event?.cwd || host.cwd;
}

function recordGap(host: Host, folder: string, event: HookEvent | null, error: unknown): void {
  let after: CheckpointId | null = null;
  try {
    after = openStore(host, folder)?.summary().head?.id ?? null;
  } catch {
    // The store is what failed.
  }
  const what = event?.prompt === undefined ? (event?.description ?? 'A hook') : headline(event.prompt, 60);
  const isPrompt = event?.prompt !== undefined || undefined;
  recordProblem(host, {
    folder,
    message: describeError(error),
    gap: { session: event?.anchor.session, what, isPrompt, after },
  });
}

export type HookResult =
  | { readonly outcome: 'handled'; readonly project: Context; readonly event: HookEvent; readonly reply?: string }
  | { readonly outcome: 'ignored' | 'failed' | 'elsewhere' };

export const replyOf = (result: HookResult): string | undefined =>
  result.outcome === 'handled' ? result.reply : undefined;

/** One hook, as it has been read. */
interface Hook {
  readonly host: Host;
  readonly call: HookCall;
  readonly engine: Engine;
  readonly adapter: Adapter;
  readonly event: HookEvent;
}

export async function handleHook(host: Host, call: HookCall, engine = directEngine(host)): Promise<HookResult> {
  let adapter = ADAPTERS.find(({ name }) => name === call.agent);
  let event: HookEvent | null = null;
  try {
    ({ adapter, event } = await readEvent(host, call));
    const destinations = event && destinationsOf(host, event, startFolder(host, adapter, event));
    if (!event || !destinations) return { outcome: 'ignored' };
    if (!destinations.deliveries.every(({ root }) => engine.serves(root))) return { outcome: 'elsewhere' };
    for (const { root } of destinations.deliveries.filter((delivery) => isPathReused(host, delivery.root))) {
      if (!engine.startAfresh) return { outcome: 'elsewhere' };
      await engine.startAfresh(root);
    }
    const results: HookResult[] = [];
    for (const delivery of destinations.deliveries)
      results.push(await deliver({ host, call, engine, adapter, event }, destinations, delivery));
    return results[0] ?? { outcome: 'ignored' };
  } catch (error) {
    const folder = startFolder(host, adapter, event);
    recordGap(host, findProject(host, folder) ?? resolveLinks(folder), event, error);
    return { outcome: 'failed' };
  }
}

function noteVisit({ host, event }: Hook, { root: origin, known }: Destinations, delivery: Delivery): void {
  const { root } = delivery;
  const isCurrent = root === origin && !event.anchor.subagent;
  const isNews = isCurrent ? known.current !== root : !known.all.includes(root);
  const lateAt = delivery.event ? undefined : host.now();
  if (isNews) noteArrival(host, event.anchor.session, { project: root, isCurrent, lateAt });
}

function withMessagesKept(
  { store }: Context,
  { conversations }: Adapter,
  event: HookEvent,
  onBroken: (error: unknown) => void,
): HookEvent {
  if (!conversations.keepMessages) return event;
  try {
    return { ...event, anchor: { ...event.anchor, transcript: conversations.keepMessages(store, event) } };
  } catch (error) {
    // The code is worth a checkpoint without them.
    onBroken(error);
    return event;
  }
}

/** Records one project's share of a hook. A failure there is that project's gap, and does not stop the others. */
async function deliver(hook: Hook, destinations: Destinations, delivery: Delivery): Promise<HookResult> {
  const { host, call, engine, adapter } = hook;
  const { root, opening, event } = delivery;
  try {
    const onBroken = (error: unknown) => recordProblem(host, { folder: root, message: describeError(error) });
    const { config } = loadConfig(host, root, onBroken);
    if (!config.enabled) return { outcome: 'ignored' };
    const opened = engine.open(root, config);
    const project = { ...opened, host };
    const tier = tierOf(host, config, onBroken);
    try {
      noteVisit(hook, destinations, delivery);
    } catch (error) {
      onBroken(error);
    }
    const [prompt] = opening;
    if (prompt && !hasTurn(project.store, prompt)) {
      // Another hook of the same turn may get the lock first.
      const unrecorded = () => (hasTurn(project.store, prompt) ? [] : opening);
      await capture(project, adapter, unrecorded, tier, { deadline: call.deadline }, engine);
    }
    const isOwn = event === hook.event;
    // The agent counts as running only where it is, and not in a project that one step of it has reached into.
    const isHere = isOwn && root === destinations.root;
    const noted = isHere
      ? noteEvent(project, adapter, withMessagesKept(project, adapter, event, onBroken), call.caller, onBroken)
      : event && { adapter, event };
    if (!noted) return { outcome: 'ignored' };
    if (captures(tier, noted.event.trigger, noted.event.tool?.kind))
      await capture(
        project,
        noted.adapter,
        () => [noted.event],
        tier,
        isOwn ? call : { deadline: call.deadline },
        engine,
      );
    // The copy in the background may not have been made yet, and after this command it may be too late.
    if (noted.event.trigger === 'pre-tool' && MAY_DESTROY_COMMITS.test(noted.event.tool?.command ?? ''))
      await tryToKeepCommits(project, Math.min(call.deadline, host.now() + KEEPING_LIMIT));
    const reply = call.mayPrint && isHere ? replyTo(project, adapter, noted.event, onBroken) : undefined;
    return { outcome: 'handled', project: opened, event: noted.event, reply };
  } catch (error) {
    recordGap(host, root, event ?? hook.event, error);
    return { outcome: 'failed' };
  }
}

function replyTo(
  project: Context,
  { installer }: Adapter,
  event: HookEvent,
  onBroken: (error: unknown) => void,
): string | undefined {
  if (event.trigger !== 'prompt' && event.trigger !== 'session-start') return undefined;
  try {
    const notes = notesFor(project, event);
    return notes.forModel || notes.forUser ? installer.reply(event.trigger, notes) : undefined;
  } catch (error) {
    // The event has been recorded, so this is no gap.
    onBroken(error);
    return undefined;
  }
}
