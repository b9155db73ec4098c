// The lock is a folder that holds one file, named after its holder. Renaming a folder over an empty one succeeds and
// over a full one fails, so taking the lock is atomic. A dead holder's file is removed by its own name, so two
// processes that both find it dead cannot remove each other's.
import fs from 'node:fs';
import { dirname, join } from 'node:path';
import { MINUTE } from '../base/durations.ts';
import { errorCode, OutOfTime } from '../base/errors.ts';
import { listFolder, temporaryName } from '../base/files.ts';
import { isRunning, processSpace, thisProcess } from '../base/processes.ts';
import { waitFor } from '../base/waiting.ts';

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

/** Takes the lock, waiting at most `patience` milliseconds, and returns the function that gives it back. */
export async function takeLock(lock: string, patience: number): Promise<() => void> {
  const name = holderName();
  const claim = readyClaim(lock, name);
  try {
    if (!(await waitFor(() => tryToTake(lock, claim), patience, 4))) {
      const holder = listFolder(lock)[0]?.split('-')[0];
      throw new OutOfTime(`The store is in use by process ${holder}.`, 'Try again when it has finished.');
    }
  } catch (error) {
    fs.rmSync(claim, { recursive: true, force: true });
    throw error;
  }
  return () => {
    if (!fs.existsSync(join(lock, name))) return;
    fs.renameSync(lock, claim);
    if (spareClaims.has(lock)) fs.rmSync(claim, { recursive: true });
    else spareClaims.set(lock, claim);
  };
}
