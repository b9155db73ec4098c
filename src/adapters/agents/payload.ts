// Reading the fields that the agents' payloads and transcripts have in common.
import { isAbsolute } from 'node:path';
import { Refusal } from '../../base/errors.ts';
import { isJsonObject } from '../../base/json-document.ts';
import type { SessionRef } from '../../store/entries.ts';
import { digest } from '../../store/object-id.ts';
import type { JsonObject, ToolEvent } from './adapter.ts';

export const textOf = (value: unknown): string | undefined => (typeof value === 'string' ? value : undefined);
export const amountOf = (value: unknown): number => (typeof value === 'number' && value > 0 ? value : 0);
export const objectOf = (value: unknown): JsonObject => (isJsonObject(value) ? value : {});
export const objectsOf = (value: unknown): JsonObject[] => (Array.isArray(value) ? value.filter(isJsonObject) : []);

/** An id that is only ever compared. One too long to be real is dropped, so that it cannot swell the journal. */
export const idOf = (value: unknown): string | undefined =>
  typeof value === 'string' && value !== '' && value.length <= 200 ? value : undefined;

export function parsePayload(bytes: Buffer): JsonObject {
  let payload: unknown;
  try {
    payload = JSON.parse(bytes.toString().replace(/^\ufeff/, ''));
  } catch {
    // The parser's own message quotes the payload, which may hold anything.
    throw new Refusal(bytes.length === 0 ? 'The hook payload is empty.' : 'The hook payload is not valid JSON.');
  }
  if (!isJsonObject(payload)) throw new Refusal('The hook payload is not a JSON object.');
  return payload;
}

export function requiredText(payload: JsonObject, field: string): string {
  const value = textOf(payload[field]);
  if (!value || value.length > 4096 || value.includes('\0'))
    throw new Refusal(`The hook payload has no valid "${field}".`);
  return value;
}

export function sessionOf(agent: string, payload: JsonObject): SessionRef {
  const transcript = textOf(payload.transcript_path) ?? '';
  const isUsable = isAbsolute(transcript) && transcript.length <= 4096 && !transcript.includes('\0');
  return { agent, session: requiredText(payload, 'session_id'), transcript: isUsable ? transcript : '' };
}

export const hashPrompt = (text: string): string => digest(text.trim());

/** The same for a call's input in a hook and in a transcript, whatever the order of its keys. */
export function hashCall(name: string, input: unknown): string {
  const fields = Object.entries(objectOf(input)).sort(([a], [b]) => (a < b ? -1 : 1));
  return digest(JSON.stringify([name, fields]));
}

export function shellTool(name: string, input: JsonObject): ToolEvent {
  return { name, kind: 'shell', files: [], command: textOf(input.command), edits: [] };
}

export function writeTool(name: string, input: JsonObject): ToolEvent {
  return { name, kind: 'write', files: fileNamed(input.file_path), edits: [{ after: textOf(input.content) ?? '' }] };
}

export function editTool(name: string, file: unknown, edits: readonly (readonly [unknown, unknown])[]): ToolEvent {
  const texts = edits.map(([before, after]) => ({ before: textOf(before) ?? '', after: textOf(after) ?? '' }));
  return { name, kind: 'edit', files: fileNamed(file), edits: texts };
}

/** A patch in the `*** Update File:` format that GPT models write. One that adds a file counts as a write. */
export function patchTool(name: string, patch: string): ToolEvent {
  const lines = patch.split(/\r?\n/);
  const files = lines.flatMap((line) =>
    fileNamed(/^\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.+)/.exec(line)?.[1]),
  );
  const side = (mark: string) =>
    lines
      .filter((line) => line.startsWith(mark))
      .map((line) => line.slice(1))
      .join('\n');
  const kind = lines.some((line) => line.startsWith('*** Add File: ')) ? 'write' : 'edit';
  return { name, kind, files, edits: [{ before: side('-'), after: side('+') }] };
}

function fileNamed(value: unknown): string[] {
  return typeof value === 'string' && value !== '' && value.length <= 4096 && !value.includes('\0') ? [value] : [];
}
