// What Claude Code writes down about its own processes.

import { join } from 'node:path';
import type { SessionRef } from '../../../store/entries.ts';
import { type JsonObject, readJsonObject } from '../payload.ts';

export const processFile = ({ transcript }: SessionRef, pid: number): JsonObject | null =>
  readJsonObject(join(transcript, '../../../sessions', `${pid}.json`));

export function backgroundJob(session: SessionRef, pid: number): string | null {
  const { kind, jobId } = processFile(session, pid) ?? {};
  return kind === 'bg' && typeof jobId === 'string' && /^\w+$/.test(jobId) ? jobId : null;
}

export function jobState(session: SessionRef, pid: number): JsonObject | null {
  // A job is named after the session that it began with.
  const job = backgroundJob(session, pid) ?? session.session.slice(0, 8);
  return readJsonObject(join(session.transcript, '../../../jobs', job, 'state.json'));
}
