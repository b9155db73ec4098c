// Tells a text that could be a credential from a word or a placeholder, by its look alone.

const PLACEHOLDER =
  /example|sample|dummy|placeholder|change[-_ ]?(me|this)|replace[-_ ]?me|your[-_ ]|x{6}|\*{3}|\.{3}/i;
/** A template's field, in any language, and a call. A generated password may have a stray `$(` in it. */
const FIELD = /^[$#%\\][{(]|[$#%\\][{(]+ ?[A-Za-z_]{2}.*[})]|^\{\{|^[<[{].*[>\]}]$|^process\.env|^[\w.]+\(.*\)$/;
/** Only as people name variables, since a password may begin with `$` too. */
const VARIABLE = /^\$([A-Z_][A-Z\d_]*|[a-z_]+\d?|[A-Za-z][a-z]*([A-Z][a-z]+)+)$|^%\w+%$/;
const NAME_OF_A_SECRET = /^[a-z_.]*[_.](token|password|key|secret)$/i;
const PATH = /^[.~]{0,2}\/[\w./-]*$|^[\w.-]+\/[\w./-]+\.[a-z][a-z\d]{1,4}$/;
const FILE_NAME =
  /^[\w.-]+\.(pem|key|pub|p8|p12|pfx|crt|cer|der|jks|gpg|asc|enc|json|txt|ya?ml|toml|ini|conf|env|xml|db)$/;
/** Such as `config.db.pass`. */
const PROPERTY = /^[\w.-]+\.[a-z][a-z\d]{1,4}$/;
const PLAIN_WORDS = /^([A-Z]?[a-z]{0,14}|[A-Z]{1,14})( [A-Z]?[a-z]{1,14})?$/;
/** Generated letters soon have more consonants in a row than a word does. */
const UNSPEAKABLE = /[^aeiouy ]{6}/i;
/** What people type where any value will do. */
const FILLER =
  /secret|super|key|pass(word)?|token|dev(elopment)?|test(ing)?|local|admin|root|user|my|jwt|here|123\d{0,7}|[-_ !]/gi;

const SHORTEST = 7;

const isPlaceholder = (text: string): boolean => [PLACEHOLDER, FIELD, VARIABLE].some((form) => form.test(text));

/** Words and names seldom change between digits, capitals and small letters. Generated keys do all the time. */
function isJumbled(word: string): boolean {
  const changes = word.match(/[a-z](?=[A-Z\d])|[A-Z](?=\d)|\d(?=[A-Za-z])/g)?.length ?? 0;
  return changes >= word.length / 5;
}

/** As the rules for a real account's password ask. */
const mixesKinds = (text: string): boolean => [/[a-z]/, /[A-Z]/, /\d/].every((kind) => kind.test(text));

/** For a value whose place says that it is a secret. It `isLiteral` where it cannot be a program's expression. */
export function couldBePassword(text: string, isLiteral = false): boolean {
  if (text.length < SHORTEST || isPlaceholder(text)) return false;
  if (PLAIN_WORDS.test(text)) return UNSPEAKABLE.test(text);
  if (NAME_OF_A_SECRET.test(text) || FILE_NAME.test(text)) return false;
  if (!isJumbled(text) && (PATH.test(text) || (!isLiteral && PROPERTY.test(text)))) return false;
  return mixesKinds(text) || text.replace(FILLER, '').length > 1;
}

export const looksRandom = (word: string): boolean => isJumbled(word) && !isPlaceholder(word) && !word.startsWith('/');

export const randomWordsIn = (text: string): string[] => text.match(/[\w+/-]{20,}={0,2}/g)?.filter(looksRandom) ?? [];

/** Shorter than a word that counts anywhere. Under 16 characters only mixed case tells it from an id or a short hash. */
export function isShortKey(value: string): boolean {
  return /^(?=.*\d)[A-Za-z\d]{12,19}$/.test(value) && (mixesKinds(value) || value.length >= 16) && looksRandom(value);
}

/** People leave a `/` in a password as it is. After a port it begins the path, which may have an `@` of its own. */
const URL_WITH_PASSWORD = /:\/\/[^\s:/@"'`]{0,200}:([^\s/"'`]{1,200}|(?!\d{2,5}\/)[\w+/=]{1,200})@([\w.-]+)/g;

export function urlPasswordsIn(text: string): { password: string; host: string }[] {
  return Array.from(text.matchAll(URL_WITH_PASSWORD), ([, password = '', host = '']) => ({ password, host })).filter(
    ({ password }) => couldBePassword(password, true),
  );
}

const KEY_HEADER = /-----BEGIN [A-Z ]{0,20}PRIVATE KEY[A-Z ]{0,10}-----(.{0,20000}?)(?:-----END|$)/gs;

/** The lines of each private key, also of one that is cut short, has numbered lines, or is in a JSON string. */
export function privateKeyLinesIn(text: string): string[] {
  return Array.from(text.matchAll(KEY_HEADER), ([, body = '']) => body.replaceAll('\\n', '\n')).flatMap(
    (body) => body.match(/[A-Za-z\d+/]{32,}={0,2}(?![\w+/(])/g)?.filter(looksRandom) ?? [],
  );
}
