// The files that a line for the shell changes, as far as the line itself shows.

import { redirectsIn, withoutHereDocuments } from './checks.ts';

const COMMAND = /(?:'[^']*'|"[^"]*"|[^;&|()\n'"])+/g;
const WORD = /(?:'[^']*'|"[^"]*"|[^\s'"])+/g;
const LONGEST_LINE = 10_000;

function operandsChangedBy(command: string): string[] {
  const [program = '', ...words] = Array.from(command.matchAll(WORD), ([word]) => word.replace(/['"]/g, ''));
  const operands = words.filter((word) => /^(?!\d?[<>])[^-]/.test(word));
  const isInPlace = ['sed', 'perl'].includes(program) && words.some((word) => /^(-[a-zA-Z]*i|--in-place)/.test(word));
  // The first is the script.
  if (isInPlace) return operands.slice(1);
  if (['rm', 'mv', 'touch', 'truncate', 'chmod'].includes(program)) return operands;
  return ['cp', 'ln', 'install', 'rsync'].includes(program) ? operands.slice(-1) : [];
}

export function filesWrittenBy(line: string): string[] {
  const commands = withoutHereDocuments(line).slice(0, LONGEST_LINE).match(COMMAND) ?? [];
  return [...redirectsIn(line), ...commands.flatMap(operandsChangedBy)];
}
