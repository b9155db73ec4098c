// Hides secrets in a transcript's lines, and leaves it one that its agent can still resume.

import { isJsonObject } from '../../../base/json-document.ts';
import { HIDDEN, type Secrets } from '../conversation-store.ts';
import type { TranscriptFormat } from './format.ts';

/** The fields that give a transcript its structure. Hiding text in them would make it unreadable to its agent. */
const STRUCTURE = /^(type|role|name|model|timestamp|cwd|.*(id|Id|Uuid))$/;

/** The input or the outcome of a call, with no text left but the name of its file. */
function blanked(call: object, fileFields: readonly string[]): unknown {
  const isKept = (key: string) => key === 'type' || fileFields.includes(key);
  return JSON.parse(JSON.stringify(call), (key, value) => (typeof value === 'string' && !isKept(key) ? HIDDEN : value));
}

/** A line with nothing to hide keeps its exact bytes. One that is not JSON is treated as plain text. */
export function redactLine(format: TranscriptFormat, line: string, secrets: Secrets): string {
  const { toolFields, protectedFields = [] } = format;
  const isSecretFile = (value: unknown) => typeof value === 'string' && secrets.paths.has(value);
  const hide = (key: string, value: unknown): unknown => {
    if (isJsonObject(value) && toolFields.file.some((field) => isSecretFile(value[field])))
      return blanked(value, toolFields.file);
    if (typeof value !== 'string' || STRUCTURE.test(key) || protectedFields.includes(key)) return value;
    return secrets.hide(value);
  };
  let isChanged = false;
  try {
    const record: unknown = JSON.parse(line, (key, value) => {
      const result = hide(key, value);
      isChanged ||= result !== value;
      return result;
    });
    return isChanged ? JSON.stringify(record) : line;
  } catch {
    return secrets.hide(line);
  }
}
