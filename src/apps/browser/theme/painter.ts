import type { Environment } from '../../../base/host.ts';
import { fit, type Line } from '../text/line.ts';
import type { Styles } from './load-theme.ts';
import { ATTRIBUTES, colourCodes, type Style } from './style.ts';

/** Each of our marks has a stand-in of its own, one cell wide, so that ASCII mode loses no meaning. */
const ASCII: Readonly<Record<string, string>> = {
  '◆': '*',
  '◇': '+',
  '●': '@',
  '○': 'o',
  '⚑': '#',
  '▸': '>',
  '▾': 'v',
  '│': '|',
  '─': '-',
  '├': '|',
  '╯': '/',
  '╰': '`',
  '…': '~',
  '−': '-',
  '·': '.',
  '↳': '>',
  '→': '>',
  '←': '<',
  '↑': '^',
  '↓': 'v',
  '✓': '=',
  '✗': 'x',
  '‹': '<',
  '›': '>',
  '▲': '!',
  '▌': '|',
  '✎': '#',
  '•': '*',
};

/** Without colour, these still have to stand out. */
const MONOCHROME: Readonly<Record<string, number>> = {
  selection: ATTRIBUTES.reverse,
  alert: ATTRIBUTES.reverse,
  addedWord: ATTRIBUTES.reverse,
  removedWord: ATTRIBUTES.reverse,
  match: ATTRIBUTES.underline,
  muted: ATTRIBUTES.dim,
  rule: ATTRIBUTES.dim,
  error: ATTRIBUTES.bold,
  warning: ATTRIBUTES.bold,
  strong: ATTRIBUTES.bold,
  key: ATTRIBUTES.bold,
};

const SYNTAX = ['keyword', 'string', 'number', 'comment', 'name', 'type'];

function lacksUnicode({ LC_ALL, LC_CTYPE, LANG, TERM }: Environment): boolean {
  const locale = LC_ALL || LC_CTYPE || LANG;
  return TERM === 'linux' || (!!locale && !/utf-?8/i.test(locale));
}

/** Turns lines into what the terminal is sent. */
export class Painter {
  readonly #styles: Styles;
  readonly #monochrome: boolean;
  readonly #trueColour: boolean;
  readonly #ascii: boolean;
  readonly #codes = new Map<string, string>();
  readonly #painted = new WeakMap<Line, { readonly cells: number; readonly text: string }>();

  constructor(styles: Styles, env: Environment, ascii: boolean) {
    this.#styles = styles;
    this.#monochrome = !!env.NO_COLOR;
    // tmux takes true colour from any program, and converts it for its own terminal.
    this.#trueColour = /truecolor|24bit/.test(env.COLORTERM ?? '');
    this.#ascii = ascii || lacksUnicode(env);
  }

  /** Exactly `cells` wide. Most lines of a frame were in the last one too, so the result is kept while the line lives. */
  paint(line: Line, cells: number): string {
    const known = this.#painted.get(line);
    if (known?.cells === cells) return known.text;
    const text = this.#paintAnew(line, cells);
    this.#painted.set(line, { cells, text });
    return text;
  }

  #paintAnew(line: Line, cells: number): string {
    let [painted, current] = ['', ''];
    for (const [content, names] of fit(line, cells)) {
      if (content === '') continue;
      const codes = this.#codesFor(names);
      if (codes !== current) painted += `${current && '\x1b[0m'}${codes}`;
      painted += this.#ascii ? content.replace(/[^ -~]/g, (mark) => ASCII[mark] ?? mark) : content;
      current = codes;
    }
    return current ? `${painted}\x1b[0m` : painted;
  }

  #styleOf(name: string): Style | undefined {
    if (!this.#monochrome) return this.#styles.get(name);
    const attribute = MONOCHROME[name];
    return attribute === undefined ? undefined : { attributes: [attribute] };
  }

  #codesFor(names: string): string {
    let codes = this.#codes.get(names);
    if (codes !== undefined) return codes;
    const listed = names.split(' ');
    // A reversed selection would turn each colour into a block of background, so there it stands alone.
    const isReversed =
      listed.includes('selection') && this.#styleOf('selection')?.attributes.includes(ATTRIBUTES.reverse);
    // With no background, only its own colour marks an added line, so the colours of its syntax give way.
    const isTinted = listed.includes('added') && this.#styleOf('added')?.background === undefined;
    const styles = listed
      .filter((name) => !isTinted || !SYNTAX.includes(name))
      .filter((name) => !isReversed || ['selection', 'match', 'strong'].includes(name))
      .flatMap((name) => this.#styleOf(name) ?? []);
    const { foreground, background }: Partial<Style> = Object.assign({}, ...styles);
    const parts = [colourCodes(foreground, 30, this.#trueColour), colourCodes(background, 40, this.#trueColour)];
    const sequences = [
      ...new Set(styles.flatMap(({ attributes }) => attributes)),
      ...parts.map((part) => part.join(';')),
      ...(this.#monochrome || isReversed ? [] : listed.flatMap((name) => /^sgr=([\d;]+)$/.exec(name)?.[1] ?? [])),
    ];
    codes = sequences
      .filter(Boolean)
      .map((sequence) => `\x1b[${sequence}m`)
      .join('');
    this.#codes.set(names, codes);
    return codes;
  }
}
