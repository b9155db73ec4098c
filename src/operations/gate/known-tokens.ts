// Finds credentials of a well-known form, with secretlint's rules. They are run here directly, because secretlint's
// own runner is asynchronous and keeps a profile that grows with every text.

import { rules } from '@secretlint/secretlint-rule-preset-recommend';
import type { SecretLintRuleContext, SecretLintRuleCreator, SecretLintSourceCode } from '@secretlint/types';
import { looksRandom, privateKeyLinesIn, urlPasswordsIn } from './credential-shapes.ts';

export type TokenFinder = (text: string, path?: string) => string[];

/** These report whole files or addresses, of which only the key or the password is to go. No comment turns a rule off. */
const UNUSED = /-(basicauth|database-connection-string|gcp|privatekey|filter-comments)$/;
/** Stripe, GitLab, Google, Hugging Face, PyPI, and those keys of OpenAI and Anthropic that secretlint does not know. */
const OTHER_FORMS =
  /\b([sr]k_live_\w{16,}|whsec_\w{24,}|glpat-[\w-]{20,}|AIza[\w-]{35}|hf_[A-Za-z\d]{34}|pypi-AgEI[\w-]{50,}|sk-(ant|proj|or)-[\w-]{32,})/g;
/** Manuals and tests are full of made-up passwords for such hosts. */
const LOCAL_HOST = /^[^.]*$|^127\.|^0\.0\.0\.0$|(^|\.)(example\.\w+|test|local|internal|localhost|invalid)$/;
const MADE_UP = /x{8}|example|your[-_]/i;

let reported: string[] = [];

/** A rule hands its find to the translator of its message. Nothing else of a report is needed. */
const context = {
  sharedOptions: {},
  createTranslator: () => (_message: string, found: Record<string, string>) =>
    reported.push(found.KEY ?? found.TOKEN ?? found.ID ?? found.URL ?? ''),
  report: () => undefined,
  ignore: () => undefined,
} as unknown as SecretLintRuleContext;

const checks = (rules as SecretLintRuleCreator<object>[])
  .filter(({ meta }) => !UNUSED.test(meta.id))
  .map((rule) => rule.create(context, {}));

export const tokensIn: TokenFinder = (text, path) => {
  reported = [];
  for (const check of checks) void check.file?.({ content: text, ext: '', filePath: path } as SecretLintSourceCode);
  const tokens = [...reported, ...(text.match(OTHER_FORMS) ?? [])].map((token) => token.trim());
  const passwords = urlPasswordsIn(text).filter(
    ({ password, host }) => !LOCAL_HOST.test(host) || looksRandom(password),
  );
  return [
    ...tokens.filter((token) => token.length >= 8 && !MADE_UP.test(token)),
    ...passwords.map(({ password }) => password),
    ...privateKeyLinesIn(text),
  ];
};
