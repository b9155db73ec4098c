// A subagent can be sent another message only by a session that has its transcript, in `SESSION/subagents/`.

import { dirname, join } from 'node:path';
import { listFolder, readIfFile } from '../../../base/files.ts';
import { splitLines } from '../../../base/text.ts';
import type { SessionRef } from '../../../store/entries.ts';
import type { Cut } from '../jsonl/cut.ts';
import { parseRecord, type Sidecar } from '../jsonl/format.ts';
import { callsOf } from '../jsonl/transcript.ts';
import { readJsonObject, textOf } from '../payload.ts';
import { describe } from './records.ts';

const folderOf = ({ transcript, session }: SessionRef): string => join(dirname(transcript), session, 'subagents');

/** Without the messages that it was sent after a time, and all that followed them. */
function upTo(time: number, text: string): string {
  const lines = splitLines(text);
  const end = lines.findIndex((line, index) => {
    const record = index > 0 && line.includes('"type":"user"') ? parseRecord(Buffer.from(line)) : null;
    const isMessage = record?.type === 'user' && describe({ ...record, isSidechain: false }).kind !== 'results';
    return isMessage && Date.parse(String(record.timestamp)) >= time;
  });
  return end === -1 ? text : lines.slice(0, end).join('');
}

/** Copies of those that the kept calls have started. */
export function subagentsOf({ transcript, kept }: Cut, from: SessionRef, to: SessionRef): Sidecar[] {
  const metas = listFolder(folderOf(from)).filter((name) => name.endsWith('.meta.json'));
  const calls = new Set(metas.length > 0 ? kept.flatMap(callsOf) : []);
  const firstDropped = transcript.firstAfter(kept.at(-1)?.index ?? -1, ({ kind }) => kind !== 'side');
  const cutAt = Date.parse(String(firstDropped && transcript.record(firstDropped)?.timestamp)) || Infinity;
  return metas.flatMap((meta) => {
    const about = readJsonObject(join(folderOf(from), meta));
    const name = meta.replace(/meta\.json$/, 'jsonl');
    const text = calls.has(textOf(about?.toolUseId) ?? '') ? readIfFile(join(folderOf(from), name)) : null;
    if (!text) return [];
    return [
      { file: join(folderOf(to), meta), text: JSON.stringify(about) },
      { file: join(folderOf(to), name), text: upTo(cutAt, text.toString()) },
    ];
  });
}
