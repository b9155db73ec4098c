// A new journal that is written while hooks go on adding to the old one. Only putting it in place needs the lock.

import fs from 'node:fs';
import { flushPath, readAt, temporaryName, withOpen } from '../base/files.ts';
import { Store } from './store.ts';

export class JournalDraft {
  readonly #store: Store;
  /** The store with its journal as it was when the draft began. */
  readonly #frozen: Store;
  /** The same with the new journal. */
  readonly #next: Store;
  /** Each place that is in use is spared reading the new journal from its start. */
  #summarised: Store[] = [];
  /** While it is open here, no other file gets its inode, and replacing it does not wait for its blocks to be freed. */
  readonly #original: number;

  constructor(store: Store) {
    const withJournalAside = () => new Store(store.host, store.place, temporaryName());
    this.#store = store;
    this.#frozen = withJournalAside();
    this.#next = withJournalAside();
    this.#original = fs.openSync(store.journal.file, 'r');
  }

  /** Returns a view of the store in which the journal stays as it is now. The draft is made from that. */
  freeze(): Store {
    fs.copyFileSync(this.#store.journal.file, this.#frozen.journal.file, fs.constants.COPYFILE_FICLONE);
    this.#frozen.summary();
    return this.#frozen;
  }

  write(lines: Iterable<string | Buffer>): void {
    withOpen(this.#next.journal.file, 'wx', (fd) => {
      for (const line of lines) fs.writeFileSync(fd, line);
      fs.fsyncSync(fd);
    });
    this.#summarised = this.#next.everyPlace().filter(({ project }) => fs.existsSync(project));
    for (const place of this.#summarised) place.summary();
  }

  /**
   * Replaces the journal with the draft. Call it with every lock held. The lines that have been appended since `freeze` are
   * carried over, if `fits` accepts them. Returns false, with nothing changed, if it does not, or if another process
   * has replaced the journal.
   */
  putInPlace(fits: (added: string) => boolean): boolean {
    const { ino, size } = fs.statSync(this.#store.journal.file);
    if (ino !== fs.fstatSync(this.#original).ino) return false;
    const from = this.#frozen.foldedLength;
    const added = readAt(this.#original, from, size - from);
    if (!fits(added.toString())) return false;
    if (added.length > 0) {
      fs.appendFileSync(this.#next.journal.file, added);
      this.#next.journal.flush();
    }
    fs.renameSync(this.#next.journal.file, this.#store.journal.file);
    for (const place of this.#summarised) place.saveSummary();
    flushPath(this.#store.folder);
    return true;
  }

  /** Must follow every use, once the lock has been given back. */
  close(): void {
    fs.closeSync(this.#original);
    for (const { journal } of [this.#frozen, this.#next]) fs.rmSync(journal.file, { force: true });
  }
}
