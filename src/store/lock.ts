// The lock is a folder that holds one file, named after its holder. Renaming a folder over an empty one succeeds and
// over a full one fails, so taking the lock is atomic. A dead holder's file is removed by its own name, so two
// processes that both find it dead cannot remove each other's.

import fs from 'node:fs';
import { dirname, join } from 'node:path';
import { MINUTE, SECOND } from '../base/durations.ts';
import { errorCode, OutOfTime } from '../base/errors.ts';
import { listFolder, temporaryName } from '../base/files.ts';
import { isRunning, processSpace, thisProcess } from '../base/processes.ts';
import { waitFor, waitNow } from '../base/waiting.ts';

/** A holder in another container is taken for dead once it has had the lock for this long. */
const UNSEEN_HOLDER_LIMIT = 10 * MINUTE;

function holderName(): string {
  const { pid, started } = thisProcess();
  return `${pid}-${started}-${processSpace()}`;
}

function isAlive(lock: string, holder: string): boolean {
  const [pid, started = '', space] = holder.split('-');
  if (space === undefined || space === processSpace()) return isRunning({ pid: Number(pid), started });
  // A process in another container cannot be seen from here, so the lock's age has to decide.
  const taken = fs.statSync(lock, { throwIfNoEntry: false })?.ctimeMs ?? 0;
  return Date.now() - taken < UNSEEN_HOLDER_LIMIT;
}

function tryToTake(lock: string, claim: string): boolean {
  try {
    fs.renameSync(claim, lock);
    return true;
  } catch (error) {
    if (errorCode(error) !== 'ENOTEMPTY' && errorCode(error) !== 'EEXIST') throw error;
  }
  for (const holder of listFolder(lock)) {
    if (!isAlive(lock, holder)) fs.rmSync(join(lock, holder), { force: true, recursive: true });
  }
  return false;
}

/** Making a folder takes a millisecond on some disks, so one that has served as a lock is kept for the next time. */
const spareClaims = new Map<string, string>();

/** This is done at exit. A process that expects to be killed does it beforehand. */
export function dropSpareClaims(): void {
  for (const claim of spareClaims.values()) fs.rmSync(claim, { recursive: true, force: true });
  spareClaims.clear();
}

process.on('exit', dropSpareClaims);

/** A claim is a folder that has the holder's file in it, ready to be renamed into the lock's place. */
function readyClaim(lock: string, name: string): string {
  const spare = spareClaims.get(lock);
  spareClaims.delete(lock);
  const claim = spare && fs.existsSync(join(spare, name)) ? spare : join(dirname(lock), temporaryName());
  if (claim !== spare) {
    fs.mkdirSync(claim, 0o700);
    fs.closeSync(fs.openSync(join(claim, name), 'w', 0o600));
  }
  return claim;
}

export const isHeld = (lock: string): boolean => listFolder(lock).some((holder) => isAlive(lock, holder));

function inUse(lock: string): OutOfTime {
  const holder = listFolder(lock)[0]?.split('-')[0];
  return new OutOfTime(`The store is in use by process ${holder}.`, 'Try again when it has finished.');
}

function giveBack(lock: string, name: string, claim: string): void {
  if (!fs.existsSync(join(lock, name))) return;
  fs.renameSync(lock, claim);
  if (spareClaims.has(lock)) fs.rmSync(claim, { recursive: true });
  else spareClaims.set(lock, claim);
}

/** Returns the function that gives the lock back, or null if a live process has it. */
export function tryLock(lock: string): (() => void) | null {
  const name = holderName();
  const claim = readyClaim(lock, name);
  // The first try clears a dead holder away.
  if (tryToTake(lock, claim) || tryToTake(lock, claim)) return () => giveBack(lock, name, claim);
  spareClaims.set(lock, claim);
  return null;
}

/** Takes the lock, waiting at most `patience` milliseconds, and returns the function that gives it back. */
export async function takeLock(lock: string, patience: number): Promise<() => void> {
  const release = await waitFor(() => tryLock(lock), patience, 4);
  if (!release) throw inUse(lock);
  return release;
}

/** Takes all of some locks or none. So whoever needs one of them never waits for the holder of another. */
export function tryLocks(locks: readonly string[]): (() => void) | null {
  const releases: (() => void)[] = [];
  const releaseAll = (): void => {
    for (const release of releases) release();
  };
  for (const lock of locks) {
    const release = tryLock(lock);
    if (!release) {
      releaseAll();
      return null;
    }
    releases.push(release);
  }
  return releaseAll;
}

/** For a lock that is held only for moments. It blocks this thread while it waits. */
export function withLockNow<T>(lock: string, work: () => T, patience = 5 * SECOND): T {
  const release = waitNow(() => tryLock(lock), patience);
  if (!release) throw inUse(lock);
  try {
    return work();
  } finally {
    release();
  }
}
