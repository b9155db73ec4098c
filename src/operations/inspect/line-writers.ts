// Follows lines back through a file's versions, to whoever wrote each.

import { splitLines } from '../../base/text.ts';
import type { Version, Writer } from '../../model/file-versions.ts';
import type { Context } from '../core/context.ts';
import { type Edit, editsBetween } from '../diff/line-diff.ts';
import { editsOfEach } from '../diff/many-diffs.ts';

/** A line of the file in question, and where it is in some version. Both count from 0. */
interface Followed {
  readonly line: number;
  readonly here: number;
}

interface Lead {
  readonly version: Version;
  readonly lines: Followed[];
}

/** A blank line or a brace is in every version, and so is no reason to look into one. */
const isTelling = (text: string): boolean => /\w.*\w/.test(text);
/** How many versions are looked into for such lines alone. */
const SEARCHED_FOR_BLANKS = 4;

/** Divides lines, in order, into those that were there before some edits, and those that the edits wrote. */
function divide(lines: readonly Followed[], edits: readonly Edit[]): { older: Followed[]; written: Followed[] } {
  const [older, written]: [Followed[], Followed[]] = [[], []];
  let [next, shift] = [0, 0];
  for (const followed of lines) {
    let edit = edits[next];
    for (; edit && edit.new + edit.added <= followed.here; edit = edits[++next]) shift += edit.removed - edit.added;
    if (edit && edit.new <= followed.here) written.push(followed);
    else older.push(shift === 0 ? followed : { line: followed.line, here: followed.here + shift });
  }
  return { older, written };
}

/** Where a line was written. */
interface Origin {
  readonly version: Version;
  readonly here: number;
}

export class LineFollower {
  readonly #project: Context;
  readonly #ignoresSpace: boolean;
  /** The edits from each of a version's sources. */
  readonly #edits = new Map<Version, Edit[][]>();

  constructor(project: Context, ignoresSpace = false) {
    this.#project = project;
    this.#ignoresSpace = ignoresSpace;
  }

  /** `lines` count from 0, and are in order. */
  writersOf(version: Version, lines: readonly number[]): Map<number, Writer> {
    return new Map(Array.from(this.#originsOf(version, lines), ([line, origin]) => [line, origin.version.writer]));
  }

  /** Who wrote the lines that some lines were made from, and so on back, for as long as those pass a test. */
  formerWritersOf(version: Version, lines: readonly number[], isOfInterest: (text: string) => boolean): Writer[] {
    const { store } = this.#project;
    const replaced = new Map<Version, Set<number>>();
    for (const { version: writing, here } of this.#originsOf(version, lines).values()) {
      const [source] = writing.sources;
      const edit = this.#editsOf(writing)[0]?.find((each) => each.new <= here && here < each.new + each.added);
      if (!source || !edit) continue;
      const all = Array.from({ length: edit.removed }, (_, index) => edit.old + index);
      const older = edit.added === edit.removed ? [edit.old + here - edit.new] : all;
      replaced.set(source, new Set([...(replaced.get(source) ?? []), ...older]));
    }
    return [...replaced].flatMap(([source, older]) => {
      const texts = splitLines(store.content(source.item).toString('latin1'));
      const wanted = [...older].filter((line) => isOfInterest(texts[line] ?? '')).sort((a, b) => a - b);
      return [...this.writersOf(source, wanted).values(), ...this.formerWritersOf(source, wanted, isOfInterest)];
    });
  }

  #originsOf(newest: Version, lines: readonly number[]): Map<number, Origin> {
    const origins = new Map<number, Origin>();
    const pending: Lead[] =
      lines.length > 0 ? [{ version: newest, lines: lines.map((line) => ({ line, here: line })) }] : [];
    for (let next = pending.pop(); next; next = pending.pop()) {
      const { version } = next;
      let own = next.lines;
      for (const [index, source] of version.sources.entries()) {
        const { older, written } = divide(own, this.#editsOf(version)[index] ?? []);
        if (older.length > 0) pending.push({ version: source, lines: older });
        own = written;
      }
      if (own.length > 0 && version.earlier) own = this.#seekEarlier({ version, lines: own }, pending);
      for (const { line, here } of own) origins.set(line, { version, here });
    }
    return origins;
  }

  /** One run of git compares all the versions that this one leads to. */
  #editsOf(version: Version): Edit[][] {
    const known = this.#edits.get(version);
    if (known) return known;
    const versions = new Set([version]);
    for (const { sources } of versions)
      for (const source of sources) if (!this.#edits.has(source)) versions.add(source);
    const pairs = [...versions].flatMap(({ item, sources }) => sources.map((source) => [source.item, item] as const));
    const edits = editsOfEach(this.#project.host, this.#project.store, pairs, this.#ignoresSpace);
    for (const each of versions) this.#edits.set(each, edits.splice(0, each.sources.length));
    return this.#edits.get(version) ?? [];
  }

  /** Adds a lead for the lines that an earlier version has. Returns the others. */
  #seekEarlier({ version, lines }: Lead, leads: Lead[]): Followed[] {
    const { host, store } = this.#project;
    const data = store.content(version.item);
    const texts = splitLines(data.toString('latin1'));
    const textOf = ({ here }: Followed) => texts[here] ?? '';
    const tried = new Set(version.sources.map(({ item }) => item.id));
    let rest = lines;
    for (const { content, read } of version.earlier?.() ?? []) {
      const telling = rest.map(textOf).filter(isTelling);
      if (rest.length === 0 || (telling.length === 0 && tried.size > SEARCHED_FOR_BLANKS)) break;
      const old = tried.has(content) ? null : store.objects.tryRead(content);
      tried.add(content);
      const positions = new Map(splitLines(old?.toString('latin1') ?? '').map((text, here) => [text, here]));
      const isOfUse = (telling.length > 0 ? telling : rest.map(textOf)).some((text) => positions.has(text));
      const earlier = old && isOfUse ? read() : null;
      if (!old || !earlier) continue;

      const { older, written } = divide(rest, editsBetween(host, store, old, data));
      rest = [];
      for (const followed of written) {
        // A merge may have put a line somewhere else.
        const here = isTelling(textOf(followed)) ? positions.get(textOf(followed)) : undefined;
        if (here === undefined) rest.push(followed);
        else older.push({ line: followed.line, here });
      }
      leads.push({ version: earlier, lines: older.sort((a, b) => a.here - b.here) });
    }
    return rest;
  }
}
