import ignore, { type Ignore } from 'ignore';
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

/** Rewrites a folder's rules so that they mean the same when read from the project's root. */
function fromRoot(folder: string, text: string | undefined): string[] {
  const lines = (text ?? '').replace(/^\ufeff/, '').split(/\r?\n/);
  const rules = lines.filter((line) => line.trim() !== '' && !line.startsWith('#'));
  if (folder === '') return rules;
  const prefix = `/${folder.replace(/[\\*?[]/g, '\\$&')}/`;
  return rules.map((rule) => {
    const pattern = rule.replace(/^!/, '');
    const anchored = /\/./.test(pattern.trimEnd());
    return `${rule === pattern ? '' : '!'}${prefix}${anchored ? pattern.replace(/^\//, '') : `**/${pattern}`}`;
  });
}

const matcherOf = (rules: readonly string[]): Ignore =>
  ignore({ ignorecase: false, allowRelativePaths: true }).add(rules);

/** The rules in force in one folder. `.rewindignore` has the last word, over git's rules and over git's index. */
export class IgnoreRules {
  static readonly NONE = new IgnoreRules('', null, '', {});

  /** Equal keys give equal answers. */
  readonly key: string;
  readonly #outer: IgnoreRules | null;
  readonly #folder: string;
  readonly #texts: RuleTexts;
  #all: Ignore | undefined;
  #own: Ignore | undefined;
  #git: Ignore | undefined;

  private constructor(key: string, outer: IgnoreRules | null, folder: string, texts: RuleTexts) {
    this.key = key;
    this.#outer = outer;
    this.#folder = folder;
    this.#texts = texts;
  }

  /** The rules inside a folder that these ones govern. */
  enter(folder: string, texts: RuleTexts | undefined): IgnoreRules {
    const { excludes, gitignore, rewindignore } = texts ?? {};
    if (excludes === undefined && gitignore === undefined && rewindignore === undefined) return this;
    const key = digest([this.key, folder, excludes, gitignore, rewindignore].join('\0'));
    return new IgnoreRules(key, this, folder, { excludes, gitignore, rewindignore });
  }

  ignores(path: string, isFolder: boolean, isTracked = false): boolean {
    const subject = isFolder ? `${path}/` : path;
    this.#all ??= matcherOf([...this.#gitRules(), ...this.#ownRules()]);
    if (!this.#all.ignores(subject)) return false;
    if (!isTracked) return true;
    this.#own ??= matcherOf(this.#ownRules());
    return this.#own.ignores(subject);
  }

  /** Whether git ignores a file that it does not track, whatever `.rewindignore` says. */
  gitIgnores(path: string): boolean {
    this.#git ??= matcherOf(this.#gitRules());
    return this.#git.ignores(path);
  }

  #gitRules(): string[] {
    const { excludes, gitignore } = this.#texts;
    // A repository inside the project answers to its own rules, not to those around it.
    const inherited =
      excludes === undefined && this.#outer ? this.#outer.#gitRules() : fromRoot(this.#folder, excludes);
    return [...inherited, ...fromRoot(this.#folder, gitignore)];
  }

  #ownRules(): string[] {
    return [...(this.#outer ? this.#outer.#ownRules() : []), ...fromRoot(this.#folder, this.#texts.rewindignore)];
  }
}
