// A transcript as an outline: the facts of each line, and where its bytes are. The texts stay on disk, so a long
// session takes little memory.

import { readAt, withOpen } from '../../../base/files.ts';
import { linesForward } from '../../../base/lines.ts';
import { digest } from '../../../store/object-id.ts';
import type { JsonObject } from '../payload.ts';
import { hashCall, hashPrompt } from '../payload.ts';
import type { Block, RecordFacts, TranscriptFormat } from './format.ts';
import { blocksText, parseRecord } from './format.ts';

export interface OutlineLine extends Omit<RecordFacts, 'blocks'> {
  readonly index: number;
  readonly start: number;
  readonly end: number;
  readonly hash?: string;
  readonly calls?: readonly { readonly id: string; readonly name: string; readonly hash: string }[];
  readonly results?: readonly string[];
}

export const callsOf = (line: OutlineLine): string[] => line.calls?.map(({ id }) => id) ?? [];

/** The bytes of a line that holds nothing but its ending. */
const BLANK_LINE = 2;

export class Transcript {
  readonly file: string;
  readonly format: TranscriptFormat;
  readonly lines: OutlineLine[] = [];
  readonly #byId = new Map<string, OutlineLine>();
  readonly #turnStarts = new Map<string | undefined, OutlineLine>();
  /** By a line's index, the index of the last line that goes on from it. Only in a tree. */
  readonly #lastFollowers: number[] = [];
  #end = 0;
  #endDigest = '';

  /** With `from`, the offset of a line, only the rest is read. */
  constructor(format: TranscriptFormat, file: string, from = 0) {
    this.format = format;
    this.file = file;
    this.#end = from;
    this.#endDigest = this.#digestOfEnd();
    this.refresh();
  }

  /** Reads what has been appended. If what was read before has moved or changed, it reads everything again. */
  refresh(): void {
    if (this.#digestOfEnd() !== this.#endDigest) {
      this.lines.length = 0;
      this.#byId.clear();
      this.#turnStarts.clear();
      this.#lastFollowers.length = 0;
      this.#end = 0;
    }
    for (const { bytes, start, end, complete } of linesForward(this.file, this.#end)) {
      const record = parseRecord(bytes);
      // The last line is incomplete. The agent may still be writing it, so the next refresh reads it again.
      if (!record && !complete) break;
      const unparsed: RecordFacts = { kind: 'side', isUnread: end - start > BLANK_LINE };
      this.#add(record ? this.format.describe(record) : unparsed, start, end);
      this.#end = end;
    }
    this.#endDigest = this.#digestOfEnd();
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

  /** In a tree, the line that this one goes on from. For one without a parent, that is the message before it. */
  followed(line: OutlineLine): OutlineLine | undefined {
    return line.parent === undefined ? this.lastMessage(line.index - 1) : this.previous(line);
  }

  /** The index of the last line that goes on from this one, or its own if none does. */
  lastFollower({ index }: OutlineLine): number {
    return this.#lastFollowers[index] ?? index;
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
      block.type === 'call' ? [{ id: block.id, name: block.name, hash: hashCall(block.name, block.input) }] : [],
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
    if (this.format.isTree) this.#noteFollower(line);
    if (line.promptId !== undefined && this.#startsTurn(line)) this.#turnStarts.set(line.promptId, line);
    if (line.id !== undefined && line.kind !== 'side' && (this.format.rewritesRecords || !this.#byId.has(line.id)))
      this.#byId.set(line.id, line);
  }

  /**
   * When Claude Code is interrupted with prompts in its queue, it files the interruption under the last one's id. So an
   * earlier line with a prompt's id does not start its turn if it is a call's result, or another prompt lies between.
   */
  #startsTurn(line: OutlineLine): boolean {
    const start = this.#turnStarts.get(line.promptId);
    if (!start || start.kind === 'prompt' || line.kind !== 'prompt') return !start;
    const isAnothers = ({ kind, promptId }: OutlineLine) => kind === 'prompt' && promptId !== line.promptId;
    return start.kind === 'results' || this.firstAfter(start.index, isAnothers) !== undefined;
  }

  #noteFollower(line: OutlineLine): void {
    this.#lastFollowers.push(line.index);
    const followed = line.kind === 'side' ? undefined : this.followed(line);
    if (followed) this.#lastFollowers[followed.index] = line.index;
  }

  #digestOfEnd(): string {
    const length = Math.min(this.#end, 4096);
    return length === 0 ? '' : digest(withOpen(this.file, 'r', (fd) => readAt(fd, this.#end - length, length)));
  }
}
