// The launcher's way when no recorder has answered: do the work here, and see that there is a recorder next time.

import fs from 'node:fs';
import { dirname, join } from 'node:path';
import { describeError, Refusal } from '../../base/errors.ts';
import type { Host } from '../../base/host.ts';
import { waitFor } from '../../base/waiting.ts';
import {
  HOOK_LIMIT,
  type HookCall,
  type HookResult,
  handleHook,
  payloadTooLarge,
  replyOf,
} from '../../operations/capture/hook.ts';
import { killRecorder, launchRecorder } from '../../operations/capture/recorder-control.ts';
import {
  Call,
  endpointOf,
  lastRecorderAt,
  readyRecorder,
  recorderAt,
  routeThisHook,
} from '../../operations/capture/recorder-endpoint.ts';
import { updateHistoryLater } from '../../operations/inspect/git-history/later.ts';
import { keepCommitsLater } from '../../operations/upkeep/kept-commits.ts';
import { recordProblem } from '../../store/problems.ts';

/** A busy recorder touches its pulse four times a second. */
const STUCK_AFTER = 2000;

function leaveRecorder(host: Host, result: HookResult): void {
  if (result.outcome !== 'handled' || !result.project.config['recorder.enabled']) return;
  const { project } = result.project.store;
  try {
    routeThisHook(host, project);
    const endpoint = endpointOf(host, project);
    if (readyRecorder(endpoint)) return;
    // One that died while it was watching has left its state behind, and its successor watches too.
    const watching = lastRecorderAt(endpoint)?.watching === true;
    launchRecorder(host, project, watching);
  } catch (error) {
    recordProblem(host, { folder: project, message: `The recorder could not be started: ${describeError(error)}` });
  }
}

/** What comes after a hook and is left to other processes. */
export function followUp(result: HookResult): void {
  if (result.outcome === 'handled') keepCommitsLater(result.project);
  if (result.outcome === 'handled' && ['stop', 'session-end'].includes(result.event.trigger))
    updateHistoryLater(result.project);
}

/** Resolves to what the hook is to print, if anything. */
export async function handleDirectly(host: Host, call: HookCall): Promise<string | undefined> {
  const result = await handleHook(host, call);
  leaveRecorder(host, result);
  followUp(result);
  return replyOf(result);
}

/** For a call that was handed to a recorder and has had no `done`: wait while that is at work, or else take over. */
export async function takeOver(host: Host, hook: HookCall, base: string): Promise<string | undefined> {
  const call = new Call(base);
  const endpoint = dirname(base);
  const started = call.identify()?.started ?? host.now();
  const deadline = started + HOOK_LIMIT;
  const isStuck = () =>
    host.now() - Math.max(started, fs.statSync(join(endpoint, 'pulse'), { throwIfNoEntry: false })?.mtimeMs ?? 0) >
    STUCK_AFTER;
  const isDecided = () =>
    !call.identify() || (call.request() && (!call.awaitsAnswer() || !recorderAt(endpoint) || isStuck()));
  await waitFor(isDecided, deadline + 200 - host.now());
  const recorder = call.identify() && call.request() && call.awaitsAnswer() ? recorderAt(endpoint) : null;
  if (recorder) await killRecorder(recorder);
  const delivery = call.identify()?.delivery;
  const reply = hook.mayPrint ? call.takeReply() : undefined;
  if (reply !== undefined) call.remove();
  if (!delivery || reply !== undefined) return reply;
  const payload = call.request() && call.payload();
  call.remove();
  const readPayload = (most: number): Buffer => {
    if (!payload) throw new Refusal('bad-payload', 'The hook payload never ended.');
    if (payload.length > most) throw payloadTooLarge(most);
    return payload;
  };
  return handleDirectly(host, { ...hook, deadline, delivery, mayBeRecorded: true, readPayload });
}
