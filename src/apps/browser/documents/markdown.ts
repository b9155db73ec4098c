// Markdown as styled lines. marked parses it.
import { lexer, type MarkedToken, type Token, type Tokens } from 'marked';
import { printable } from '../../../base/text.ts';
import { fit, type Line, plainText, type Segment, spaces, text, under, widthOf, wrapLine } from '../text/line.ts';
import { highlight, languageNamed } from './highlight.ts';

const INLINE_STYLES: Readonly<Record<string, string>> = { strong: 'strong', em: 'emphasis', del: 'muted' };
const COLUMN_GAP = text(' │ ', 'rule');

/** Its segments may hold line breaks, and are not yet safe to show. */
function inline(tokens: readonly Token[]): Segment[] {
  return (tokens as MarkedToken[]).flatMap((token, index): Line => {
    // `__init__.py`, `src/*.ts` and `2*3*4` are not meant as emphasis.
    const isInWord = /[\w/]$/.test(tokens[index - 1]?.raw ?? '') || /^__\w+__$/.test(token.raw);
    if (isInWord && (token.type === 'em' || token.type === 'strong')) return [[token.raw, '']];
    if (token.type === 'codespan') return [[token.text, 'accent']];
    if (token.type === 'br') return [['\n', '']];
    if (token.type === 'checkbox') return [[token.checked ? '[x] ' : '[ ] ', 'muted']];
    if (token.type === 'link' && token.text !== token.href)
      return [...inline(token.tokens), [` (${token.href})`, 'muted']];
    if ('tokens' in token && token.tokens) return under(INLINE_STYLES[token.type] ?? '', inline(token.tokens));
    return [['text' in token ? token.text : token.raw, '']];
  });
}

function prose(segments: Line, width: number): Line[] {
  const rows: Segment[][] = [[]];
  for (const [content, styles] of segments) {
    for (const [index, piece] of content.split('\n').entries()) {
      if (index > 0) rows.push([]);
      rows.at(-1)?.push(text(piece.replaceAll('\t', ' '), styles));
    }
  }
  return rows.flatMap((row) => wrapLine(row, width));
}

function codeLines({ text: code, lang = '' }: Tokens.Code, width: number): Line[] {
  const rows = code.split('\n').map((row) => printable(row.replaceAll('\t', '    ')));
  return highlight(languageNamed(lang), rows).flatMap((row) =>
    wrapLine(row, width - 2).map((part) => [spaces(2), ...part]),
  );
}

function listLines({ items, ordered, start }: Tokens.List, width: number): Line[] {
  return items.flatMap(({ tokens, task, checked }, index) => {
    const bullet = `${ordered ? `${Number(start) + index}.` : '•'} ${task ? `[${checked ? 'x' : ' '}] ` : ''}`;
    const lines = tokens.flatMap((token) => (token.type === 'checkbox' ? [] : block(token, width - bullet.length)));
    return lines.map((line, row): Line => [row === 0 ? text(bullet, 'muted') : spaces(bullet.length), ...line]);
  });
}

/** The widest columns give way until the table fits, and their cells wrap. */
function tableLines({ header, rows }: Tokens.Table, width: number): Line[] {
  const cells = [header, ...rows].map((row) =>
    row.map(({ tokens, header: isHeader }) => under(isHeader ? 'strong' : '', inline(tokens))),
  );
  const widths = header.map((_, column) =>
    Math.min(width, Math.max(1, ...cells.map((row) => widthOf([text(plainText(row[column] ?? []))])))),
  );
  const total = () => widths.reduce((sum, one) => sum + one + 3, -3);
  while (total() > width && Math.max(...widths) > 3)
    widths[widths.indexOf(Math.max(...widths))] = Math.max(...widths) - 1;
  const [heading = [], ...body] = cells.map((row) => {
    const wrapped = widths.map((cellWidth, column) => prose(row[column] ?? [], cellWidth));
    return Array.from({ length: Math.max(...wrapped.map(({ length }) => length)) }, (_, part) =>
      wrapped.flatMap((cell, column) => [
        ...(column > 0 ? [COLUMN_GAP] : []),
        ...fit(cell[part] ?? [], widths[column] ?? 0),
      ]),
    );
  });
  return [...heading, [text('─'.repeat(total()), 'rule')], ...body.flat()];
}

function block(parsed: Token, room: number): Line[] {
  const [token, width] = [parsed as MarkedToken, Math.max(8, room)];
  switch (token.type) {
    case 'space':
      return [];
    case 'heading':
      return prose(under(token.depth <= 2 ? 'strong accent' : 'strong', inline(token.tokens)), width);
    case 'code':
      return codeLines(token, width);
    case 'list':
      return listLines(token, width);
    case 'table':
      return tableLines(token, width);
    case 'blockquote':
      return blocks(token.tokens, width - 2).map((line) => [text('│ ', 'rule'), ...line]);
    case 'hr':
      return [[text('─'.repeat(width), 'rule')]];
    default:
      return prose(inline([token]), width);
  }
}

function blocks(tokens: readonly Token[], width: number): Line[] {
  const drawn = tokens.map((token) => block(token, width)).filter(({ length }) => length > 0);
  return drawn.flatMap((lines, index) => (index > 0 ? [[], ...lines] : lines));
}

export const markdownLines = (source: string, width: number): Line[] => blocks(lexer(source), width);
