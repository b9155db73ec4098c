// Hides secrets in a transcript's lines, and leaves it one that its agent can still resume.

import { isJsonObject } from '../../../base/json-document.ts';
import { HIDDEN, type Secrets } from '../conversation-store.ts';
import type { JsonObject } from '../payload.ts';
import { type Block, parseRecord, type TranscriptFormat } from './format.ts';

/** The fields that give a transcript its structure. Hiding text in them would make it unreadable to its agent. */
const STRUCTURE = /^(type|role|name|model|timestamp|cwd|.*(id|Id|Uuid))$/;
/** The arguments of the programs that print a file. */
const PRINTED =
  /\b(?:cat|head|tail|less|more|bat|nl|tac|grep|rg|sed|awk|cut|sort|diff|jq|yq|strings|xxd|base64|sqlite3)\s[^;&|\n]*/g;

/** The input or the outcome of a call, with no text left but the name of its file. */
function blanked(call: object, fileFields: readonly string[]): unknown {
  const isKept = (key: string) => key === 'type' || fileFields.includes(key);
  return JSON.parse(JSON.stringify(call), (key, value) => (typeof value === 'string' && !isKept(key) ? HIDDEN : value));
}

/** An agent may keep a result twice, once with its lines numbered. */
const linesOf = (text: string): string[] =>
  text.split('\n').flatMap((line) => line.replace(/^\s*\d+[\t→:|.]/, '').trim() || []);

/** Takes the lines of one transcript, in their order. */
export class Redaction {
  readonly #format: TranscriptFormat;
  readonly #secrets: Secrets;
  /** The calls whose results quote a private file. */
  readonly #privateCalls = new Set<string>();
  /** The prompts and replies. They stay, since a private file may be a log of this very conversation. */
  readonly #spoken = new Set<string>();
  #hasChanged = false;

  constructor(format: TranscriptFormat, secrets: Secrets) {
    this.#format = format;
    this.#secrets = secrets;
  }

  /** A line with nothing to hide keeps its exact bytes. One that is not JSON is treated as plain text. */
  edit = (line: Buffer): Buffer => {
    const record = parseRecord(line);
    if (!record) return Buffer.from(this.#secrets.hide(line.toString()));
    const { kind, blocks = [], typed } = this.#format.describe(record);
    const quoted = this.#privateLinesIn(blocks);
    if (['prompt', 'queued', 'reply'].includes(kind))
      for (const block of blocks) if (block.type === 'text') this.#spoken.add(block.text);
    if (typed !== undefined) this.#spoken.add(typed);
    const original = JSON.stringify(record);
    const hidden: JsonObject = JSON.parse(original, (key, value) => this.#hide(key, value, quoted));
    this.#hasChanged ||= JSON.stringify(hidden) !== original;
    if (!this.#hasChanged) return line;
    const edited = JSON.stringify(this.#format.withoutThinking?.(hidden) ?? hidden);
    return edited === original ? line : Buffer.from(edited);
  };

  #privateLinesIn(blocks: readonly Block[]): Set<string> {
    for (const block of blocks)
      if (block.type === 'call' && (this.#namesPrivateFile(block.input) || this.#printsPrivateFile(block.input)))
        this.#privateCalls.add(block.id);
    return new Set(
      blocks.flatMap((block) =>
        block.type === 'result' && this.#privateCalls.has(block.id) ? linesOf(block.text) : [],
      ),
    );
  }

  #namesPrivateFile(call: JsonObject): boolean {
    return this.#format.toolFields.file.some(
      (field) => typeof call[field] === 'string' && this.#secrets.isPrivateFile(call[field]),
    );
  }

  #printsPrivateFile({ command, cmd }: JsonObject): boolean {
    const words = String(command ?? cmd ?? '')
      .match(PRINTED)
      ?.flatMap((text) => text.split(/[\s"'<>,]+/).slice(1));
    return words?.some((word) => word !== '' && this.#secrets.isPrivateFile(word)) ?? false;
  }

  #hide(key: string, value: unknown, quoted: ReadonlySet<string>): unknown {
    const { toolFields, protectedFields = [] } = this.#format;
    if (isJsonObject(value) && this.#namesPrivateFile(value)) return blanked(value, toolFields.file);
    if (typeof value !== 'string' || STRUCTURE.test(key) || protectedFields.includes(key)) return value;
    if (quoted.size > 0 && linesOf(value).some((line) => quoted.has(line))) return HIDDEN;
    if (this.#spoken.has(value) || toolFields.file.includes(key)) return this.#secrets.hide(value);
    return this.#secrets.quotesPrivateFile(value) ? HIDDEN : this.#secrets.hide(value);
  }
}
