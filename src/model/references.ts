import { Refusal } from '../base/errors.ts';
import { withActions } from '../base/hint.ts';
import { parseMoment } from '../base/moments.ts';
import { take } from '../base/sequences.ts';
import { count, shorten } from '../base/text.ts';
import { checkpointOfCommit } from '../store/commits.ts';
import type { Checkpoint } from '../store/entries.ts';
import { shortId } from '../store/ids.ts';
import { readReviewState } from '../store/review-state.ts';
import type { Store } from '../store/store.ts';
import { listCheckpoints } from './log.ts';
import { Timeline } from './timeline.ts';

const SEE_LOG = withActions`${'log'} to see the checkpoints.`;
const CANDIDATES_SHOWN = 8;

function newest(store: Store, test: (checkpoint: Checkpoint) => boolean, otherwise: string, all = false): Checkpoint {
  const timeline = Timeline.of(store);
  for (const checkpoint of all ? timeline.withForeign() : timeline.newestFirst())
    if (test(checkpoint)) return checkpoint;
  throw new Refusal('not-found', otherwise, SEE_LOG);
}

function rowsDown(store: Store, rows: number): Checkpoint {
  const listed = [...take(listCheckpoints(store, { local: true }), rows + 1)];
  const found = listed[rows];
  if (!found)
    throw new Refusal(
      'not-found',
      `HEAD~${rows} is past the end of the log, which has ${count(listed.length, 'row')}.`,
      SEE_LOG,
    );
  return found.checkpoint;
}

function atMoment(store: Store, text: string, now: number): Checkpoint {
  const moment = parseMoment(text, now);
  if (moment === null)
    throw new Refusal(
      'invalid',
      `"${text}" is not a time.`,
      'Write it like @{5m-ago}, @{yesterday} or @{2026-01-31T09:00}.',
    );
  return newest(store, ({ time }) => Date.parse(time) <= moment, `No checkpoint is as old as ${text}.`);
}

function withTree(store: Store, typed: string): Checkpoint {
  const hash = typed.toLowerCase();
  if (!/^[0-9a-f]{4,40}$/.test(hash))
    throw new Refusal('invalid', `"${typed}" is not a tree hash.`, 'Give 4 to 40 hex digits.');
  const found = newest(store, ({ tree }) => tree.startsWith(hash), `No checkpoint has the tree ${hash}.`, true);
  for (const other of hash.length < 40 ? Timeline.of(store).withForeign() : []) {
    if (other.tree.startsWith(hash) && other.tree !== found.tree) {
      throw new Refusal(
        'ambiguous',
        `"${typed}" starts several trees: ${found.tree}, ${other.tree}.`,
        'Give more of the hash.',
      );
    }
  }
  return found;
}

function withId(store: Store, typed: string): Checkpoint {
  const part = typed.toUpperCase();
  const unknown = `"${shorten(typed, 80)}" names no checkpoint, pin or branch.`;
  if (!/^[0-9A-Z]{4,26}$/.test(part)) {
    throw new Refusal(
      'not-found',
      /^[0-9A-Z]{1,3}$/.test(part) ? `${unknown} An id needs 4 characters or more.` : unknown,
      SEE_LOG,
    );
  }
  const matches = store.journal.withId((id) => id.startsWith(part) || id.endsWith(part));
  const [first, ...others] = [...take(matches, part.length === 26 ? 1 : CANDIDATES_SHOWN)].map(({ entry }) => entry);
  if (!first) throw new Refusal('not-found', unknown, SEE_LOG);
  if (others.length === 0) return first;
  const candidates = [first, ...others].map(({ id, description }) => `\n  ${shortId(id)}  ${shorten(description, 60)}`);
  throw new Refusal('ambiguous', `"${typed}" is ambiguous. It matches:${candidates.join('')}`, 'Use one of those ids.');
}

function lastReviewed(store: Store): Checkpoint {
  const { reviewed } = readReviewState(store);
  if (reviewed) return withId(store, reviewed);
  throw new Refusal(
    'not-found',
    'No review has been finished yet.',
    withActions`${'review'}, and decide on every hunk.`,
  );
}

/** `A..B` as its two ends, and anything else as itself. */
export function splitRange(text: string): [string] | [string, string] {
  const [, from, to] = /^(.+?)\.\.(.*)$/s.exec(text) ?? [];
  return from === undefined ? [text] : [from, to || 'HEAD'];
}

/** The checkpoint that a reference names. */
export function resolveReference(store: Store, reference: string, now: number): Checkpoint {
  const pinned = store.summary().pins.find(({ name }) => name === reference);
  if (pinned) return withId(store, pinned.checkpoint);
  const branch = store.summary().branches.find(({ name }) => name === reference);
  if (branch) return withId(store, branch.tip);
  if (reference === 'reviewed') return lastReviewed(store);
  const committed = checkpointOfCommit(store, reference);
  if (committed) return withId(store, committed);
  const head = /^HEAD(?:~(\d{0,9}))?$/.exec(reference.replace(/^HEAD(\^+)$/, (_, carets) => `HEAD~${carets.length}`));
  const rows = head?.[1] === undefined ? 0 : Number(head[1] || 1);
  if (head) return rows === 0 ? newest(store, () => true, 'There are no checkpoints yet.') : rowsDown(store, rows);
  if (reference.startsWith('@{') && reference.endsWith('}')) return atMoment(store, reference.slice(2, -1), now);
  if (reference.startsWith('sha1:')) return withTree(store, reference.slice('sha1:'.length));
  return withId(store, reference);
}

/** `REF:PATH` as its two parts. The colon of `ws:`, `git:` or `sha1:`, or one in a time, belongs to the reference. */
export function splitPath(text: string): [reference: string, path?: string] {
  const [reference = ''] = /^((ws|git|sha1):)?(@\{[^}]*\}|[^:])*/.exec(text) ?? [];
  return reference === text ? [text] : [reference || 'HEAD', text.slice(reference.length + 1)];
}

export interface InPlace {
  readonly store: Store;
  readonly checkpoint: Checkpoint;
}

function placeWithId(store: Store, typed: string): Store | undefined {
  const part = typed.toUpperCase();
  const places = /^[0-9A-Z]{4,26}$/.test(part) ? store.everyPlace() : [];
  for (const { id, place } of places.length > 1 ? store.journal.everyId() : []) {
    if (id.startsWith(part) || id.endsWith(part)) return places.find((each) => each.place.id === place);
  }
  return undefined;
}

/** Like `resolveReference`, but an id is good in all of a repository's worktrees. */
export function locateReference(store: Store, reference: string, now: number): InPlace {
  try {
    return { store, checkpoint: resolveReference(store, reference, now) };
  } catch (error) {
    const there = error instanceof Refusal && error.code === 'not-found' ? placeWithId(store, reference) : undefined;
    if (!there) throw error;
    return { store: there, checkpoint: withId(there, reference) };
  }
}
