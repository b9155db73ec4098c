// Where every hook enters, whether the recorder or a process of its own handles it. This parses the payload and finds
// the projects that it concerns. `deliver.ts` then records it in each of them.

import type { Adapter } from '../../adapters/agents/adapter.ts';
import type { HookEvent } from '../../adapters/agents/events.ts';
import { agentStartFolder } from '../../adapters/agents/events.ts';
import { parsePayload } from '../../adapters/agents/payload.ts';
import { ADAPTERS, adapterFor } from '../../adapters/agents/registry.ts';
import { loadConfig } from '../../base/config/load.ts';
import { MEGABYTE } from '../../base/config/settings.ts';
import { Refusal } from '../../base/errors.ts';
import { resolveLinks } from '../../base/files.ts';
import type { Host } from '../../base/host.ts';
import { findProject } from '../../store/locations.ts';
import type { Context } from '../core/context.ts';
import { deliver } from './deliver.ts';
import { directEngine } from './engine.ts';
import { dispatchOf } from './follow-agent.ts';
import { recordGap } from './gaps.ts';
import { isPathReused } from './reused-path.ts';

export interface HookCall {
  readonly agent: string;
  /** The process that started the hook. */
  readonly caller: number;
  readonly deadline: number;
  /** A unique name for a call that was handed to the recorder. It is stored in the checkpoint, or in the gap. */
  readonly delivery?: string;
  /**
   * True if the recorder and the hook's own process have lost touch, so that the other one may have recorded this call
   * already. It is asked just before a checkpoint or a gap is written.
   */
  readonly mayBeRecorded?: () => boolean;
  /** The installed line passes our output on to the agent, so a reply can be printed. */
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

/**
 * Some agents also run the hooks in another agent's settings. Such a copy is dropped if the agent's own line is
 * installed.
 */
function isSecondCopy(host: Host, call: HookCall, adapter: Adapter, event: HookEvent): boolean {
  if (adapter.name === call.agent || !adapter.events.runsOthersHooks) return false;
  const project = findProject(host, agentStartFolder(host, adapter.events, event));
  return [null, project].some((scope) => adapter.installer.isInstalled(host, scope, () => {}));
}

async function readEvent(host: Host, call: HookCall): Promise<{ adapter: Adapter; event: HookEvent | null }> {
  const most = loadConfig(host, null, () => {}).config['limits.payloadMegabytes'] * MEGABYTE;
  const payload = parsePayload(await call.readPayload(most));
  const adapter = ADAPTERS.find(({ events }) => events.recognises?.(payload, host.env)) ?? adapterFor(call.agent);
  const event = adapter.events.parse(payload, host.env);
  return { adapter, event: event && isSecondCopy(host, call, adapter, event) ? null : event };
}

export type HookResult =
  | { readonly outcome: 'handled'; readonly project: Context; readonly event: HookEvent; readonly reply?: string }
  | { readonly outcome: 'ignored' | 'failed' }
  /** This engine cannot record the event, and has written nothing. The hook's own process must do it. */
  | { readonly outcome: 'elsewhere' };

export const replyOf = (result: HookResult): string | undefined =>
  result.outcome === 'handled' ? result.reply : undefined;

export async function handleHook(host: Host, call: HookCall, engine = directEngine(host)): Promise<HookResult> {
  let adapter = ADAPTERS.find(({ name }) => name === call.agent);
  let event: HookEvent | null = null;
  try {
    ({ adapter, event } = await readEvent(host, call));
    if (!event) return { outcome: 'ignored' };
    const hook = { host, call, engine, adapter, event };
    const start = agentStartFolder(host, adapter.events, event);
    let dispatch = dispatchOf(host, event, start);
    if (dispatch?.queuedIn) {
      if (!engine.serves(dispatch.queuedIn)) return { outcome: 'elsewhere' };
      await deliver(hook, dispatch, { root: dispatch.queuedIn, records: 'arrival' });
      dispatch = dispatchOf(host, event, start);
    }
    if (!dispatch) return { outcome: 'ignored' };
    if (!dispatch.recipients.every(({ root }) => engine.serves(root))) return { outcome: 'elsewhere' };
    for (const { root } of dispatch.recipients.filter((recipient) => isPathReused(host, recipient.root))) {
      if (!engine.startAfresh) return { outcome: 'elsewhere' };
      await engine.startAfresh(root);
    }
    const results: HookResult[] = [];
    for (const recipient of dispatch.recipients) results.push(await deliver(hook, dispatch, recipient));
    return results[0] ?? { outcome: 'ignored' };
  } catch (error) {
    const folder = agentStartFolder(host, adapter?.events, event);
    recordGap(host, findProject(host, folder) ?? resolveLinks(folder), { call, event }, error);
    return { outcome: 'failed' };
  }
}
