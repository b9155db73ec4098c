// Which files may hold settings or keys. The gate reads no others, so that its cost does not follow a project's data.

import { lastName } from '../../base/project-paths.ts';

const DOTENV = /^\.env(rc|[._-].*)?$|\.env$|^\.dev\.vars$/i;
const TEMPLATE = /[._-](example|sample|template|dist|defaults?)\b/i;
const KEY_FILE =
  /\.(pem|key|p8|p12|pfx|ppk|jks|keystore|token|secret)$|^id_(rsa|dsa|ecdsa|ed25519)$|^\.?(netrc|pgpass|htpasswd|git-credentials|credentials|secrets?|tokens?|password|api[-_]?keys?)(\.txt)?$/i;
const CREDENTIALS = /^(credentials?|secrets?|client_secret[\w.-]*)\.(json|ya?ml|toml)$/i;
const SETTINGS = /\.(ya?ml|toml|ini|cfg|cnf|conf|config|properties|tfvars|tfstate|xcconfig)$|^\.\w+rc$/i;
/** Data and source have these endings too, so they count only at the top, or where their path hints at settings. */
const MAYBE_SETTINGS =
  /\.(jsonc?|xml|plist|txt|md|(ba|z|fi)?sh|ps1|bat|cmd|py|[cm]?[jt]s|php|rb|exs|swift|kt|java|cs|go|h|dart|lua|http)$|^[^.]*$/i;
const HINT = /config|setting|secret|cred|local|auth|token|key|env|account|passw|(^|\/)\.[^/]+\/[^/]+$/i;
const NAMES_KEYS = /key|secret|token|passw|cred/i;

const nameOf = (path: string): string => lastName(path).replace(/(\.(bak|backup|old|orig)|~)$/i, '');

export const isTemplate = (path: string): boolean => TEMPLATE.test(lastName(path));
export const isDotenv = (path: string): boolean => DOTENV.test(nameOf(path)) && !isTemplate(path);
export const isKeyFile = (path: string): boolean => KEY_FILE.test(nameOf(path));

/** Notes and tables that people keep their keys in. */
export const isKeyList = (path: string): boolean =>
  NAMES_KEYS.test(nameOf(path)) && /\.(md|txt|csv)$/i.test(nameOf(path));

/** It holds credentials by its very name, whether or not anyone has thought of ignoring it. */
export const isForCredentials = (path: string): boolean =>
  isDotenv(path) || isKeyFile(path) || CREDENTIALS.test(nameOf(path));

export function isSettingsFile(path: string): boolean {
  const name = nameOf(path);
  if (isForCredentials(path) || isKeyList(path) || SETTINGS.test(name)) return true;
  return MAYBE_SETTINGS.test(name) && (!path.includes('/') || HINT.test(path));
}
