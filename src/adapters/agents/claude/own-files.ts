// What a session's edits have done to files, as its transcript tells it.

import { type StructuredPatch, structuredPatch } from 'diff';
import { linesForward } from '../../../base/lines.ts';
import { contentBlocks } from '../anthropic/messages.ts';
import { parseRecord } from '../jsonl/format.ts';
import type { OwnFileChange } from '../own-files.ts';
import { amountOf, type JsonObject, objectOf, objectsOf, textOf } from '../payload.ts';

function textAfter(before: string, { content, oldString, newString, replaceAll }: JsonObject): string | undefined {
  if (typeof oldString !== 'string' || typeof newString !== 'string') return textOf(content);
  return replaceAll ? before.replaceAll(oldString, () => newString) : before.replace(oldString, () => newString);
}

/** A result has the whole earlier text only of a small file. Its own patch is the second choice, since that has spaces for tabs. */
function patchOf(result: JsonObject): StructuredPatch {
  const before = result.type === 'create' ? '' : textOf(result.originalFile);
  const after = before === undefined ? undefined : textAfter(before, result);
  if (before !== undefined && after !== undefined) return structuredPatch('', '', before, after);
  const hunks = objectsOf(result.structuredPatch).map((hunk) => ({
    oldStart: amountOf(hunk.oldStart),
    oldLines: amountOf(hunk.oldLines),
    newStart: amountOf(hunk.newStart),
    newLines: amountOf(hunk.newLines),
    lines: Array.isArray(hunk.lines) ? hunk.lines.map(String) : [],
  }));
  return { ...structuredPatch('', '', '', ''), hunks };
}

export function changesIn(file: string): OwnFileChange[] {
  const changes: OwnFileChange[] = [];
  for (const { bytes } of linesForward(file)) {
    const record =
      bytes.includes('"originalFile"') && (bytes.includes('/plans/') || bytes.includes('/memory/'))
        ? parseRecord(bytes)
        : null;
    const result = objectOf(record?.toolUseResult);
    const call = contentBlocks(objectOf(record?.message).content).find((block) => block.type === 'result')?.id;
    const path = textOf(result.filePath);
    if (call && path && 'originalFile' in result)
      changes.push({ call, path, creates: result.type === 'create', patch: () => patchOf(result) });
  }
  return changes;
}
