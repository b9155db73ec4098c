import { common, createLowlight } from 'lowlight';
import { lastName } from '../../../base/project-paths.ts';
import type { Line, Segment } from '../text/line.ts';

const lowlight = createLowlight(common);
type Node = ReturnType<typeof lowlight.highlight>['children'][number];

const STYLE_OF_SCOPE: Readonly<Record<string, string>> = {
  keyword: 'keyword',
  'selector-tag': 'keyword',
  meta: 'keyword',
  bullet: 'keyword',
  string: 'string',
  regexp: 'string',
  code: 'string',
  link: 'string',
  number: 'number',
  literal: 'number',
  symbol: 'number',
  comment: 'comment',
  quote: 'comment',
  title: 'name',
  section: 'name',
  name: 'name',
  attribute: 'name',
  'selector-class': 'name',
  'selector-id': 'name',
  type: 'type',
  built_in: 'type',
  subst: '',
};
const LANGUAGE_OF_NAME: Readonly<Record<string, string>> = {
  makefile: 'makefile',
  dockerfile: 'bash',
  env: 'ini',
  vue: 'xml',
  svelte: 'xml',
  ipynb: 'json',
  lock: 'ini',
};

/** Some grammars take quadratic time on long lines, and minified code gains nothing from colour. */
const LONGEST_LINE = 1000;

export const languageOf = (path: string): string | undefined => languageNamed(lastName(path).split('.').at(-1) ?? '');

/** By its name, or by its files' ending. */
export function languageNamed(name: string): string | undefined {
  const ending = name.toLowerCase();
  const language = Object.hasOwn(LANGUAGE_OF_NAME, ending) ? LANGUAGE_OF_NAME[ending] : ending;
  return language && lowlight.registered(language) ? language : undefined;
}

/** Colours consecutive lines, which hold only printable text. */
export function highlight(language: string | undefined, rows: readonly string[]): Line[] {
  if (!language) return rows.map((row) => [[row, '']]);
  const lines: Segment[][] = [[]];
  const visit = (node: Node, style: string): void => {
    if (node.type === 'element') {
      const scope = String((node.properties.className as string[] | undefined)?.[0]).replace('hljs-', '');
      for (const child of node.children) visit(child, STYLE_OF_SCOPE[scope] ?? style);
    } else if (node.type === 'text') {
      for (const [index, piece] of node.value.split('\n').entries()) {
        if (index > 0) lines.push([]);
        if (piece !== '') lines.at(-1)?.push([piece, style]);
      }
    }
  };
  const source = rows.map((row) => (row.length > LONGEST_LINE ? '' : row)).join('\n');
  for (const child of lowlight.highlight(language, source).children) visit(child, '');
  return rows.map((row, index) => (row.length > LONGEST_LINE ? [[row, '']] : (lines[index] ?? [])));
}
