// Where the user last looked in the browser. It is a cache: without it, nothing is marked as new.

import * as z from 'zod/mini';
import { errorCode } from '../../base/errors.ts';
import { NUMBER, readState, writeState } from '../../base/saved-state.ts';
import { CHECKPOINT_ID, type CheckpointId } from '../../store/ids.ts';
import type { Store } from '../../store/store.ts';

export interface Look {
  /** The newest checkpoint then. */
  readonly head: CheckpointId;
  readonly time: number;
}

const LOOK = z.lazy(() => z.object({ head: CHECKPOINT_ID, time: NUMBER }));

export const lastLook = (store: Store): Look | null => readState(store.cachePath('looked.json'), LOOK);

export function saveLook(store: Store, look: Look): void {
  try {
    if (store.isCurrent()) writeState(store.cachePath('looked.json'), look);
  } catch (error) {
    // A full or read-only disk must not keep anyone from looking.
    if (!errorCode(error)) throw error;
  }
}
