// Takes what an agent keeps beside a transcript, such as its task list, back to the moment of a cut.

import fs from 'node:fs';
import { join } from 'node:path';
import { listFolder, makePrivateFolder, readIfFile, replaceFile } from '../../../base/files.ts';
import { isSafeName } from '../../../base/project-paths.ts';
import type { SessionRef } from '../../../store/entries.ts';
import type { Cut } from './cut.ts';
import type { FinishedCall, StateFiles, TranscriptFormat } from './format.ts';
import type { OutlineLine, Transcript } from './transcript.ts';

export function readStateFiles(format: TranscriptFormat, session: SessionRef): StateFiles {
  const folder = format.state?.folderOf(session);
  if (!folder) return {};
  const entries = listFolder(folder).flatMap((name) => {
    const text = readIfFile(join(folder, name))?.toString();
    return text === undefined ? [] : [[name, text]];
  });
  return Object.fromEntries(entries);
}

/** Afterwards the session's folder holds these files and no others. */
export function writeStateFiles(format: TranscriptFormat, session: SessionRef, files: StateFiles): void {
  const folder = format.state?.folderOf(session);
  if (!folder) return;
  const present = readStateFiles(format, session);
  for (const [name, text] of Object.entries(files)) {
    if (!isSafeName(name) || present[name] === text) continue;
    makePrivateFolder(folder);
    replaceFile(join(folder, name), text, { flush: true });
  }
  for (const name of Object.keys(present)) {
    if (!Object.hasOwn(files, name)) fs.rmSync(join(folder, name), { force: true });
  }
}

function finishedCalls(transcript: Transcript, line: OutlineLine, tools: readonly string[]) {
  if (!line.calls?.some(({ name }) => tools.includes(name))) return [];
  return transcript.blocks(line).flatMap((block) => {
    if (block.type !== 'call' || !tools.includes(block.name)) return [];
    const answer = transcript.firstAfter(line.index, ({ results }) => results?.includes(block.id) === true);
    const result = answer && transcript.record(answer);
    if (!answer || !result) return [];
    const hasFailed = transcript
      .blocks(answer)
      .some((one) => one.type === 'result' && one.id === block.id && one.failed);
    const call: FinishedCall = { name: block.name, input: block.input, result };
    return hasFailed ? [] : [{ call, answer }];
  });
}

/** Calls on a dead branch count too, because the agent's own rewind leaves this state as it is. */
export function stateFilesAt({ transcript, kept }: Cut, session: SessionRef): StateFiles {
  const { format } = transcript;
  const { state } = format;
  if (!state) return {};
  const all = transcript.lines.flatMap((line) => finishedCalls(transcript, line, state.tools));
  const stays = new Set(kept);
  return state.filesAfter(
    all.filter(({ answer }) => stays.has(answer)).map(({ call }) => call),
    all.filter(({ answer }) => !stays.has(answer)).map(({ call }) => call),
    readStateFiles(format, session),
  );
}
