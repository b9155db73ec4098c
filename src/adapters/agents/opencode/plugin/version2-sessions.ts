// Reading a session, which both halves of the plugin do in version 2.

import { fromVersion2, type Version2Message } from '../messages.ts';
import type { SessionSource } from './reporter.ts';

export interface About {
  readonly sessionID: string;
}

export interface Session {
  readonly id: string;
  readonly parentID?: string;
  readonly agent?: string;
  readonly location: { readonly directory: string };
  /** `/undo` has hidden the messages from this one on, and the next prompt deletes them. */
  readonly revert?: { readonly messageID: string };
}

export interface SessionReading {
  get(request: About): Promise<Session>;
  /** The messages since the last compaction. */
  context(request: About): Promise<Version2Message[]>;
}

type WindowOf = (model: NonNullable<Version2Message['model']>) => Promise<number | undefined>;

export function sourceOf(sessions: SessionReading, windowOf?: WindowOf): SessionSource {
  return {
    async factsOf(sessionID) {
      const { location, parentID, agent } = await sessions.get({ sessionID });
      return { folder: location.directory, parent: parentID, agent };
    },
    async contentOf(sessionID) {
      const [{ revert }, all] = await Promise.all([sessions.get({ sessionID }), sessions.context({ sessionID })]);
      const undone = all.findIndex(({ id }) => id === revert?.messageID);
      const shown = undone === -1 ? all : all.slice(0, undone);
      const model = shown.findLast(({ type }) => type === 'assistant')?.model;
      return {
        messages: shown.map((message) => fromVersion2(message).message),
        isWhole: all[0]?.type !== 'compaction',
        window: model && (await windowOf?.(model)),
      };
    },
  };
}
