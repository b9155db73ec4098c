import type { ContentDiff, Hunk, HunkedFile } from '../../../operations/index.ts';

/** A hunk as text to paste into a prompt: its place, and its lines with their signs. */
export function hunkText({ path }: HunkedFile, { edits }: Hunk, content: ContentDiff): string | undefined {
  const [first] = edits;
  if (!first || 'sizes' in content) return undefined;
  const signed = (sign: string, lines: readonly string[]) => lines.map((line) => sign + line.replace(/\r?\n$/, ''));
  const lines = edits.flatMap((edit, index) => [
    ...signed('-', content.before.slice(edit.old, edit.old + edit.removed)),
    ...signed('+', content.after.slice(edit.new, edit.new + edit.added)),
    ...signed(' ', content.after.slice(edit.new + edit.added, edits[index + 1]?.new ?? 0)),
  ]);
  return `${path}:${first.new + 1}\n${lines.join('\n')}\n`;
}
