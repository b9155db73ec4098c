// opencode keeps its sessions in a database, which is never opened here. Its plugin sends a session's messages with each
// event instead, and they are kept in the project's store as JSON lines:
//
//   {"kind":"header","folder":"/home/dev/app"}
//   {"key":"1798-3f9a12","kind":"prompt","blocks":[…]}
//   {"key":"1799-c4e801","kind":"reply","blocks":[…]}          its text and its calls
//   {"key":"1799-c4e801+","kind":"results","blocks":[…]}       the results of those calls

import fs from 'node:fs';
import { dirname } from 'node:path';
import { makePrivateFolder, replaceFile } from '../../../base/files.ts';
import { linesBackward } from '../../../base/lines.ts';
import { digest } from '../../../store/object-id.ts';
import type { Store } from '../../../store/store.ts';
import type { HookEvent } from '../events.ts';
import { type JsonObject, objectsOf } from '../payload.ts';

const RESULTS = '+';

export const messageKeyOf = (line: string): string => (line.endsWith(RESULTS) ? line.slice(0, -1) : line);

export function copyFile(store: Store, session: string): string {
  return store.localPath(`sessions/${/^\w+$/.test(session) ? session : digest(session)}.jsonl`);
}

function linesOf({ key, blocks, ...message }: JsonObject): string {
  const results = objectsOf(blocks).filter(({ type }) => type === 'result');
  const records: JsonObject[] = [
    { key, ...message, blocks: objectsOf(blocks).filter(({ type }) => type !== 'result') },
  ];
  if (results.length > 0) records.push({ key: `${key}${RESULTS}`, kind: 'results', blocks: results });
  return records.map((record) => `${JSON.stringify(record)}\n`).join('');
}

export function writeCopy(file: string, folder: string, messages: readonly JsonObject[]): void {
  makePrivateFolder(dirname(file));
  replaceFile(file, `${JSON.stringify({ kind: 'header', folder })}\n${messages.map(linesOf).join('')}`);
}

/** The offset of a message's line, if the copy has it. */
function startOf(file: string, message: JsonObject | undefined): number | undefined {
  const opening = Buffer.from(`{"key":${JSON.stringify(message?.key)},`);
  for (const { bytes, start } of linesBackward(file))
    if (bytes.subarray(0, opening.length).equals(opening)) return start;
  return undefined;
}

/** The latest messages take the place of what the copy has from the first of them on. */
function updateEnd(file: string, latest: readonly JsonObject[]): void {
  const start = startOf(file, latest[0]);
  if (start !== undefined) fs.truncateSync(file, start);
  fs.appendFileSync(file, latest.map(linesOf).join(''));
}

export function keepMessages(store: Store, { trigger, anchor, cwd, messages }: HookEvent): string {
  const file = copyFile(store, anchor.session);
  if (!messages) return file;
  const { latest, isWhole } = messages;
  const exists = fs.existsSync(file);
  // A window reports a start while the server reports the turn, so what it has read may be older than the copy.
  const bringsNothing = () => latest.length === 0 || startOf(file, latest.at(-1)) !== undefined;
  if (exists && trigger === 'session-start' && bringsNothing()) return file;
  if (isWhole || !exists) writeCopy(file, cwd, latest);
  else updateEnd(file, latest);
  return file;
}
