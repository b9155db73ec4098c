// The files that a line for the shell changes, as far as the line itself shows.

import { redirectsIn, withoutHereDocuments } from './checks.ts';

const COMMAND = /(?:'[^']*'|"[^"]*"|[^;&|()\n'"])+/g;
const WORD = /(?:'[^']*'|"[^"]*"|[^\s'"])+/g;
const LONGEST_LINE = 10_000;

function commandsIn(line: string) {
  const commands = withoutHereDocuments(line).slice(0, LONGEST_LINE).match(COMMAND) ?? [];
  return commands.map((text) => {
    const [program = '', ...words] = Array.from(text.matchAll(WORD), ([word]) => word.replace(/['"]/g, ''));
    return { text, program, words, operands: words.filter((word) => /^(?!\d?[<>])[^-]/.test(word)) };
  });
}

function operandsChangedBy({ program, words, operands }: ReturnType<typeof commandsIn>[number]): string[] {
  const isInPlace = ['sed', 'perl'].includes(program) && words.some((word) => /^(-[a-zA-Z]*i|--in-place)/.test(word));
  // The first is the script.
  if (isInPlace) return operands.slice(1);
  if (['rm', 'mv', 'touch', 'truncate', 'chmod'].includes(program)) return operands;
  return ['cp', 'ln', 'install', 'rsync'].includes(program) ? operands.slice(-1) : [];
}

export function filesWrittenBy(line: string): string[] {
  return [...redirectsIn(line), ...commandsIn(line).flatMap(operandsChangedBy)];
}

/** The files that a line copies or moves whole, each with the file or folder that it goes to. */
export function copiesIn(line: string): { readonly from: string; readonly to: string }[] {
  return commandsIn(line).flatMap(({ text, program, operands }) => {
    const [to] = program === 'cat' ? redirectsIn(text) : operands.slice(-1);
    const isCopy = to !== undefined && ['cp', 'mv', 'cat'].includes(program);
    return isCopy ? operands.filter((from) => from !== to).map((from) => ({ from, to })) : [];
  });
}
