// Where the user and an agent have changed the same place, the review compares with the user's version of it.
//
//   committed    the user wrote       the agent made of it      the hunk
//   return 0     const sum = add()    const sum = add()           const sum = add()
//                return round(sum)    return floor(sum)         - return round(sum)
//                                                               + return floor(sum)
//
// So rejecting the agent's line brings back the user's, and leaves the one beside it. A place that only the user has
// changed stays a hunk of its own.

import { isBinary } from '../../base/decode.ts';
import { splitLines } from '../../base/text.ts';
import { FileVersions, type Version } from '../../model/file-versions.ts';
import type { ChangedFile } from '../../model/renames.ts';
import { Timeline } from '../../model/timeline.ts';
import type { CheckpointId } from '../../store/ids.ts';
import { type KeptFile, readReviewState } from '../../store/review-state.ts';
import { type Item, isLink, sameItem } from '../../store/trees.ts';
import type { Context } from '../core/context.ts';
import { areTooLong, type Edit, editsBetween } from '../diff/line-diff.ts';
import type { Base } from './base.ts';
import { isJoint } from './hunks.ts';

/** A state of the file, and whether an agent made it from the one before. */
interface Step {
  readonly item: Item | null;
  readonly isAgents: boolean;
  /** For a step that stands for several: the lines in it that the user wrote. */
  readonly usersTexts?: ReadonlySet<string>;
}

/** A line that the file has had since the base. */
interface Line {
  readonly text: string;
  readonly inBase: boolean;
  /** It would be there if only the user's changes had been made. */
  inUsers: boolean;
  inNow: boolean;
  /** For an agent's line: those that its edit took out. */
  readonly replaces?: readonly Line[];
}

const MOST_STEPS = 200;

/** Oldest first, from the base on. What brings back an earlier version, such as a stash's pop, goes on from that one. */
function stepsSince(newest: Version, base: Item | null, isCommitted: (version: Version) => boolean): Step[] {
  const chain: Version[] = [];
  for (let version: Version | undefined = newest; version && chain.length < MOST_STEPS; version = version.sources[0])
    chain.push(version);
  // The commit may hold a version that no checkpoint has, if only some lines were staged.
  const baseAt = base ? chain.findLastIndex(({ item }) => item.id === base.id) : chain.length;
  const steps: Step[] = [];
  for (let at = 0; chain[at] && chain[at]?.item.id !== base?.id; at++) {
    at = Math.max(
      at,
      chain.findLastIndex(({ item }, index) => index < baseAt && item.id === chain[at]?.item.id),
    );
    const version = chain[at] as Version;
    steps.unshift({ item: version.item, isAgents: version.writer.by === 'agent' });
    if (baseAt === -1 && isCommitted(version)) break;
  }
  return steps;
}

/** The user has written over an agent's lines, or put back what it took out. So what it took out is outdated. */
function dropOutdated(
  lines: readonly Line[],
  removed: readonly Line[],
  added: readonly string[],
  next: Line | undefined,
): void {
  for (const { replaces } of added.length > 0 ? removed : []) {
    if (!replaces || lines.some((line) => line.inNow && line.replaces === replaces)) continue;
    for (const older of replaces) older.inUsers = false;
  }
  const end = next ? lines.indexOf(next) : lines.length;
  const start = lines.slice(0, end).findLastIndex(({ inNow }) => inNow) + 1;
  for (const gone of lines.slice(start, end)) if (added.includes(gone.text)) gone.inUsers = false;
}

function applyEdits(lines: readonly Line[], edits: readonly Edit[], texts: readonly string[], step: Step): Line[] {
  const present = lines.filter(({ inNow }) => inNow);
  const insertions = new Map<Line | undefined, Line[]>();
  for (const edit of edits) {
    const removed = present.slice(edit.old, edit.old + edit.removed);
    const added = texts.slice(edit.new, edit.new + edit.added);
    const isAgents = step.isAgents && !(added.length > 0 && added.every((text) => step.usersTexts?.has(text)));
    const next = present[edit.old + edit.removed];
    for (const line of removed) {
      line.inNow = false;
      line.inUsers &&= isAgents;
    }
    if (!isAgents) dropOutdated(lines, removed, added, next);
    const olderOf = (some: readonly Line[]) => some.flatMap((line) => line.replaces ?? line);
    const all = olderOf(removed);
    const lineOf = (text: string, index: number): Line => {
      const replaces = removed.length === added.length ? olderOf(removed.slice(index, index + 1)) : all;
      return { text, inBase: false, inUsers: !isAgents, inNow: true, replaces: isAgents ? replaces : undefined };
    };
    insertions.set(next, added.map(lineOf));
  }
  return [...lines.flatMap((line) => [...(insertions.get(line) ?? []), line]), ...(insertions.get(undefined) ?? [])];
}

function isShared(place: readonly Line[]): boolean {
  const textOf = (side: 'inBase' | 'inUsers' | 'inNow') =>
    place.flatMap((line) => (line[side] ? line.text : [])).join('');
  return textOf('inUsers') !== textOf('inBase') && textOf('inUsers') !== textOf('inNow');
}

/** The runs of changed lines, joined as hunks are. */
function placesIn(lines: readonly Line[]): Line[][] {
  const places: Line[][] = [];
  let between: string[] | undefined;
  for (const line of lines.filter(({ inBase, inUsers, inNow }) => inBase || inUsers || inNow)) {
    if (line.inBase && line.inNow) between?.push(line.text);
    else {
      if (between && isJoint(between)) places.at(-1)?.push(line);
      else places.push([line]);
      between = [];
    }
  }
  return places;
}

export class UsersLines {
  readonly #project: Context;
  readonly #versions: FileVersions;
  readonly #head: CheckpointId | undefined;
  readonly #commit: string | undefined;
  readonly #kept: readonly KeptFile[];

  /** `head` is the newest checkpoint. A file that has changed since that is not divided. */
  constructor(project: Context, { commit }: Base, head: CheckpointId | undefined) {
    this.#project = project;
    this.#versions = new FileVersions(project.host, project.store);
    this.#commit = commit;
    this.#kept = readReviewState(project.store).kept;
    this.#head = head;
  }

  /** The same change, from a version that has the user's lines wherever an agent has changed those too. */
  divide(file: ChangedFile): ChangedFile {
    const all = this.#stepsOf(file);
    if (new Set(all.map(({ isAgents }) => isAgents)).size < 2) return file;
    const steps = this.#sinceKept(file, all);
    const { store } = this.#project;
    const texts = [file.before, ...steps.map(({ item }) => item)].map((item) =>
      item ? store.content(item) : Buffer.alloc(0),
    );
    const lastUsers = steps.findLast(({ isAgents }) => !isAgents);
    if (texts.some((data) => isBinary(data) || areTooLong(data)))
      return steps.at(-1)?.isAgents && lastUsers ? { ...file, before: lastUsers.item } : file;
    const mode = (file.before ?? lastUsers?.item ?? file.after)?.mode;
    const text = this.#withUsersLines(texts, steps);
    return text === null || mode === undefined
      ? file
      : { ...file, before: { id: store.objects.write('blob', text), mode } };
  }

  /** A version with only some hunks kept is none that the file has had. What led up to that review becomes one step. */
  #sinceKept({ path, before }: ChangedFile, steps: readonly Step[]): readonly Step[] {
    const { store } = this.#project;
    const kept = this.#kept.find((file) => file.path === path && sameItem(file.item, before));
    const reviewed = kept && Timeline.of(store).find(kept.at);
    const then = reviewed && store.snapshots.view(reviewed).file(path);
    if (!kept || then?.id === before?.id) return steps;
    const at = steps.findLastIndex(({ item }) => item?.id === then?.id);
    if (at === -1) return [];
    const linesIn = (step: Step | undefined) =>
      step?.item ? splitLines(store.content(step.item).toString('latin1')) : [];
    const written = steps.slice(0, at + 1).flatMap((step, index) => {
      const earlier = new Set(step.isAgents ? [] : linesIn(steps[index - 1]));
      return step.isAgents ? [] : linesIn(step).filter((text) => !earlier.has(text));
    });
    return [{ item: then ?? null, isAgents: true, usersTexts: new Set(written) }, ...steps.slice(at + 1)];
  }

  #stepsOf({ path, before, after }: ChangedFile): Step[] {
    const { store } = this.#project;
    if (!this.#head || [before, after].some((item) => item && isLink(item.mode))) return [];
    const isCommitted = ({ writer }: Version) =>
      writer.step !== undefined && Timeline.of(store).find(writer.step)?.git?.commit !== this.#commit;
    if (after) {
      const newest = this.#versions.at(path, this.#head);
      return newest?.item.id === after.id ? stepsSince(newest, before, isCommitted) : [];
    }
    const deletion = this.#versions.deletionOf(path, this.#head);
    if (!deletion) return [];
    return [...stepsSince(deletion.of, before, isCommitted), { item: null, isAgents: deletion.by.by === 'agent' }];
  }

  /** Null when they have changed no place together. Latin-1 has one character for each byte. */
  #withUsersLines(texts: readonly Buffer[], steps: readonly Step[]): Buffer | null {
    const { host, store } = this.#project;
    const [first = Buffer.alloc(0), ...later] = texts;
    let lines = splitLines(first.toString('latin1')).map(
      (text): Line => ({ text, inBase: true, inUsers: true, inNow: true }),
    );
    for (const [index, data] of later.entries()) {
      const edits = editsBetween(host, store, texts[index] ?? first, data);
      lines = applyEdits(lines, edits, splitLines(data.toString('latin1')), steps[index] as Step);
    }
    const shared = new Set(placesIn(lines).filter(isShared).flat());
    if (shared.size === 0) return null;
    const kept = lines.filter((line) => (shared.has(line) ? line.inUsers : line.inBase));
    return Buffer.from(kept.map(({ text }) => text).join(''), 'latin1');
  }
}
