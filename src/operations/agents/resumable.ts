// A session for an agent to open, and the command and folder that it is opened with.

import { randomUUID } from 'node:crypto';
import fs from 'node:fs';
import type { Destination, StartCommand } from '../../adapters/agents/controller.ts';
import { adapterFor } from '../../adapters/agents/registry.ts';
import type { AgentSetup } from '../../model/agent-setup.ts';
import type { SessionRef } from '../../store/entries.ts';
import { sessionId } from '../../store/ids.ts';
import type { Store } from '../../store/store.ts';

/** A session, with all that an agent is to have when it opens that. */
export interface Resumable extends AgentSetup, Pick<Destination, 'earlierPrompt' | 'isRewritten' | 'endTypedCommand'> {
  readonly session: SessionRef;
  readonly prompt: string | null;
  /** Shown to the user inside the agent, as it starts. */
  readonly greeting?: string;
}

/** The first of these folders that still exists. */
export const startFolderOf = (store: Store, ...folders: (string | undefined)[]): string =>
  folders.find((folder) => folder && fs.existsSync(folder)) ?? store.project;

export function destinationOf(to: Resumable): Destination {
  const { session, prompt, settings, earlierPrompt, isRewritten, endTypedCommand } = to;
  const state = adapterFor(session.agent).conversations.stateOf(session);
  // An empty session can neither be resumed nor lend its id to a new one.
  return {
    session: state === 'empty' ? sessionId(randomUUID()) : session.session,
    isNew: state !== 'resumable',
    prompt,
    earlierPrompt,
    isRewritten,
    settings,
    endTypedCommand,
  };
}

/** The command that opens a session, with the flags of `argv`. */
export function commandFor(to: Resumable, argv: readonly string[]): StartCommand {
  return adapterFor(to.session.agent).controller.startCommand(argv, destinationOf(to));
}
