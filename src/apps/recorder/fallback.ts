// What a hook does when no recorder has answered: it records the event itself, and starts a recorder for the next one.

import fs from 'node:fs';
import { dirname } from 'node:path';
import { describeError, Refusal } from '../../base/errors.ts';
import type { Host } from '../../base/host.ts';
import { waitFor } from '../../base/waiting.ts';
import {
  clearStaleReady,
  endpointOf,
  HOOK_LIMIT,
  type HookCall,
  type HookResult,
  handleHook,
  isRecorder,
  keepCommitsLater,
  killRecorder,
  lastPulse,
  lastRecorderAt,
  launchRecorder,
  RecorderCall,
  readyRecorder,
  recorderAt,
  recordProblem,
  replyOf,
  routeThisHook,
  runningJobs,
  SIZE_WHEN_DONE,
  updateHistoryLater,
} from '../../operations/index.ts';

/** A busy recorder touches its pulse four times a second. */
const STUCK_AFTER = 2000;
/** The launcher listens for a second before it starts Node. If it seems to have been much longer, the clock has jumped. */
const LONGEST_LISTENING = 2000;

function leaveRecorder(host: Host, result: HookResult): void {
  if (result.outcome !== 'handled' || !result.project.config['recorder.enabled']) return;
  const { project } = result.project.store;
  try {
    routeThisHook(host, project);
    const endpoint = endpointOf(host, project);
    if (readyRecorder(endpoint)) return;
    clearStaleReady(endpoint);
    if (runningJobs(host, project).some((job) => isRecorder(job) && !job.process)) return;
    // One that died while it was watching has left its state behind, and its successor watches too.
    const watching = lastRecorderAt(endpoint)?.watching === true;
    launchRecorder(host, project, watching);
  } catch (error) {
    recordProblem(host, { folder: project, message: `The recorder could not be started: ${describeError(error)}` });
  }
}

/** What comes after a hook and is left to other processes. */
export function followUp(result: HookResult): void {
  if (result.outcome !== 'handled') return;
  keepCommitsLater(result.project);
  if (['stop', 'session-end'].includes(result.event.trigger)) updateHistoryLater(result.project);
}

/** Resolves to what the hook is to print, if anything. */
export async function handleDirectly(host: Host, call: HookCall): Promise<string | undefined> {
  const result = await handleHook(host, call);
  leaveRecorder(host, result);
  followUp(result);
  return replyOf(result);
}

/** Returns a function that says how long the recorder's pulse has not changed. Setting the clock does not affect it. */
function silenceOf(endpoint: string, callStarted: number, waited: number): () => number {
  let pulse = lastPulse(endpoint);
  let since = performance.now() - (pulse > callStarted ? 0 : waited);
  return () => {
    const latest = lastPulse(endpoint);
    if (latest !== pulse) [pulse, since] = [latest, performance.now()];
    return performance.now() - since;
  };
}

/** For a call that was handed to a recorder and has had no `done`: wait while that is at work, or else take over. */
export async function takeOver(host: Host, hook: HookCall, base: string): Promise<string | undefined> {
  const call = new RecorderCall(base);
  const endpoint = dirname(base);
  const started = call.identify()?.started ?? host.now();
  const inNode = process.uptime() * 1000;
  const waited = Math.min(Math.max(host.now() - started, inNode), inNode + LONGEST_LISTENING);
  const deadline = host.now() - waited + HOOK_LIMIT;
  const silence = silenceOf(endpoint, started, waited);
  /** Only the recorder that was given the call. Its successor knows nothing of it, and is not to blame. */
  const holder = () => {
    const request = call.request();
    const recorder = recorderAt(endpoint);
    return call.awaitsAnswer() && recorder?.pid === request?.recorder ? recorder : null;
  };
  const isDecided = () => !call.isThere() || (call.request() && (!holder() || silence() > STUCK_AFTER));
  await waitFor(isDecided, HOOK_LIMIT + 200 - waited);
  const recorder = call.isThere() && holder();
  if (recorder) await killRecorder(recorder);
  const isWhole = call.request() !== null;
  const isThere = call.isThere();
  // The launcher has made the call's payload our input. If the folder has been wiped, it may still be copying that.
  if (!isThere) await waitFor(() => fs.fstatSync(0).size > 0, deadline - host.now());
  const payload = fs.fstatSync(0);
  const isDone = payload.isFile() && payload.size === SIZE_WHEN_DONE && (isWhole || !isThere);
  const reply = hook.mayPrint ? call.takeReply() : undefined;
  call.remove();
  if (isDone || reply !== undefined) return reply;
  const readPayload: HookCall['readPayload'] = (most) => {
    if (isThere && !isWhole) throw new Refusal('bad-payload', 'The hook payload never ended.');
    return hook.readPayload(most);
  };
  const { delivery } = call.identityFrom(payload);
  return handleDirectly(host, { ...hook, deadline, delivery, mayBeRecorded: () => true, readPayload });
}
