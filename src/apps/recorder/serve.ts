// What the recorder does for a hook's call, and for a command's question.

import { dirname } from 'node:path';
import { loadConfig } from '../../base/config/load.ts';
import { SECOND } from '../../base/durations.ts';
import { replaceFile, resolveLinks } from '../../base/files.ts';
import { readState } from '../../base/saved-state.ts';
import {
  ANSWER_LIMIT,
  type Answer,
  HOOK_LIMIT,
  type HookResult,
  handleHook,
  payloadTooLarge,
  QUESTION,
  RecorderCall,
  type ResidentEngine,
  replyOf,
  scanSettings,
  touchPulse,
} from '../../operations/index.ts';

/**
 * How long ago a call began. If the clock gives an unlikely answer it may have been set, and then the age is measured
 * against the time of a file that is written now.
 */
function ageOf(started: number, now: number, endpoint: string): number {
  const age = now - started;
  return age > -SECOND && age < SECOND ? age : Math.max(0, touchPulse(endpoint) - started);
}

/** Null when there was nothing to do. `outdated` is a call from another version, which does the work itself. */
export async function serveCall(
  engine: ResidentEngine,
  base: string,
  isObsolete: () => boolean,
): Promise<HookResult | 'outdated' | null> {
  const call = new RecorderCall(base);
  const request = call.awaitsAnswer() && call.request();
  const identity = request && call.identify();
  if (!request || !identity) return null;
  const own = engine.project.host;
  const isOutdated = resolveLinks(request.packageRoot) !== own.packageRoot || isObsolete();
  // A call for a recorder that has gone may have been recorded by that one.
  if (isOutdated || request.recorder !== process.pid) {
    call.answer('direct');
    return isOutdated ? 'outdated' : null;
  }
  const payload = call.payload();
  if (!payload) return null;
  const host = { ...own, cwd: request.cwd, home: request.env.HOME ?? own.home, env: { ...own.env, ...request.env } };
  const hook = {
    ...request,
    deadline: host.now() - ageOf(identity.started, host.now(), dirname(base)) + HOOK_LIMIT,
    delivery: identity.delivery,
    mayBeRecorded: () => !call.awaitsAnswer(),
    readPayload(most: number): Buffer {
      if (payload.length > most) throw payloadTooLarge(most);
      return payload;
    },
  };
  // A hook that had this pid before may have been killed before it took its reply.
  if (request.mayPrint) call.takeReply();
  const result = await handleHook(host, hook, engine);
  const reply = replyOf(result);
  if (reply) call.answerWith(reply);
  else call.answer(result.outcome === 'elsewhere' ? 'direct' : 'done');
  return result.outcome === 'elsewhere' && isObsolete() ? 'outdated' : result;
}

async function lookUp(engine: ResidentEngine, base: string): Promise<Answer['found']> {
  const question = readState(`${base}.question`, QUESTION);
  const { host, store } = engine.project;
  const { config } = loadConfig(host, store.project, () => {});
  if (question?.settings !== scanSettings(config) || !engine.watcher.isReliable) return undefined;
  const { scanner } = engine.open(store.project, config);
  const snapshot = await engine.look(question.rigour, question.edited, host.now() + ANSWER_LIMIT);
  return { ...snapshot, files: scanner.root?.files ?? 0, unflushed: store.objects.unflushed };
}

/** It takes no lock, since the command may be holding that. Whatever fails here, the command does again and reports. */
export async function answerQuestion(engine: ResidentEngine, base: string, isObsolete: boolean): Promise<void> {
  const answer: Answer = { found: isObsolete ? undefined : await lookUp(engine, base).catch(() => undefined) };
  replaceFile(`${base}.snapshot`, JSON.stringify(answer));
}
