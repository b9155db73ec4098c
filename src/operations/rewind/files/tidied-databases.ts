// Opening a SQLite database makes a log, and closing it folds the log in. Both change its files and none of its data,
// so neither is work that a rewind has to keep.

import { withLogApplied } from '../../../adapters/workspace/sqlite.ts';
import type { Ownership } from '../../../model/ownership.ts';
import type { Snapshot } from '../../../store/snapshot.ts';
import type { Store } from '../../../store/store.ts';

function dataIn(store: Store, snapshot: Snapshot, database: string): Buffer | null {
  const view = store.snapshots.view(snapshot);
  const [main, log] = [view.file(database), view.file(`${database}-wal`)];
  return main && withLogApplied(store.content(main), log ? store.content(log) : Buffer.alloc(0));
}

/** Whether some changes to a database's files stay, and all of those have left its data as it was. */
export function isOnlyTidiedByOthers(store: Store, ownership: Ownership, database: string): boolean {
  const log = `${database}-wal`;
  if (ownership.routeOf(log).made.length === 0) return false;
  const files = [database, log];
  const staying = files.flatMap((path) => ownership.stayingIn(path));
  if (staying.length === 0 || files.some((path) => ownership.routeOf(path).lost.length > 0)) return false;

  // Nobody is recorded for what happened to a file while it was not captured.
  const isCapturedIn = (snapshot: Snapshot) => {
    const view = store.snapshots.view(snapshot);
    return files.every((path) => view.file(path) || !view.whyAbsent(path));
  };
  if (!ownership.checkpoints.every(isCapturedIn)) return false;
  return staying.every(({ from, to }) => {
    const [before, after] = [dataIn(store, from, database), dataIn(store, to, database)];
    return isCapturedIn(to) && before !== null && after !== null && before.equals(after);
  });
}
