// Which files hold settings or keys, and which of their values are credentials.

import { decodeText } from '../../base/decode.ts';
import { lastName } from '../../base/project-paths.ts';
import { couldBePassword, privateKeyLinesIn, randomWordsIn, urlPasswordsIn } from './looks.ts';

const DOTENV = /^\.env(rc|[._-].*)?$|\.env$|^\.dev\.vars$/i;
const TEMPLATE = /[._-](example|sample|template|dist|defaults?)\b/i;
const KEY_FILE =
  /\.(pem|key|p8|p12|pfx|ppk|jks|keystore|token|secret)$|^id_(rsa|dsa|ecdsa|ed25519)$|^\.?(netrc|pgpass|htpasswd|git-credentials|credentials|secrets?|tokens?|password|api[-_]?keys?)(\.txt)?$/i;
const SETTINGS = /\.(ya?ml|toml|ini|cfg|cnf|conf|config|properties|tfvars|tfstate|xcconfig)$|^\.\w+rc$/i;
/** Data and source have these endings too, so they count only at the top, or where their path hints at settings. */
const MAYBE_SETTINGS = /\.(jsonc?|xml|plist|txt|md|sh|py|[cm]?[jt]s|php|rb|exs)$|^[^.]*$/i;
const HINT = /config|setting|secret|credential|local|auth|token|key|env|account|passw/i;

/** Notes that people keep their keys in. */
const KEY_NOTES = /(key|secret|token|passw|credential)[^/]*\.(md|txt)$/i;

export const isDotenv = (path: string): boolean => DOTENV.test(lastName(path)) && !TEMPLATE.test(lastName(path));

/** It holds credentials by its very name, whether or not anyone has thought of ignoring it. */
export const isForCredentials = (path: string): boolean => isDotenv(path) || KEY_FILE.test(lastName(path));

export function isSettingsFile(path: string): boolean {
  const name = lastName(path);
  if (isForCredentials(path) || SETTINGS.test(name)) return true;
  return MAYBE_SETTINGS.test(name) && (name === path || HINT.test(path));
}

/** The value is looked ahead at, since one without quotes runs to the end of a line that may hold more settings. */
const SETTING =
  /(?<![\w.-])([\w.-]{1,80})(?:["']?\]?[ \t]*(?:=>|:=|[=:>])|["'],)[ \t]*(?=(?:"((?:[^"\\\n]|\\.){0,4000})"|'([^'\n]{0,4000})'|([^\n]{0,4000})))/g;
const SECRET_NAME = /(key|secret|pass(word|wd|phrase)?|pwd?|token|credentials?|salt|pepper|key_?base)[-_]?\d*$/i;
const PUBLIC_NAME =
  /public|publishable|anon|(sort|partition|primary|foreign|cache|site|storage|routing)[-_]?key$|(id|sha\d*|hash|digest|integrity|checksum|commit|rev|version|host|path|dir|file|name|bucket|region|model|issuer|audience)s?$/i;
const IS_ADDRESS = /^([a-z][\w+.:-]*:)?\/\//i;

function secretsOfSetting(name: string, value: string): string[] {
  // Of an address, the host is no secret. A key may be in its path, its query or in the place of a user's name.
  if (IS_ADDRESS.test(value))
    return value
      .replace(/(\/\/|@)[^/@]*(\/|$)/, ' ')
      .split(/[/?&=@:]/)
      .flatMap(randomWordsIn);
  if (PUBLIC_NAME.test(name) && !/secret|password/i.test(name)) return [];
  const isWhole = SECRET_NAME.test(name) && couldBePassword(value) && value.split(' ').length <= 6;
  return [...(isWhole && !value.includes('-----') ? [value] : []), ...randomWordsIn(value.replaceAll('\\n', '\n'))];
}

function secretsOfKeyFile(text: string): string[] {
  if (/-----BEGIN |^ssh-\w+ /.test(text)) return [];
  // A file that is one word, and the lines of .netrc and .pgpass.
  const passwords = text.matchAll(/^\s*([^\s=:]+)\s*$|\bpassword\s+(\S+)|^(?:[^:\n]*:){4}(\S+)/gm);
  const words = Array.from(passwords, ([, ...groups]) => groups.join('')).filter(couldBePassword);
  return [...words, ...randomWordsIn(text)];
}

export function credentialsOfSettings(path: string, data: Buffer): string[] {
  const text = decodeText(data)?.replaceAll('\r', '\n') ?? '';
  const settings = Array.from(text.matchAll(SETTING)).flatMap(([, name = '', double, single, bare = '']) =>
    secretsOfSetting(name, double ?? single ?? bare.replace(/\s+(#|\/\/).*|<\/.*|;.*=.*|[\s,;]+$/g, '')),
  );
  return [
    ...settings,
    ...urlPasswordsIn(text).map(({ password }) => password),
    ...privateKeyLinesIn(text),
    ...(KEY_NOTES.test(path)
      ? (text.match(/[\w+-]{16,}/g)?.filter((word) => /\d/.test(word) && couldBePassword(word)) ?? [])
      : []),
    ...(KEY_FILE.test(lastName(path)) ? secretsOfKeyFile(text) : []),
  ];
}
