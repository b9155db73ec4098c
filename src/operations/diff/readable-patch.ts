import { printableLines } from '../../base/text.ts';

function codeFor(line: string): string | undefined {
  if (/^(diff --git |--- (a\/|"a\/|\/dev)|\+\+\+ (b\/|"b\/|\/dev))/.test(line)) return '1';
  return { '+': '32', '-': '31', '@': '36' }[line[0] ?? ''];
}

/** A patch for a terminal: whatever the files hold is only shown. */
export function readablePatch(patch: Buffer, coloured: boolean): string {
  const text = printableLines(patch.toString());
  if (!coloured) return text;
  return text.replace(/^.+$/gm, (line) => (codeFor(line) ? `\x1b[${codeFor(line)}m${line}\x1b[0m` : line));
}
