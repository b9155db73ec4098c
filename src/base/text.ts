// Control characters, the marks that reorder text, and lone surrogates (bytes that are not UTF-8).
const UNPRINTABLE = /[\p{Cc}\p{Cs}\u202a-\u202e\u2066-\u2069\u2028\u2029]/gu;

function spell(character: string): string {
  const code = character.charCodeAt(0);
  if (code < 0x20 || code === 0x7f) return `^${String.fromCharCode(code ^ 0x40)}`;
  if (code < 0xa0 || (code >= 0xdc80 && code <= 0xdcff)) return `\\x${(code & 0xff).toString(16)}`;
  return `\\u${code.toString(16)}`;
}

/** Makes untrusted text safe to print on one line: whatever a terminal would act on is spelled out, as in `^[`. */
export const printable = (text: string): string => text.replace(UNPRINTABLE, spell);

/** The same, keeping line breaks and tabs. */
export function printableLines(text: string): string {
  return text.replaceAll('\r\n', '\n').replace(UNPRINTABLE, (found) => ('\n\t'.includes(found) ? found : spell(found)));
}

export function shorten(text: string, length: number): string {
  return text.length <= length ? text : `${text.slice(0, length - 1).replace(/[\ud800-\udbff]$/, '')}…`;
}

/** The start of a text, as a title. */
export function headline(text: string, length = 120): string {
  const start = text.trimStart().slice(0, length * 4);
  return shorten(start.replace(/\s+/g, ' ').trimEnd(), length);
}

export const count = (amount: number, noun: string): string => `${amount} ${noun}${amount === 1 ? '' : 's'}`;

export function listPaths(paths: readonly string[], most = 12): string {
  const rest = paths.length - most;
  return paths.slice(0, most).join(', ') + (rest > 0 ? ` and ${rest} more` : '');
}

/** One word for a POSIX shell, whatever it holds. */
export function shellWord(text: string): string {
  return /^[\w@%+:,./-][\w@%+:,./=-]*$/.test(text) ? text : `'${text.replaceAll("'", `'\\''`)}'`;
}

export const shellLine = (words: readonly string[]): string => words.map(shellWord).join(' ');

export function formatBytes(bytes: number): string {
  const units = ['B', 'KB', 'MB', 'GB', 'TB'];
  const power = Math.min(units.length - 1, Math.floor(Math.log2(Math.max(1, bytes)) / 10));
  const amount = bytes / 1024 ** power;
  return `${amount < 10 ? Number(amount.toFixed(1)) : Math.round(amount)} ${units[power]}`;
}

/** Each line keeps its line ending. */
export const splitLines = (text: string): string[] => text.match(/[^\n]*\n|[^\n]+/g) ?? [];
