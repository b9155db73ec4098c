// JSON files that people edit. Comments, trailing commas and a byte order mark are read as meant, and an edit leaves
// every byte around it as it was.
//
// The edits are written here because jsonc-parser's `modify` does not keep that promise. It reformats the values beside
// an edit, moves or deletes comments, and changes the first of two equal keys although the last one counts. The tests
// of this file show each of these.

import { isUtf8 } from 'node:buffer';
import fs from 'node:fs';
import {
  findNodeAtLocation,
  getNodeValue,
  type Node,
  type ParseError,
  parseTree,
  printParseErrorCode,
} from 'jsonc-parser';
import { Refusal } from './errors.ts';
import { readIfFile, saveUserFile } from './files.ts';

export type JsonPath = readonly (string | number)[];

const BYTE_ORDER_MARK = '\ufeff';
const LARGEST_FILE = 16 * 1024 * 1024;

export function isJsonObject(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/** A JSON object with the text that it was read from. Edits return a new document. */
export class JsonDocument {
  readonly file: string;
  readonly text: string;
  readonly #root: Node | undefined;

  constructor(file: string, text: string) {
    this.file = file;
    this.text = text;
    const errors: ParseError[] = [];
    // The parser rejects a byte order mark. Replacing it with a space keeps every offset valid for the original text.
    const source = text.startsWith(BYTE_ORDER_MARK) ? ` ${text.slice(1)}` : text;
    try {
      this.#root = parseTree(source, errors, { allowTrailingComma: true, allowEmptyContent: true });
    } catch {
      throw this.refuse([], 'it is nested too deeply');
    }
    const [error] = errors;
    if (error) {
      const cause = printParseErrorCode(error.error)
        .replace(/(?<=.)[A-Z]/g, ' $&')
        .toLowerCase();
      throw this.#refuseAt(error.offset, `not valid JSON (${cause})`);
    }
    if (this.#root && this.#root.type !== 'object') throw this.refuse([], 'expected a JSON object, in { }');
  }

  /** A file that is not there reads as an empty document. */
  static read(file: string): JsonDocument {
    const stats = fs.statSync(file, { throwIfNoEntry: false });
    if (stats && (!stats.isFile() || stats.size > LARGEST_FILE)) {
      throw new Refusal(
        'bad-settings',
        `${file} is ${stats.isFile() ? 'too large to be a settings file' : 'not a regular file'}.`,
      );
    }
    const bytes = readIfFile(file) ?? Buffer.alloc(0);
    if (!isUtf8(bytes) || bytes.includes(0)) {
      throw new Refusal('bad-settings', `${file} is not UTF-8 text.`, 'Save it as UTF-8, then try again.');
    }
    return new JsonDocument(file, bytes.toString());
  }

  get value(): Record<string, unknown> {
    return this.#root ? getNodeValue(this.#root) : {};
  }

  get(path: JsonPath): unknown {
    const node = this.#find(path);
    return node && getNodeValue(node);
  }

  /** An error that points at the line of a value. */
  refuse(path: JsonPath, cause: string): Refusal {
    const node = this.#find(path);
    return node || path.length === 0 ? this.#refuseAt(node?.offset ?? 0, cause) : this.refuse(path.slice(0, -1), cause);
  }

  /** Sets a property, making the objects on the way to it. */
  set(path: readonly string[], value: unknown): JsonDocument {
    if (!this.#root) return this.#replace(this.text.length, 0, this.#emptyObject()).set(path, value);
    const existing = this.#find(path);
    if (existing) return this.#replace(existing.offset, existing.length, this.#print(value, this.#indentAt(existing)));
    const parent = this.#find(path.slice(0, -1));
    const key = path.at(-1) ?? '';
    if (!parent) return this.set(path.slice(0, -1), { [key]: value });
    if (parent.type !== 'object') throw this.refuse(path.slice(0, -1), `expected "${path.at(-2)}" to be an object`);
    return this.#addChild(parent, `${JSON.stringify(key)}: `, value);
  }

  /** Adds an item at the end of a list, making the list if need be. */
  push(path: readonly string[], value: unknown): JsonDocument {
    const list = this.#find(path);
    if (!list) return this.set(path, [value]);
    if (list.type !== 'array') throw this.refuse(path, `expected "${path.at(-1)}" to be a list`);
    return this.#addChild(list, '', value);
  }

  /** Removes a property or an item with its comma. Comments beside it stay. */
  remove(path: JsonPath): JsonDocument {
    const value = this.#find(path);
    const node = value?.parent?.type === 'property' ? value.parent : value;
    if (!node?.parent) return this;
    const siblings = node.parent.children ?? [];
    const previous = siblings[siblings.indexOf(node) - 1];
    const comma = this.#commaAfter(node) ?? (previous && this.#commaAfter(previous));
    const start = this.text.slice(0, node.offset).trimEnd().length;
    const end = node.offset + node.length;
    // Taking the line break before the node would pull what follows it into a line comment.
    const joinsComment = /\/\/[^\n"]*$/.test(this.text.slice(0, start)) && !/^,?[ \t]*\r?\n/.test(this.text.slice(end));
    const cuts = [[joinsComment ? node.offset : start, end], ...(comma === undefined ? [] : [[comma, comma + 1]])];
    let text = this.text;
    for (const [from, to] of cuts.sort(([a = 0], [b = 0]) => b - a)) text = text.slice(0, from) + text.slice(to);
    return new JsonDocument(this.file, text);
  }

  save(): void {
    saveUserFile(this.file, this.text);
  }

  get #newline(): string {
    return this.text.includes('\r\n') ? '\r\n' : '\n';
  }

  get #indentUnit(): string {
    const first = this.#root?.children?.[0];
    return (first && this.#indentAt(first)) || '  ';
  }

  #emptyObject(): string {
    return `${/[^\n\ufeff]$/.test(this.text) ? this.#newline : ''}{}${this.#newline}`;
  }

  /** Where a key is given twice, the last one counts, as it does for every JSON reader. */
  #find(path: JsonPath): Node | undefined {
    return path.reduce<Node | undefined>((node, key) => {
      if (typeof key === 'number') return node && findNodeAtLocation(node, [key]);
      const properties = node?.type === 'object' ? node.children : undefined;
      return properties?.findLast((property) => property.children?.[0]?.value === key)?.children?.[1];
    }, this.#root);
  }

  #indentAt(node: Node): string {
    return /^[ \t]*/.exec(this.text.slice(this.text.lastIndexOf('\n', node.offset) + 1))?.[0] ?? '';
  }

  #print(value: unknown, indent: string): string {
    return JSON.stringify(value, null, this.#indentUnit).replaceAll('\n', this.#newline + indent);
  }

  #commaAfter(node: Node): number | undefined {
    const gap = /(?:\s|\/\/[^\n]*\n|\/\*(?:[^*]|\*(?!\/))*\*\/)*,/y;
    gap.lastIndex = node.offset + node.length;
    return gap.test(this.text) ? gap.lastIndex - 1 : undefined;
  }

  #addChild(container: Node, label: string, value: unknown): JsonDocument {
    const close = container.offset + container.length - 1;
    const at = this.text.slice(0, close).trimEnd().length;
    const last = container.children?.at(-1);
    const outer = this.#indentAt(container);
    const onOneLine = !this.text.slice(container.offset, close).includes('\n');
    const indent = last && !onOneLine ? this.#indentAt(last) : outer + this.#indentUnit;
    const closing = onOneLine ? this.#newline + outer : '';
    const child =
      last && onOneLine
        ? ` ${label}${JSON.stringify(value)}`
        : `${this.#newline}${indent}${label}${this.#print(value, indent)}${closing}`;
    if (!last) return this.#replace(at, 0, child);
    if (this.#commaAfter(last) !== undefined) return this.#replace(at, 0, `${child},`);
    const end = last.offset + last.length;
    return this.#replace(end, at - end, `,${this.text.slice(end, at)}${child}`);
  }

  #replace(offset: number, length: number, content: string): JsonDocument {
    return new JsonDocument(this.file, this.text.slice(0, offset) + content + this.text.slice(offset + length));
  }

  #refuseAt(offset: number, cause: string): Refusal {
    const line = this.text.slice(0, offset).split('\n').length;
    return new Refusal('bad-settings', `${this.file}, line ${line}: ${cause}.`, 'Correct that line, then try again.');
  }
}
