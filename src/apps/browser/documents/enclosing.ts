// The function or class that a line is in, going by indentation, so that it works for any language.

const DEFINITIONS = [
  /\b(?:function\*?|def|fn|fun|func(?: \([^)]*\))?|sub)\s+([\w$.]+)/,
  /([\w$]+)\s*(?::[^=]+)?=\s*(?:async\s*)?(?:function\b|(?:\([^)]*\)?|[\w$]+)[^=]*=>)/,
  /^\s*(?!(?:if|else|for|while|switch|catch|return|await|new|with|do)\b)(?:[\w<>[\],.:*&]+\s+)*[*&]*(#?[\w$:~]+)\s*(?:<[^>]*>)?\([^'"`]*(?<!=>\s*)\{\s*$/,
];
const TYPE = /^[\w\s]*\b(?:class|struct|interface|enum|trait|impl|module|namespace)\s+([\w$:]+)/;
const TEST = /^\s*(?:test|it|describe)(?:\.\w+)?\(\s*(['"`].{1,60}?['"`])/;
const FURTHEST_UP = 2000;
const LONGEST_LINE = 200;

const indentOf = (line: string): number => line.search(/\S/);

function nameIn(line: string): string | undefined {
  if (line.length > LONGEST_LINE || /^\s*(\/\/|\/?\*|# )/.test(line)) return undefined;
  const other = TEST.exec(line)?.[1] ?? TYPE.exec(line)?.[1];
  if (other) return other;
  const name = DEFINITIONS.map((pattern) => pattern.exec(line)?.[1]).find(Boolean);
  return name && `${name}()`;
}

/** `changed` is the first line of a change, which stands at `index` or stood there. */
export function enclosing(lines: readonly string[], index: number, changed: string): string | undefined {
  let indent = indentOf(changed);
  for (let at = index - 1; indent > 0 && at >= Math.max(0, index - FURTHEST_UP); at--) {
    const line = lines[at] ?? '';
    // The end of a long list of parameters, or a brace on a line of its own, is still part of the definition above it.
    if (indentOf(line) === -1 || indentOf(line) >= indent || /^\s*(\)|\{\s*$)/.test(line)) continue;
    const name = nameIn(line);
    if (name) return name;
    indent = indentOf(line);
  }
  return undefined;
}
