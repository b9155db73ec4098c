// Which values of a settings or key file are credentials. No format is parsed: each has a name before its value.

import { unescape as unescapeQuery } from 'node:querystring';
import { decodeText } from '../../base/decode.ts';
import { couldBePassword, isShortKey, privateKeyLinesIn, randomWordsIn, urlPasswordsIn } from './credential-shapes.ts';
import { isDotenv, isKeyFile, isKeyList } from './settings-files.ts';

/** Each of these becomes `NAME=value`. */
const OTHER_FORMS = [
  /\b(?:name|key)["']?\s*[=:]\s*["']?([\w.-]+)["']?[\s,]+["']?value["']?\s*[=:]/gi,
  /<key>([\w.-]+)<\/key>\s*<string>/g,
  /(?<![\w.-])([\w.-]+):(?: \w+ =|[ \t]*[>|][-+]?\s*\n|[ \t]*\n\s*- )/g,
  /^(?:#define|set -\w+|setenv) +(\w+) +/gm,
];
/** As in `${PASSWORD:-value}`. */
const WITH_DEFAULT = /\$\{\w+:?[-=]([^}\n]*)\}/g;
/** The value is looked ahead at, since one without quotes runs to the end of a line that may hold more settings. */
const SETTING =
  /(?<![\w.-])([\w.-]{1,80})(?:["']?\]?[ \t]*(?:=>|:=|[=:>])|["'],)[ \t]*(?=(?:"((?:[^"\\\n]|\\.){0,4000})"|'([^'\n]{0,4000})'|([^\n]{0,4000})))/g;
const OVER_SEVERAL_LINES = /^(?:export )?([\w.-]+) ?= ?(["'`])((?:(?!\2).){0,4000}\n(?:(?!\2)[\s\S]){0,4000})\2/gm;
const AFTER_BARE_VALUE = /\s+(#|\/\/).*|<\/.*|[;&]\s*[\w ]+=.*|["'\s,;]+$/g;
const IS_ADDRESS = /^([a-z][\w+.:-]*:)?\/\//i;

// These are matched with a name's words, in small letters and each after a space.
const SECRET_NAME =
  /(secret|pass(word|wd|phrase|code)|pwd|token|apikey|mnemonic)s?\b| ((db|smtp|mail|ftp|sql|ssh|key|store|admin)?pass|pw|salt|pepper|credentials?)\b| (auth|pat|seed phrase)$| (api|access|private|signing|encryption|master|licen[cs]e) key/;
const PUBLIC_NAME =
  / (public|publishable|anon|price|sort|partition|primary|foreign|cache|site|routing)\b.* key$|^ (\w+ )?public |( (ids?|sha|hash|digest|integrity|checksum|commit|rev|version|host|path|dir|file|names?|bucket|region|model|issuer|audience|address|price|expiry|ttl|header|type|algorithm|encoding|format|length|prefix|user|username))$/;
/** A commit, a contract's address, and one of Stripe's ids. */
const PUBLIC_VALUE = /^([\da-f]{40}|0x[\da-fA-F]{40}|(price|prod|acct|pk)_\w+)$/;

/** Without the number that a word ends in, as in `PASSWORD2`. */
const wordsOf = (name: string): string =>
  ` ${name
    .replace(/([a-z\d])([A-Z])/g, '$1 $2')
    .replace(/[\W_]+/g, ' ')
    .replace(/(?<=[a-z])\d+\b/gi, '')
    .trim()
    .toLowerCase()}`;

const generatedIn = (text: string): string[] => randomWordsIn(text).filter((word) => !PUBLIC_VALUE.test(word));

/** As in `key1,key2`, `["key1", "key2"]` and `alice:password1 bob:password2`. */
function secretsOfList(value: string, isSecret: boolean): string[] {
  const entries = value.split(/[\s,;|"'[\]{}]+/).map((entry) => entry.replace(/^[\w.@-]+[:=](?=[^=])/, ''));
  const isPassword = (entry: string) => isSecret && /\d/.test(entry) && couldBePassword(entry, true);
  return entries.filter((entry) => entry !== value && (isShortKey(entry) || isPassword(entry)));
}

function secretsOfSetting(name: string, value: string, inDotenv: boolean): string[] {
  // Of an address, the host is no secret. A key may be in its path, its query or in the place of a user's name.
  if (IS_ADDRESS.test(value))
    return value
      .replace(/(\/\/|@)[^/@]*(\/|$)/, ' ')
      .split(/[/?&=@:]/)
      .flatMap(generatedIn);
  const afterScheme = /^(?:Bearer|Basic|Token) (\S+)$/.exec(value)?.[1];
  if (afterScheme && couldBePassword(afterScheme, inDotenv)) return [afterScheme];
  const words = wordsOf(name);
  if (PUBLIC_NAME.test(words) && !/ (secret|password)$/.test(words)) return [];
  // Many a `key` is one to sort or look up by.
  const isKey = / keys?\b/.test(words) && (/\d/.test(value) || (inDotenv && !value.includes('_')));
  const isSecret = SECRET_NAME.test(words) || isKey || (inDotenv && isShortKey(value));
  const isWhole = isSecret && couldBePassword(value, inDotenv) && value.split(' ').length <= (inDotenv ? 24 : 6);
  const whole = isWhole && !value.includes('-----') ? [value] : [];
  const listed = inDotenv && /[,;:|[]/.test(value) ? secretsOfList(value, isSecret || / users$/.test(words)) : [];
  return [...whole, ...listed, ...generatedIn(value.replaceAll('\\n', '\n'))];
}

/** A file that is one word, and the lines of .netrc and .pgpass. */
function secretsOfKeyFile(text: string): string[] {
  if (/-----BEGIN |^ssh-\w+ /.test(text)) return [];
  const passwords = text.matchAll(/^\s*([^\s=:]+)\s*$|\bpassword\s+(\S+)|^(?:[^:\n]*:){4}(\S+)/gm);
  const values = Array.from(passwords, ([, ...groups]) => groups.join(''));
  return [...values.filter((value) => couldBePassword(value, true)), ...randomWordsIn(text)];
}

function secretsOfKeyList(text: string): string[] {
  const lines = text.split('\n').filter((line) => /key|secret|token|passw/i.test(line));
  const words = lines.flatMap((line) => line.match(/[\w+-]{16,}/g) ?? []).filter((word) => /\d/.test(word));
  return [...words.filter((word) => couldBePassword(word)), ...generatedIn(text)];
}

/** As they are written and as they are meant, also in Go's `user:password@tcp(host)`. */
function passwordsOfAddresses(text: string): string[] {
  const written = urlPasswordsIn(text.replace(/[\w-]{1,64}:\S{1,200}@(?:tcp|unix)\(/g, '://$&')).map(
    ({ password }) => password,
  );
  return [...written, ...written.map((password) => unescapeQuery(password))];
}

/** What a `.env` has on lines without a name: the rest of a quoted value, or a key that is noted down. */
function secretsOfLooseLines(text: string): string[] {
  const continued = Array.from(text.matchAll(OVER_SEVERAL_LINES)).flatMap(([, name = '', , value = '']) =>
    secretsOfSetting(name, value.replaceAll('\n', ','), true),
  );
  const loose = text.split('\n').filter((line) => !/=[^=]|:/.test(line.trim()));
  return [...continued, ...generatedIn(loose.join('\n'))];
}

export function credentialsOfSettings(path: string, data: Buffer): string[] {
  const text = decodeText(data)?.replace(/\r\n?/g, '\n').replace(WITH_DEFAULT, '$1') ?? '';
  const plain = OTHER_FORMS.reduce((rest, form) => rest.replace(form, '$1='), text);
  const settings = Array.from(plain.matchAll(SETTING)).flatMap(([, name = '', double, single, bare = '']) =>
    secretsOfSetting(name, double ?? single ?? bare.replace(AFTER_BARE_VALUE, ''), isDotenv(path)),
  );
  return [
    ...settings,
    ...(isDotenv(path) ? secretsOfLooseLines(text) : []),
    ...passwordsOfAddresses(text),
    ...privateKeyLinesIn(text),
    ...(isKeyList(path) ? secretsOfKeyList(text) : []),
    ...(isKeyFile(path) ? secretsOfKeyFile(text) : []),
  ];
}
