// The settings and the folder that an agent comes back with.

import type { SettingsReading } from '../../adapters/agents/conversation-store.ts';
import { adapterFor } from '../../adapters/agents/registry.ts';
import { unlessUnreadable } from '../../adapters/agents/unreadable.ts';
import type { AgentSetup } from '../../model/agent-setup.ts';
import type { SessionRef } from '../../store/entries.ts';
import { mergeSettings } from '../../store/entries.ts';
import { liveAgents } from '../../store/live-agents.ts';
import type { Store } from '../../store/store.ts';
import { sessionState } from '../../store/summary.ts';

/** A setup with a folder that the agent can be started in. */
export function startableSetup(store: Store, session: SessionRef, { settings, folder }: AgentSetup): AgentSetup {
  const { conversations } = adapterFor(session.agent);
  return { settings, folder: (folder && conversations.folderToStartIn?.(session, folder, store.project)) ?? folder };
}

/** As the journal has them. For a session that a rewind has just made, they are those that the rewind chose. */
export function recordedSetup(store: Store, session: SessionRef): AgentSetup {
  return startableSetup(store, session, sessionState(store.summary(), session.session) ?? {});
}

/** As a session has them now. A change of mode fires no hook, so the session itself is asked too. */
export function presentSetup(store: Store, session: SessionRef, how?: SettingsReading): AgentSetup {
  const { settings, folder } = recordedSetup(store, session);
  const { conversations, controller } = adapterFor(session.agent);
  const {
    possibleMode,
    folder: movedTo,
    ...latest
  } = unlessUnreadable(() => conversations.latestSettings?.(session, how)) ?? {};
  const known = latest.mode ?? settings?.mode;
  const mode = known && possibleMode ? controller.stricterMode?.(known, possibleMode) : (known ?? possibleMode);
  const running = controller.switcher?.modeOf && liveAgents(store).find((agent) => agent.session === session.session);
  const told = running && controller.switcher?.modeOf?.(store.host, running);
  return { settings: mergeSettings(settings, { ...latest, mode: told ?? mode }), folder: movedTo ?? folder };
}

interface Rewind {
  readonly setup: AgentSetup;
  readonly givesBackMode?: boolean;
}

/** As they were then, but only an undo or a redo gives the agent more permission than it has now. */
export function setupAfterRewind(agent: string, { setup: then, givesBackMode }: Rewind, now: AgentSetup): AgentSetup {
  const settings = mergeSettings(now.settings, then.settings);
  if (givesBackMode) return { settings, folder: then.folder };
  const [modeThen, modeNow] = [then.settings?.mode, now.settings?.mode];
  const mode =
    modeThen && modeNow ? (adapterFor(agent).controller.stricterMode?.(modeThen, modeNow) ?? modeNow) : settings?.mode;
  return { settings: settings && { ...settings, mode }, folder: then.folder };
}
