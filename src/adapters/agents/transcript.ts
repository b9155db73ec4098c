// A transcript of any agent, as an outline: the facts of each line, and where its bytes are. Texts stay on disk.
import fs from 'node:fs';
import { readAt, withOpen } from '../../base/files.ts';
import { isJsonObject } from '../../base/json-document.ts';
import { linesBackward, linesForward } from '../../base/lines.ts';
import type { SessionRef } from '../../store/entries.ts';
import { digest } from '../../store/object-id.ts';
import type { JsonObject, TranscriptFormat } from './adapter.ts';
import { hashCall, hashPrompt, idOf, objectOf, objectsOf, textOf } from './payload.ts';

export type Block =
  | { readonly type: 'text'; readonly text: string }
  | { readonly type: 'call'; readonly id: string; readonly name: string; readonly input: JsonObject }
  | { readonly type: 'result'; readonly id: string; readonly text: string; readonly failed: boolean };

export interface RecordFacts {
  /**
   * `prompt`: a person typed it, and it opens a turn. `queued`: typed during a turn. `reply`: from the model.
   * `results`: of tool calls. `boundary` and `summary`: the two halves of a compaction. `header`: a first line.
   * `other`: part of the conversation, but none of those. `side`: bookkeeping that the model never sees.
   */
  readonly kind: 'prompt' | 'queued' | 'reply' | 'results' | 'boundary' | 'summary' | 'header' | 'other' | 'side';
  readonly id?: string;
  readonly parent?: string;
  /** The turn that the record says it belongs to. */
  readonly promptId?: string;
  /** Lines that share this are one message from the model. */
  readonly group?: string;
  /** The call or the message without which this record must not stay. */
  readonly needs?: string;
  readonly blocks?: readonly Block[];
  /** The tokens in the model's context by now, and how many it holds if the record says. */
  readonly context?: { readonly used: number; readonly window?: number };
}

export interface OutlineLine extends Omit<RecordFacts, 'blocks'> {
  readonly index: number;
  readonly start: number;
  readonly end: number;
  readonly hash?: string;
  readonly calls?: readonly { readonly id: string; readonly hash: string }[];
  readonly results?: readonly string[];
}

/** Reads the content of a message in the Anthropic style, which is a text or a list of blocks. */
export function contentBlocks(content: unknown): Block[] {
  if (typeof content === 'string') return [{ type: 'text', text: content }];
  return objectsOf(content).flatMap((block): Block[] => {
    const id = idOf(block.id ?? block.tool_use_id) ?? '';
    if (block.type === 'text') return [{ type: 'text', text: textOf(block.text) ?? '' }];
    if (block.type === 'tool_use')
      return [{ type: 'call', id, name: textOf(block.name) ?? '', input: objectOf(block.input) }];
    if (block.type !== 'tool_result') return [];
    const text =
      textOf(block.content) ??
      objectsOf(block.content)
        .map((part) => textOf(part.text) ?? '')
        .join('\n');
    return [{ type: 'result', id, text, failed: block.is_error === true }];
  });
}

export function blocksText(blocks: readonly Block[] | undefined): string {
  return (blocks ?? []).flatMap((block) => (block.type === 'text' ? [block.text] : [])).join('\n');
}

export function parseRecord(bytes: Buffer): JsonObject | null {
  try {
    const record: unknown = JSON.parse(bytes.toString().replace(/^\ufeff/, ''));
    return isJsonObject(record) ? record : null;
  } catch {
    return null;
  }
}

const isRegularFile = (path: string): boolean => fs.existsSync(path) && fs.statSync(path).isFile();

/** The session's file, or null if it has none. */
export function transcriptFile(format: TranscriptFormat, session: SessionRef): string | null {
  return isRegularFile(session.transcript) ? session.transcript : format.locate(session);
}

/** The last message on disk, read from the file's end. A hook calls this, so it gives up after a few megabytes. */
export function lastMessageId(format: TranscriptFormat, session: SessionRef): string | undefined {
  const file = transcriptFile(format, session);
  for (const { bytes } of file ? linesBackward(file, Infinity, 8 * 1024 * 1024) : []) {
    const record = parseRecord(bytes);
    const facts = record && format.describe(record);
    if (facts?.id && facts.kind !== 'side' && facts.kind !== 'header') return facts.id;
  }
  return undefined;
}

/** How full the context is, in percent, where the agent makes that known. */
export function contextUsage(
  format: TranscriptFormat,
  session: SessionRef,
  window: number | undefined,
): number | undefined {
  const file = transcriptFile(format, session);
  let looked = 0;
  for (const { bytes } of file ? linesBackward(file, Infinity, 1024 * 1024) : []) {
    const record = parseRecord(bytes);
    const { kind, context } = record ? format.describe(record) : { kind: 'side', context: undefined };
    const size = context?.window ?? window;
    if (context && size) return Math.min(100, Math.floor((context.used / size) * 100));
    if (context || kind === 'summary' || kind === 'boundary' || ++looked > 20) break;
  }
  return undefined;
}

export class Transcript {
  readonly file: string;
  readonly format: TranscriptFormat;
  readonly lines: OutlineLine[] = [];
  readonly #byId = new Map<string, OutlineLine>();
  readonly #turnStarts = new Map<string | undefined, OutlineLine>();
  #end = 0;
  #mark = '';

  /** With `from`, the offset of a line, only the rest is read. */
  constructor(format: TranscriptFormat, file: string, from = 0) {
    this.format = format;
    this.file = file;
    this.#end = from;
    this.#mark = this.#markOfEnd();
    this.refresh();
  }

  /** Reads what has been appended. If what was read before has moved or changed, it reads everything again. */
  refresh(): this {
    if (this.#markOfEnd() !== this.#mark) {
      this.lines.length = 0;
      this.#byId.clear();
      this.#turnStarts.clear();
      this.#end = 0;
    }
    for (const { bytes, start, end, complete } of linesForward(this.file, this.#end)) {
      const record = parseRecord(bytes);
      // Half a last line is still being written, or never will be.
      if (!record && !complete) break;
      this.#add(record ? this.format.describe(record) : { kind: 'side' }, start, end);
      this.#end = end;
    }
    this.#mark = this.#markOfEnd();
    return this;
  }

  byId(id: string | undefined): OutlineLine | undefined {
    return id === undefined ? undefined : this.#byId.get(id);
  }

  /** The first line of a prompt's turn. */
  turnStart(promptId: string | undefined): OutlineLine | undefined {
    return this.#turnStarts.get(promptId);
  }

  /** The line before this one in the conversation, which in a tree need not be the one before it in the file. */
  previous(line: OutlineLine): OutlineLine | undefined {
    const parent = this.format.isTree ? this.byId(line.parent) : undefined;
    if (parent && parent.index < line.index) return parent;
    if (this.format.isTree && line.parent === undefined) return undefined;
    return this.lastMessage(line.index - 1, (other) => other.needs === undefined || other.needs !== line.id);
  }

  /** The last line at or before an index that is part of the conversation. */
  lastMessage(index = this.lines.length - 1, test = (_: OutlineLine) => true): OutlineLine | undefined {
    for (let at = index; at >= 0; at--) {
      const line = this.lines[at];
      if (line && line.kind !== 'side' && line.kind !== 'header' && test(line)) return line;
    }
    return undefined;
  }

  firstAfter(index: number, test: (line: OutlineLine) => boolean): OutlineLine | undefined {
    for (let at = index + 1; at < this.lines.length; at++) {
      const line = this.lines[at];
      if (line && test(line)) return line;
    }
    return undefined;
  }

  record({ start, end }: OutlineLine): JsonObject | null {
    return parseRecord(withOpen(this.file, 'r', (fd) => readAt(fd, start, end - start)));
  }

  blocks(line: OutlineLine): readonly Block[] {
    const record = this.record(line);
    return (record && this.format.describe(record).blocks) ?? [];
  }

  #add({ blocks = [], ...facts }: RecordFacts, start: number, end: number): void {
    const calls = blocks.flatMap((block) =>
      block.type === 'call' ? [{ id: block.id, hash: hashCall(block.name, block.input) }] : [],
    );
    const results = blocks.flatMap((block) => (block.type === 'result' ? [block.id] : []));
    const line: OutlineLine = {
      ...facts,
      index: this.lines.length,
      start,
      end,
      hash: facts.kind === 'prompt' || facts.kind === 'queued' ? hashPrompt(blocksText(blocks)) : undefined,
      calls: calls.length > 0 ? calls : undefined,
      results: results.length > 0 ? results : undefined,
    };
    this.lines.push(line);
    if (line.promptId !== undefined && !this.#turnStarts.has(line.promptId)) this.#turnStarts.set(line.promptId, line);
    if (line.id !== undefined && line.kind !== 'side' && (this.format.rewritesRecords || !this.#byId.has(line.id)))
      this.#byId.set(line.id, line);
  }

  #markOfEnd(): string {
    const length = Math.min(this.#end, 4096);
    return length === 0 ? '' : digest(withOpen(this.file, 'r', (fd) => readAt(fd, this.#end - length, length)));
  }
}
