// Tells a text that could be a credential from a word or a placeholder, by its look alone.

const PLACEHOLDER =
  /example|sample|dummy|placeholder|change[-_ ]?(me|this)|replace[-_ ]?me|your[-_ ]|x{6}|\*{3}|\.{3}/i;
/** A variable or a template's field, in any language, and a call. */
const REFERENCE = /[$#%\\][{(]|^\$[A-Za-z_]\w*$|^%\w+%$|^\{\{|^[<[{].*[>\]}]$|^process\.env|^[\w.]+\(.*\)$/;
const NAME_OF_A_SECRET = /^[a-z_.]*[_.](token|password|key|secret)$/i;
const FILE_NAME = /^[.~]{0,2}\/[\w./-]*$|^[\w./-]+\.[a-z][a-z\d]{1,4}$/;
const PLAIN_WORDS = /^([A-Z]?[a-z]{0,14}|[A-Z]{1,14})( [A-Z]?[a-z]{1,14})?$/;
/** What people type where any value will do. */
const FILLER =
  /secret|super|key|pass(word)?|token|dev(elopment)?|test(ing)?|local|admin|root|user|my|jwt|here|123\d{0,7}|[-_ !]/gi;

const SHORTEST = 7;

const isPlaceholder = (text: string): boolean => PLACEHOLDER.test(text) || REFERENCE.test(text);

/** For a value whose place says that it is a secret. */
export function couldBePassword(text: string): boolean {
  if (text.length < SHORTEST || isPlaceholder(text)) return false;
  if ([PLAIN_WORDS, NAME_OF_A_SECRET, FILE_NAME].some((form) => form.test(text))) return false;
  return text.replace(FILLER, '').length > 1;
}

/** Words and names seldom change between digits, capitals and small letters. Generated keys do all the time. */
export function looksRandom(word: string): boolean {
  const changes = word.match(/[a-z](?=[A-Z\d])|[A-Z](?=\d)|\d(?=[A-Za-z])/g)?.length ?? 0;
  return changes >= word.length / 5 && !isPlaceholder(word) && !word.startsWith('/');
}

export const randomWordsIn = (text: string): string[] => text.match(/[\w+/-]{20,}={0,2}/g)?.filter(looksRandom) ?? [];

/** Shorter than a word that counts anywhere. Under 16 characters only mixed case tells it from an id or a short hash. */
export function isShortKey(value: string): boolean {
  const isMixed = /[a-z]/.test(value) && /[A-Z]/.test(value);
  return /^(?=.*\d)[A-Za-z\d]{12,19}$/.test(value) && (isMixed || value.length >= 16) && looksRandom(value);
}

const URL_WITH_PASSWORD = /:\/\/[^\s:/@"'`]{0,200}:([^\s/"'`]{1,200})@([\w.-]+)/g;

export function urlPasswordsIn(text: string): { password: string; host: string }[] {
  return Array.from(text.matchAll(URL_WITH_PASSWORD), ([, password = '', host = '']) => ({ password, host })).filter(
    ({ password }) => couldBePassword(password),
  );
}

const KEY_HEADER = /-----BEGIN [A-Z ]{0,20}PRIVATE KEY[A-Z ]{0,10}-----(.{0,20000}?)(?:-----END|$)/gs;

/** The lines of each private key, also of one that is cut short, has numbered lines, or is in a JSON string. */
export function privateKeyLinesIn(text: string): string[] {
  return Array.from(text.matchAll(KEY_HEADER), ([, body = '']) => body.replaceAll('\\n', '\n')).flatMap(
    (body) => body.match(/[A-Za-z\d+/]{32,}={0,2}(?![\w+/(])/g)?.filter(looksRandom) ?? [],
  );
}
