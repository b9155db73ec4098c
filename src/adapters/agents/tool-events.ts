// Builds the tool of an event from values that an agent's parser has picked out of its payload.

import type { ToolEvent } from './events.ts';
import { textOf } from './payload.ts';

function fileNamed(value: unknown): string[] {
  return typeof value === 'string' && value !== '' && value.length <= 4096 && !value.includes('\0') ? [value] : [];
}

export function shellTool(name: string, command: unknown, isBackground = false): ToolEvent {
  return {
    name,
    kind: 'shell',
    files: [],
    command: textOf(command),
    isBackground: isBackground || undefined,
    edits: [],
  };
}

/** It changes no file, but the user may want to answer it differently. */
export function questionTool(name: string, question: unknown): ToolEvent {
  return { name, kind: 'question', files: [], question: textOf(question), edits: [] };
}

export function writeTool(name: string, file: unknown, content: unknown): ToolEvent {
  return { name, kind: 'write', files: fileNamed(file), edits: [{ after: textOf(content) ?? '' }] };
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
