// The prompts that Claude Code sends itself on a schedule. Their hook looks just like that of a typed prompt, so they can
// only be told by their text.

import { join } from 'node:path';
import { isRegularFile } from '../jsonl/session-files.ts';
import { recordsBackward } from '../jsonl/tail.ts';
import { type JsonObject, objectOf, objectsOf, readJsonObject, textOf } from '../payload.ts';

const promptsOf = (tasks: unknown): string[] => objectsOf(tasks).flatMap(({ prompt }) => textOf(prompt) ?? []);

/** What the scheduler itself says to the model, of a job that has expired or was missed. */
const NOTICE =
  /^(Recurring job "\w+" \(cron .*\) has had its last run|The following one-shot scheduled tasks? \w+ missed)/;

export const isSchedulersNotice = (text: string): boolean => NOTICE.test(text);

/** A payload has only the start of a long scheduled prompt. The call that scheduled it has the whole. */
function wholePrompt(transcript: string, listed: string): string {
  const start = /^([\s\S]+)… \[\+\d+ chars\]$/.exec(listed)?.[1];
  if (start === undefined || !isRegularFile(transcript)) return listed;
  for (const record of recordsBackward(transcript, ['"name":"CronCreate"', '"name":"ScheduleWakeup"'])) {
    const inputs = objectsOf(objectOf(record.message).content).map(({ input }) => input);
    const whole = promptsOf(inputs).find((prompt) => prompt.startsWith(start));
    if (whole) return whole;
  }
  return listed;
}

/**
 * The scheduled prompts that outlast a session. They are in a file in the agent's start folder, and no payload lists
 * them.
 */
export function durablePrompts(startFolder: string | undefined): string[] {
  return startFolder ? promptsOf(readJsonObject(join(startFolder, '.claude/scheduled_tasks.json'))?.tasks) : [];
}

export function sessionPrompts(payload: JsonObject, transcript: string): string[] {
  return promptsOf(payload.session_crons).map((listed) => wholePrompt(transcript, listed));
}
