// For an agent that keeps its plan in a folder that is named after the session. A fork has a folder of its own, which gets
// each such file as it was at the cut.

import { basename, join } from 'node:path';
import { readIfFile } from '../../../base/files.ts';
import { type JsonObject, textOf } from '../payload.ts';
import type { Cut } from './cut.ts';
import type { Sidecar, ToolFields } from './format.ts';

const fieldOf = (input: JsonObject, names: readonly string[]): string | undefined =>
  names.map((name) => textOf(input[name])).find((text) => text !== undefined);

function edited(text: string | undefined, input: JsonObject, fields: ToolFields): string | undefined {
  const [removed, added] = [fieldOf(input, fields.removed), fieldOf(input, fields.added)];
  if (added === undefined) return text;
  return removed === undefined ? added : text?.replace(removed, () => added);
}

/** A file that no dropped call has written is copied. Any other is made again from the calls that are kept. */
export function filesAtCut({ transcript, kept }: Cut, names: readonly string[], from: string, to: string): Sidecar[] {
  const fields = transcript.format.toolFields;
  const stays = new Set(kept);
  const lines = names.length > 0 ? transcript.lines.filter(({ calls }) => calls) : [];
  const calls = new Map<string, { readonly input: JsonObject; readonly isKept: boolean }>();
  for (const line of lines) {
    // An agent may write a call's record more than once.
    for (const block of transcript.blocks(line))
      if (block.type === 'call' && !calls.has(block.id))
        calls.set(block.id, { input: block.input, isKept: stays.has(line) });
  }
  return names.flatMap((name) => {
    const isOwn = (path = '') => path === name || path.endsWith(`/${basename(from)}/${name}`);
    const edits = [...calls.values()].filter(
      ({ input }) => isOwn(fieldOf(input, fields.file)) && fieldOf(input, fields.added) !== undefined,
    );
    let text = readIfFile(join(from, name))?.toString();
    if (edits.some(({ isKept }) => !isKept)) {
      text = undefined;
      for (const { input, isKept } of edits) if (isKept) text = edited(text, input, fields);
    }
    return text === undefined ? [] : { file: join(to, name), text };
  });
}
