import ignore, { type Ignore } from 'ignore';
import { decodeText } from '../base/decode.ts';
import { encodePath } from '../base/path-bytes.ts';
import { digest } from './object-id.ts';

/** The ignore files that one folder brings. */
export interface RuleTexts {
  /** At the project's root and at each repository inside it: the built-in, global and `info/exclude` rules. */
  readonly excludes?: string;
  readonly gitignore?: string;
  readonly rewindignore?: string;
}

/** Installed dependencies and other tools' histories, ignored unless git tracks them or a rule lifts this. */
export const BUILT_IN_RULES = [
  'node_modules/',
  'bower_components/',
  '.pnpm-store/',
  '.venv/',
  'venv/',
  '.tox/',
  '__pycache__/',
  '.jj/',
  '.hg/',
  '.svn/',
];

/**
 * The first line of `excludes` says how a repository's rules are matched. A snapshot must always be read as it was
 * taken, or a file that it ignored would seem not to have existed. Those of release 0.1.0 have no such line: they
 * matched characters, where git matches bytes, and always in exact case.
 */
const BY_BYTES = '# match bytes';
const IN_EITHER_CASE = `${BY_BYTES} in either case`;

export const matchingLine = (ignoresCase: boolean): string => (ignoresCase ? IN_EITHER_CASE : BY_BYTES);

/** Gives each byte above ASCII a character of its own that, as in git, has no case and is not white space. */
function asBytes(text: string): string {
  return text.replace(/[^\0-\x7f]+/g, (run) =>
    Array.from(encodePath(run), (byte) => String.fromCharCode(0xe000 + byte)).join(''),
  );
}

type Matcher = Pick<Ignore, 'ignores' | 'test'>;

function matcherOf(rules: readonly string[], matching: string): Matcher {
  const isByBytes = matching.startsWith(BY_BYTES);
  const spell = isByBytes ? asBytes : String;
  // The library would trim a carriage return that is part of the name, as in the `Icon\r` that Finder makes.
  const patterns = isByBytes ? rules.map((rule) => asBytes(rule).replace(/\\?\r(?= *$)/, '[\r]')) : rules;
  const matcher = ignore({ ignorecase: matching === IN_EITHER_CASE, allowRelativePaths: true }).add(patterns);
  return { ignores: (path) => matcher.ignores(spell(path)), test: (path) => matcher.test(spell(path)) };
}

/** Rewrites a folder's rules so that they mean the same when read from the project's root. */
function fromRoot(folder: string, text: string | undefined, matching: string): string[] {
  // Git ends the last line for us, and so takes a carriage return off that one too.
  const ending = matching.startsWith(BY_BYTES) ? '\n' : '';
  const lines = `${text ?? ''}${ending}`.replace(/^\ufeff/, '').split(/\r?\n/);
  const rules = lines.filter((line) => !/^ *$|^#/.test(line));
  if (folder === '') return rules;
  const prefix = `/${folder.replace(/[\\*?[]/g, '\\$&')}/`;
  return rules.map((rule) => {
    const pattern = rule.replace(/^!/, '');
    const anchored = /\/./s.test(pattern.replace(/ +$/, ''));
    return `${rule === pattern ? '' : '!'}${prefix}${anchored ? pattern.replace(/^\//, '') : `**/${pattern}`}`;
  });
}

/** The rules in force in one folder. `.rewindignore` has the last word, over git's rules and over git's index. */
export class IgnoreRules {
  static readonly NONE = new IgnoreRules('', null, '', {});

  /** A digest of all the rules in force. While it stays the same, a scan can reuse its earlier verdicts. */
  readonly key: string;
  readonly #outer: IgnoreRules | null;
  readonly #folder: string;
  readonly #texts: RuleTexts;
  readonly #matching: string;
  #all: Matcher | undefined;
  #own: Matcher | undefined;
  #git: Matcher | undefined;

  private constructor(key: string, outer: IgnoreRules | null, folder: string, texts: RuleTexts) {
    this.key = key;
    this.#outer = outer;
    this.#folder = folder;
    this.#texts = texts;
    this.#matching = texts.excludes?.split('\n', 1)[0] ?? (outer ? outer.#matching : '');
  }

  /** Returns the rules for a subfolder: these, and those of its own ignore files. */
  enter(folder: string, texts: RuleTexts | undefined): IgnoreRules {
    const { excludes, gitignore, rewindignore } = texts ?? {};
    if (excludes === undefined && gitignore === undefined && rewindignore === undefined) return this;
    const key = digest([this.key, folder, excludes, gitignore, rewindignore].join('\0'));
    return new IgnoreRules(key, this, folder, { excludes, gitignore, rewindignore });
  }

  ignores(path: string, isFolder: boolean, isTracked = false): boolean {
    const subject = isFolder ? `${path}/` : path;
    this.#all ??= matcherOf([...this.#gitRules(), ...this.#ownRules()], this.#matching);
    if (!this.#all.ignores(subject)) return false;
    if (!isTracked) return true;
    this.#own ??= matcherOf(this.#ownRules(), this.#matching);
    return this.#own.ignores(subject);
  }

  /** Whether a `!` rule of `.rewindignore` asks for this very path. */
  asksFor(path: string, isFolder: boolean): boolean {
    this.#own ??= matcherOf(this.#ownRules(), this.#matching);
    return this.#own.test(isFolder ? `${path}/` : path).unignored;
  }

  /** Whether git ignores a file that it does not track, whatever `.rewindignore` says. */
  gitIgnores(path: string): boolean {
    this.#git ??= matcherOf(this.#gitRules(), this.#matching);
    return this.#git.ignores(path);
  }

  #gitRules(): string[] {
    const { excludes, gitignore } = this.#texts;
    // As in git, a repository inside the project does not inherit the rules of the folders around it.
    const inherited = excludes === undefined && this.#outer ? this.#outer.#gitRules() : this.#rulesOf(excludes);
    return [...inherited, ...this.#rulesOf(gitignore)];
  }

  #ownRules(): string[] {
    return [...(this.#outer ? this.#outer.#ownRules() : []), ...this.#rulesOf(this.#texts.rewindignore)];
  }

  #rulesOf(text: string | undefined): string[] {
    return fromRoot(this.#folder, text, this.#matching);
  }
}

/** `.rewindignore` is ours and not git's, so it is read in any encoding and with any line endings. */
export function ownRulesIn(bytes: Buffer | null): string {
  // A return before the line's end, or in brackets, is part of a name, as in the `Icon\r` that Finder makes.
  return ((bytes && (decodeText(bytes) ?? bytes.toString())) ?? '').replace(/\r(?![\r\n\]])/g, '\n');
}
