// The one way to write to the journal.

import { comparePaths } from '../../base/project-paths.ts';
import type { Entry } from '../../store/entries.ts';
import type { JournalWriter, Store } from '../../store/store.ts';
import type { Context } from './context.ts';
import { repairTail } from './repair.ts';

/** A project whose store is locked and whose journal has a sound end. */
export type Transaction = Context & JournalWriter;

/**
 * The stores whose journal this process has checked. Once is enough: only a power cut can tear the journal's end, and
 * that would end this process too.
 */
const repaired = new WeakSet<Store>();

export function transact<T>(
  project: Context,
  work: (transaction: Transaction) => T | Promise<T>,
  patience?: number,
): Promise<T> {
  const { store } = project;
  const repair = (writer: JournalWriter): void => {
    if (!repaired.has(store)) repairTail(project, writer);
    repaired.add(store);
  };
  return store.transaction(repair, (writer) => work({ ...project, ...writer }), patience);
}

/** A transaction that only appends some entries, and flushes them. */
export function appendEntries(project: Context, entries: readonly Entry[]): Promise<void> {
  // Flushing and bringing the summary up to date can take long and need no lock, so they are done before it is taken.
  project.store.objects.flush();
  project.store.summary();
  return transact(project, (transaction) => transaction.appendFlushed(entries));
}

/** One in each of several places. They are locked in the same order by everyone, so that no two wait for each other. */
export function transactInAll<T>(
  projects: readonly Context[],
  work: (transactions: readonly Transaction[]) => Promise<T>,
): Promise<T> {
  const begun = new Map<Context, Transaction>();
  const lockNext = ([next, ...rest]: readonly Context[]): Promise<T> => {
    if (!next) return work(projects.flatMap((project) => begun.get(project) ?? []));
    return transact(next, (transaction) => {
      begun.set(next, transaction);
      return lockNext(rest);
    });
  };
  return lockNext(projects.toSorted((a, b) => comparePaths(a.store.place.folder, b.store.place.folder)));
}
