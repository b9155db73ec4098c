// Hides the content of ignored files where a prompt, a reply or a command quotes it, before that text leaves this
// machine.

import { join } from 'node:path';
import { HIDDEN, type Secrets } from '../../adapters/agents/conversation-store.ts';
import { isBinary } from '../../base/decode.ts';
import type { ObjectId } from '../../store/object-id.ts';
import { readBeginning } from '../../store/pieces.ts';
import type { Snapshot, SnapshotView } from '../../store/snapshot.ts';
import type { Store } from '../../store/store.ts';
import { type Item, PLAIN } from '../../store/trees.ts';

const SHORTEST_SECRET = 8;
const LONGEST_SECRET = 2000;
/** The rest of a word in a text that was shortened there. */
const CUT_SHORT = /\S{0,2000}…/y;
/** `NODE_ENV=development` must not take that word out of every prompt, but a password may be a word too. */
const PLAIN_WORD = /^[A-Za-z][a-z]{0,13}$/;
const CREDENTIAL = /pass|pwd|secret|key|token|auth|credential|@/i;

/**
 * The pieces of a line to hide: the whole line, the value after its `=` or `:`, and each word of that value. If the
 * value is a sentence, only its words with digits count.
 */
function secretsIn(line: string, isEdited: boolean): string[] {
  const value =
    /[=:][\s"']*(.*)/.exec(line.slice(0, 2 * LONGEST_SECRET))?.[1]?.replace(/(?<![\s"',;])[\s"',;]+$/, '') ?? '';
  const isProse = !isEdited && /\s/.test(value);
  const inValue = value.split(/[^\w+-]+/).filter((word) => !isProse || /\d/.test(word));
  const tokens = line.match(/[\w+-]{16,}/g)?.filter((word) => /\d/.test(word)) ?? [];
  const mayBeWord = CREDENTIAL.test(line);
  const parts = [value, ...inValue, ...tokens].filter((piece) => mayBeWord || !PLAIN_WORD.test(piece));
  return [line.trim(), ...parts].map((piece) => piece.slice(0, LONGEST_SECRET));
}

export class IgnoredTexts implements Secrets {
  readonly paths = new Set<string>();
  readonly #store: Store;
  readonly #read = new Set<ObjectId>();
  readonly #secrets = new Set<string>();
  /** The lengths of the secrets that begin in each way. There can be too many secrets for a regular expression. */
  readonly #lengths = new Map<string, number[]>();

  constructor(store: Store) {
    this.#store = store;
  }

  /** Every ignored file as each of the snapshots has it. `onlySmall` spares reading those that are stored in pieces. */
  addAll(snapshots: Iterable<Snapshot>, onlySmall = false): this {
    let previous: SnapshotView | undefined;
    for (const snapshot of new Map(Array.from(snapshots, (own) => [own.extra, own])).values()) {
      const view = this.#store.snapshots.view(snapshot);
      const changed = previous ? view.private.compare(previous.private) : view.private.list();
      for (const path of [...view.extra.edited.keys(), ...changed.files]) {
        const item = view.file(path);
        if (item?.ignored || view.extra.edited.has(path)) this.add(path, onlySmall && item?.pieces ? null : item);
      }
      previous = view;
    }
    return this;
  }

  /** Files in the tree that git ignores, each with every content that it has had. */
  addFiles(files: ReadonlyMap<string, readonly ObjectId[]>): this {
    for (const [path, ids] of files) for (const id of ids) this.add(path, { id, mode: PLAIN });
    return this;
  }

  add(path: string, item: Item | null): void {
    this.paths.add(path).add(join(this.#store.project, path));
    if (!item || this.#read.has(item.id)) return;
    this.#read.add(item.id);
    const beginning = readBeginning(this.#store, item);
    if (!beginning || isBinary(beginning)) return;
    const text = (item.pieces ? this.#store.content(item) : beginning).toString();
    for (const line of text.split('\n'))
      for (const secret of secretsIn(line, item.ignored === 'edited')) this.#remember(secret);
  }

  hide(text: string): string {
    if (this.#secrets.size === 0) return text;
    let [result, from, hiddenUpTo] = ['', 0, 0];
    for (let at = 0; at + SHORTEST_SECRET <= text.length; at++) {
      const end = at + this.#lengthAt(text, at);
      if (end === at || end <= hiddenUpTo) continue;
      // Secrets that overlap are hidden as one, so that none is left half visible.
      if (at >= hiddenUpTo) result += text.slice(from, at) + HIDDEN;
      from = hiddenUpTo = end;
    }
    return result + text.slice(from);
  }

  #remember(secret: string): void {
    if (secret.length < SHORTEST_SECRET || this.#secrets.has(secret)) return;
    this.#secrets.add(secret);
    const start = secret.slice(0, SHORTEST_SECRET);
    const lengths = this.#lengths.get(start) ?? [];
    if (!lengths.includes(secret.length))
      this.#lengths.set(
        start,
        [...lengths, secret.length].sort((a, b) => b - a),
      );
  }

  /** The length of the longest secret that starts here, or 0. */
  #lengthAt(text: string, at: number): number {
    const lengths = this.#lengths.get(text.slice(at, at + SHORTEST_SECRET));
    if (!lengths) return 0;
    const whole = lengths.find(
      (length) => at + length <= text.length && this.#secrets.has(text.slice(at, at + length)),
    );
    CUT_SHORT.lastIndex = at;
    return Math.max(whole ?? 0, (CUT_SHORT.exec(text)?.[0].length ?? 1) - 1);
  }
}
