// Finds the tests in a file, and which of them are turned off, by the usual ways of writing those in each language.

import { splitLines } from '../base/text.ts';

interface TestSyntax {
  /** The files that may hold tests. */
  readonly files: RegExp;
  /** The line that declares a test. Its first group that matches is the name. */
  readonly test: RegExp;
  /** One of the lines just above must match this too, unless the name has the form that `named` gives. */
  readonly marked?: RegExp;
  readonly named?: RegExp;
  /** A line that opens a group of tests, which are indented further. */
  readonly group?: RegExp;
  /** In a declaration, or the annotations above it: turns that test or group off. */
  readonly offAbove?: RegExp;
  /** In a test's body. */
  readonly offInside?: RegExp;
  /** At the start of a line, anywhere in the file: turns all its tests off. */
  readonly offInFile?: RegExp;
  /** In a declaration: turns off all the others. */
  readonly only?: RegExp;
}

const SYNTAXES: Readonly<Record<string, TestSyntax>> = {
  JavaScript: {
    files: /([.-](test|spec|cy|e2e)|(^|\/)(test|(tests?|specs?|__tests__|e2e)\/.*))\.[cm]?[jt]sx?$/,
    test: /^\s*(?:await )?(?:[xf]?it|[xf]?test|specify|Deno\.test|t\.test)(?:\.\w+(?:\(.*?\))?)*\(\s*(?:$|'(.*?)(?<!\\)'|"(.*?)(?<!\\)"|`(.*?)`|[[(\w]*,?$)/,
    group: /^\s*([xf]?describe|x?context|suite|test\.describe)\b[.(]/,
    offAbove:
      /^\s*x\w+[.(]|^\s*[\w.]*\.(skip|todo|fixme|ignore|fail(s|ing)?|skipIf|runIf)\b|[{,]\s*(skip|todo): *(?!false)/m,
    offInside:
      /^\s*(if .*\)\s*)?(return )?((this|t|ctx|context|test)\.(skip|todo|fixme)|skip|pending)\((?!\s*['"`].*=>)/,
    only: /^\s*(f(it|describe)\(|[\w.]*\.only\b)/,
  },
  Python: {
    files: /(^|\/)(test_[^/]*|[^/]*_tests?|tests?|tests?\/.*)\.py$/,
    test: /^\s*(?:async +)?def +(test\w*)/,
    group: /^\s*class /,
    offAbove: /^\s*@[\w.]*(skip|xfail|expectedFailure)/m,
    offInside: /^\s*(if .*: *)?(raise +)?(pytest\.(skip|xfail)|self\.skipTest|(unittest\.)?SkipTest)\b/,
    offInFile: /^(pytestmark\b.*(skip|xfail)|pytest\.skip\(|__test__ *= *False)/,
  },
  Go: {
    files: /_test\.go$/,
    test: /^func +(?:\(.*?\) *)?((?:Test|Fuzz)(?!Main\()\w*)\(/,
    offInside: /\b(t|f|T\(\))\.Skip(f|Now)?\(/,
    offInFile: /^\/\/ ?(go:build|\+build) +(ignore|never|skip)/,
  },
  Rust: {
    files: /\.rs$/,
    test: /^\s*(?:#\[.*\] *)?(?:pub +)?(?:async +)?fn +(\w+)/,
    marked: /#\[(\w+::)*(test|rstest|test_case)\b/,
    offAbove: /#\[(ignore|cfg_attr\(.*ignore|cfg\(any\(\)\))/,
  },
  Java: {
    files: /(Tests?|TestCase|IT|(^|\/)(Test\w*|test\/.*))\.java$/,
    test: /^\s*(?:@\w+ +)*(?:\w+ +)*void +(\w+) *\(/,
    marked: /@(\w*Test|TestFactory|Property)\b/,
    named: /public +void +test[A-Z_]/,
    group: /^\s*(\w+ +)*class /,
    offAbove: /@([\w.]*\.)?(Disabled\w*|Ignore)\b|@Test\(.*enabled *= *false/,
    offInside: /\bassume(True\(\s*false|False\(\s*true)|\bAssumptions\.abort\(|new SkipException/,
  },
  Ruby: {
    files: /(_(test|spec)|(^|\/)(test|spec)_[^/]*)\.rb$/,
    test: /^\s*(?:def +(test_\w+)|(?:[xf]?(?:it|specify|scenario|example)|test|skip|pending)[ (]+(?:'(.*?)'|"(.*?)").*(?:\bdo\b|\{))/,
    group: /^\s*(RSpec\.)?x?(describe|context|feature)\b/,
    offAbove: /^\s*(RSpec\.)?(x\w+|skip|pending)[ (]|, *:(skip|pending)\b|\b(skip|pending): *(?!false)/,
    offInside: /^\s*(skip|pending|omit)\b(?! *[=.])(?!.*\bdo\b)/,
  },
};

export interface Test {
  readonly name: string;
  /** In how many ways it is turned off. Some of those have a condition, so one more can still make a difference. */
  readonly skips: number;
  /** Its lines after the declaration, trimmed. */
  readonly body: readonly string[];
}

const syntaxOf = (path: string): TestSyntax | undefined =>
  Object.values(SYNTAXES).find(({ files }) => files.test(path));

export const mayHoldTests = (path: string): boolean => syntaxOf(path) !== undefined;

const indentOf = (line: string): number => line.search(/\S/);
const COMMENT = /^\s*(\/\/|#(?!\[))/;
/** Only one that starts its line. A `/*` further along may be part of a glob. */
const BLOCK_COMMENT = /^[ \t]*\/\*[\s\S]*?\*\//gm;

/** A declaration with the annotations above it, each of which may take several lines. */
function headOf(lines: readonly string[], at: number): string {
  const indent = indentOf(lines[at] ?? '');
  let start = at;
  for (let above = at - 1; above >= 0; above--) {
    const line = lines[above] ?? '';
    if (indentOf(line) === indent && /^\s*(@|#\[)/.test(line)) start = above;
    else if (indentOf(line) < indent || (indentOf(line) === indent && !/^\s*[)\]]/.test(line))) break;
  }
  return lines.slice(start, at + 1).join('\n');
}

/** Where what a line opens ends. A call whose arguments are broken over lines goes on after a closing bracket. */
function endOf(lines: readonly string[], at: number): number {
  const indent = indentOf(lines[at] ?? '');
  let end = at + 1;
  while (
    end < lines.length &&
    (indentOf(lines[end] ?? '') > indent || /^\s*[)\]].*[({:]$|^\s*\{$/.test(lines[end] ?? ''))
  )
    end++;
  return end;
}

/** A formatter may have put the name on a later line than the call. */
function nameOf(declared: RegExpExecArray, body: readonly string[]): string {
  const quoted = () =>
    body.map((line) => /^(?:[)\]]+\()?(['"`])(.*)\1,(?: (?:async )?\(.*)?$/.exec(line)?.[2]).find(Boolean);
  return declared.slice(1).find((group) => group !== undefined) ?? quoted() ?? '';
}

/** In the order of the file. One that is commented out is not among them. */
export function testsIn(path: string, text: string): Test[] {
  const syntax = syntaxOf(path);
  if (!syntax) return [];
  const all = splitLines(text.replace(BLOCK_COMMENT, '')).map((line) => line.trimEnd());
  const lines = all.filter((line) => line !== '' && !COMMENT.test(line));
  const isAllOff = all.some((line) => syntax.offInFile?.test(line));
  const hasOnly = lines.some((line) => syntax.only?.test(line));
  const tests: Test[] = [];
  const offUntil: number[] = [];
  let chosenUntil = 0;
  for (const [at, line] of lines.entries()) {
    const isGroup = syntax.group?.test(line) === true;
    const declared = isGroup ? null : syntax.test.exec(line);
    if (!isGroup && !declared) continue;
    const [head, end] = [headOf(lines, at), endOf(lines, at)];
    if (syntax.offAbove?.test(head)) offUntil.push(end);
    if (syntax.only?.test(line)) chosenUntil = Math.max(chosenUntil, end);
    if (!declared || (syntax.marked && !syntax.marked.test(head) && !syntax.named?.test(line))) continue;

    const body = lines.slice(at + 1, end).map((own) => own.trim());
    const ways = [
      isAllOff,
      hasOnly && at >= chosenUntil,
      ...offUntil.map((until) => at < until),
      ...body.map((own) => syntax.offInside?.test(own)),
    ];
    tests.push({ name: nameOf(declared, body), skips: ways.filter(Boolean).length, body });
  }
  return tests;
}
