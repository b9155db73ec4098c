import * as z from 'zod/mini';
import { Refusal } from '../../base/errors.ts';
import { isJsonObject } from '../../base/json-document.ts';
import { readState } from '../../base/saved-state.ts';
import type { AgentSettings } from '../../store/entries.ts';
import { digest } from '../../store/object-id.ts';

export type JsonObject = Readonly<Record<string, unknown>>;

/** One of an agent's own JSON files. Null when it is missing, or holds no object. */
export const readJsonObject = (file: string): JsonObject | null => readState(file, z.record(z.string(), z.unknown()));

export const textOf = (value: unknown): string | undefined => (typeof value === 'string' ? value : undefined);
export const amountOf = (value: unknown): number => (typeof value === 'number' && value > 0 ? value : 0);
export const objectOf = (value: unknown): JsonObject => (isJsonObject(value) ? value : {});
export const objectsOf = (value: unknown): JsonObject[] => (Array.isArray(value) ? value.filter(isJsonObject) : []);

/** An id that is only ever compared. One too long to be real is dropped, so that it cannot swell the journal. */
export const idOf = (value: unknown): string | undefined =>
  typeof value === 'string' && value !== '' && value.length <= 200 ? value : undefined;

/** Only the settings that are there, so that spreading them over others erases nothing. */
export function settingsOf(values: { readonly [Name in keyof AgentSettings]: unknown }): AgentSettings | undefined {
  const known = Object.entries(values).filter(([, value]) => idOf(value) !== undefined);
  return known.length > 0 ? Object.fromEntries(known) : undefined;
}

export function parsePayload(bytes: Buffer): JsonObject {
  let payload: unknown;
  try {
    payload = JSON.parse(bytes.toString().replace(/^\ufeff/, ''));
  } catch {
    // The parser's own message quotes the payload, which may hold anything.
    throw new Refusal(
      'bad-payload',
      bytes.length === 0 ? 'The hook payload is empty.' : 'The hook payload is not valid JSON.',
    );
  }
  if (!isJsonObject(payload)) throw new Refusal('bad-payload', 'The hook payload is not a JSON object.');
  return payload;
}

export function requiredText(payload: JsonObject, field: string): string {
  const value = textOf(payload[field]);
  if (!value || value.length > 4096 || value.includes('\0'))
    throw new Refusal('bad-payload', `The hook payload has no valid "${field}".`);
  return value;
}

export const hashPrompt = (text: string): string => digest(text.trim());

/** The same for a call's input in a hook and in a transcript, whatever the order of its keys. */
export function hashCall(name: string, input: unknown): string {
  const fields = Object.entries(objectOf(input)).sort(([a], [b]) => (a < b ? -1 : 1));
  return digest(JSON.stringify([name, fields]));
}

/** The exit status that is the first group of a pattern, in an agent's report of a command. */
export function statusIn(report: unknown, pattern: RegExp): number | undefined {
  const digits = pattern.exec(textOf(report) ?? '')?.[1];
  return digits === undefined ? undefined : Number(digits);
}
