// What to tell the user inside an agent, once, when it opens the session that a rewind has led to. This is local state.

import fs from 'node:fs';
import * as z from 'zod/mini';
import { readState, TEXT, writeState } from '../base/saved-state.ts';
import { SESSION_ID, type SessionId } from './ids.ts';
import type { Store } from './store.ts';
import { otherPlacesOf } from './visits.ts';

const GREETING = z.lazy(() => z.object({ session: SESSION_ID, text: TEXT }));

const fileOf = (store: Store): string => store.localPath('greeting.json');

/** Replaces any greeting that has not been shown yet. Without a text, it only removes that one. */
export function leaveGreeting(store: Store, session: SessionId, text: string | undefined): void {
  if (text) writeState(fileOf(store), { session, text });
  else fs.rmSync(fileOf(store), { force: true });
}

/** The session's first hook may come from another of its conversation's places than the one that was rewound from. */
export function takeGreeting(here: Store, session: SessionId): string | undefined {
  for (const store of [here, ...otherPlacesOf(here, session)]) {
    const greeting = readState(fileOf(store), GREETING);
    if (greeting?.session !== session) continue;
    fs.rmSync(fileOf(store), { force: true });
    return greeting.text;
  }
  return undefined;
}
