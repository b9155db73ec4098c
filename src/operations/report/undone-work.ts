// Finds what a turn has undone of the user's own: lines that they wrote or kept, and hunks that they rejected.
//
//   the user wrote    the turn made of it
//   timeout = 60      timeout = 30             undone, if that is what the user had replaced
//   timeout = 60      timeout = 60 * SECOND    built upon
//   check(input)                               undone, unless the line has moved

import { splitLines } from '../../base/text.ts';
import { wasGitUsed } from '../../model/recorded-changes.ts';
import { isInSpan, type Span } from '../../model/spans.ts';
import type { Work } from '../../model/work.ts';
import type { Change } from '../../store/changes.ts';
import { type KeptFile, storeKeptCopy } from '../../store/review-state.ts';
import { type Item, PLAIN } from '../../store/trees.ts';
import { isGenerated } from '../diff/generated.ts';
import { areTooLong, type Edit, editsBetween } from '../diff/line-diff.ts';
import { isComment, isTelling, type TurnFiles, withoutLayout } from './flag.ts';

type Whose = 'written' | 'kept' | 'rejected';

/** A change to a file that the user made or approved. */
interface Decision {
  readonly whose: Whose;
  readonly before: Item | null;
  readonly after: Item | null;
}

export interface Undone {
  readonly path: string;
  readonly whose: Whose;
  readonly span: Span | undefined;
  /** From the file as the turn left it to the same with the user's lines back, and where the first of those is. */
  readonly repair: () => Change;
  readonly line: number;
}

/** What came before a turn. */
export interface Earlier {
  /** Oldest first. */
  readonly work: readonly Work[];
  readonly kept: readonly KeptFile[];
}

/** A line has been built upon if this share of its words is in the lines that replace it, if only as part of a longer name. */
const SHARE_SURVIVING = 0.5;

const wordsOf = (line: string): string[] => line.match(/[\p{L}\p{N}_]+/gu) ?? [];
const bareOf = (line: string): string => withoutLayout(readable(line));

/** An agent's commit takes the user's edits along, so for this many of its turns they count even when committed. */
const TURNS_REMEMBERED = 2;

/** What is uncommitted or has only just been done. Any older code is the project's. */
function recentWork({ turn: { start } }: TurnFiles, work: readonly Work[]): Work[] {
  const ownTurns = work.flatMap((each, index) =>
    each.kind === 'turn' && each.start.conversation === start.conversation && each.start.id !== start.id ? index : [],
  );
  const since = ownTurns.at(-1 - TURNS_REMEMBERED) ?? ownTurns[0] ?? work.length;
  return work.filter(({ end }, index) => index > since || end.git?.commit === start.git?.commit);
}

function usersSpans({ store }: TurnFiles, work: Work): (Span & { readonly whose: Whose })[] {
  if (work.kind === 'operation' && work.completion?.kind === 'review')
    return work.spans.map((span) => ({ ...span, whose: 'rejected' }));
  const byHand = work.kind === 'edits' && work.by === 'user' ? work.spans : [];
  // Where git was used meanwhile, the lines may be somebody else's, unless all that happened was a commit.
  const isOwn = ({ from, to }: Span) => work.start.git?.branch === work.end.git?.branch || !wasGitUsed(store, from, to);
  return byHand.filter(isOwn).map((span) => ({ ...span, whose: 'written' }));
}

function keptDecision({ store }: TurnFiles, { item, over }: KeptFile): Decision[] {
  const isReadable = item && storeKeptCopy(store, item) && (over === null || store.objects.tryRead(over));
  return isReadable ? [{ whose: 'kept', before: over && { id: over, mode: PLAIN }, after: item }] : [];
}

/** Latin-1 has one character for each byte, so a repair changes no other byte. */
function linesOf({ store }: TurnFiles, item: Item | null): string[] | undefined {
  const data = item && !item.pieces ? store.content(item) : Buffer.alloc(0);
  return item?.pieces || data.includes(0) || areTooLong(data) ? undefined : splitLines(data.toString('latin1'));
}

const readable = (line: string): string => Buffer.from(line, 'latin1').toString();

function editsOf({ store }: TurnFiles, from: readonly string[], to: readonly string[]): Edit[] {
  const bytesOf = (lines: readonly string[]) => Buffer.from(lines.join(''), 'latin1');
  return editsBetween(store.host, store, bytesOf(from), bytesOf(to));
}

/** Undefined for a line that the edits take out. */
function lineAfterEdits(edits: readonly Edit[], line: number): number | undefined {
  const edit = edits.findLast(({ old }) => old <= line);
  if (!edit) return line;
  const pastEnd = line - edit.old - edit.removed;
  return pastEnd >= 0 ? edit.new + edit.added + pastEnd : undefined;
}

interface UsersLines {
  /** By index in the file as the turn found it. */
  readonly theirs: Map<number, Whose>;
  /** The lines that they replaced or took out, and of those the ones in each hunk that they rejected. */
  readonly replaced: Set<string>;
  readonly rejected: string[][];
}

function usersLinesIn(files: TurnFiles, lines: readonly string[], decisions: readonly Decision[]): UsersLines {
  const found: UsersLines = { theirs: new Map(), replaced: new Set(), rejected: [] };
  for (const { whose, before, after } of decisions) {
    const [old, current] = [linesOf(files, before), linesOf(files, after)];
    if (!old || !current) continue;
    const since = editsOf(files, current, lines);
    for (const edit of editsOf(files, old, current)) {
      const removed = old
        .slice(edit.old, edit.old + edit.removed)
        .map(readable)
        .filter(isTelling);
      for (const line of removed) found.replaced.add(line.trim());
      if (whose === 'rejected' && removed.length > 0) found.rejected.push(removed.map((line) => line.trim()));
      // The lines that a rejection has brought back are not the user's own, so other changes to them are no offence.
      const isOwn = whose !== 'rejected' || edit.removed === 0;
      for (let line = edit.new; isOwn && line < edit.new + edit.added; line++) {
        const index = lineAfterEdits(since, line);
        if (index !== undefined) found.theirs.set(index, whose);
      }
    }
  }
  return found;
}

function undoneIn(files: TurnFiles, formerPath: string, decisions: readonly Decision[]): Undone[] {
  const { path, before, after } = files.changeThroughRename(formerPath);
  const [old, current] = [linesOf(files, before), linesOf(files, after)];
  if (!old || !current) return [];
  const { theirs, replaced, rejected } = usersLinesIn(files, old, decisions);
  const edits = editsOf(files, old, current);
  // A line that has moved within the file is no gain to it.
  const stillThere = new Set(edits.flatMap((edit) => current.slice(edit.new, edit.new + edit.added)).map(bareOf));
  const repaired: string[][] = [];
  const found: { whose: Whose; text: string; isBack: boolean; line: number }[] = [];
  let done = 0;
  for (const edit of edits) {
    const added = current.slice(edit.new, edit.new + edit.added);
    const removed = old.slice(edit.old, edit.old + edit.removed);
    const own = removed.flatMap((text, offset) => {
      const whose = theirs.get(edit.old + offset);
      return whose ? { text, whose } : [];
    });
    const texts = added.map((line) => readable(line).trim());
    const fresh = texts.filter((line) => !replaced.has(line));
    const isErased = ({ text }: { text: string }): boolean => {
      const wanted = wordsOf(readable(text));
      // Code that has been commented out is gone.
      const kept = isComment(text) ? fresh : fresh.filter((line) => !isComment(line));
      const replacement = kept.join('\n').toLowerCase();
      const isBuiltUpon =
        wanted.filter((word) => replacement.includes(word.toLowerCase())).length >= SHARE_SURVIVING * wanted.length;
      return (
        isTelling(readable(text)) && !isBuiltUpon && !stillThere.has(bareOf(text)) && !files.gained.has(bareOf(text))
      );
    };
    const back = rejected.find((hunk) => hunk.every((line) => texts.includes(line)));
    const erased = own.find(isErased);
    if (back) found.push({ whose: 'rejected', text: back[0] ?? '', isBack: true, line: edit.new });
    else if (erased) found.push({ ...erased, text: readable(erased.text).trim(), isBack: false, line: edit.new });
    else continue;
    // Single lines put among the agent's would rarely work, so the whole hunk goes back, as in a review.
    repaired.push(current.slice(done, edit.new), removed);
    done = edit.new + edit.added;
  }
  const [first] = found;
  if (!first) return [];

  const has = (item: Item | null) => files.textOf(item).includes(first.text);
  const span = files.spans.get(path)?.findLast((one) => {
    const change = files.change(path, [one]);
    return has(change.before) !== first.isBack && has(change.after) === first.isBack;
  });
  const repair = (): Change => {
    if (!before || !after) return { path, before: after, after: before };
    const data = Buffer.from([...repaired, current.slice(done)].flat().join(''), 'latin1');
    return { path, before: after, after: { ...after, id: files.store.objects.write('blob', data) } };
  };
  return [{ path, whose: first.whose, span: span ?? files.spans.get(path)?.at(-1), repair, line: first.line + 1 }];
}

export function undoneWork(files: TurnFiles, { work, kept }: Earlier): Undone[] {
  const spans = recentWork(files, work).flatMap((each) => usersSpans(files, each));
  if (spans.length + kept.length === 0) return [];
  return files.paths.flatMap((path) => {
    const decisions = [
      ...kept.filter((file) => file.path === path).flatMap((file) => keptDecision(files, file)),
      ...spans
        .filter((span) => isInSpan(files.store, span, path))
        .map((span) => ({ ...files.change(path, [span]), whose: span.whose })),
    ];
    return decisions.length === 0 || isGenerated(path) ? [] : undoneIn(files, path, decisions);
  });
}
