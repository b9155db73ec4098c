// Signs that nothing is being recorded although the hooks look right. These checks are quick, so `status` makes them too.

import fs from 'node:fs';
import { join } from 'node:path';
import type { Adapter } from '../../../adapters/agents/adapter.ts';
import type { ListedSession } from '../../../adapters/agents/conversation-store.ts';
import { DAY, formatAgo, MINUTE } from '../../../base/durations.ts';
import { listFolder, unwritablePart } from '../../../base/files.ts';
import { dataFolder, type Host, tildePath } from '../../../base/host.ts';
import { Timeline } from '../../../model/timeline.ts';
import { completionOf } from '../../../store/checkpoint-facts.ts';
import { findPlace } from '../../../store/find-place.ts';
import { findProject } from '../../../store/locations.ts';
import { storesFolder } from '../../../store/places.ts';
import { readProblems } from '../../../store/problems.ts';
import type { Store } from '../../../store/store.ts';
import { visitsOf } from '../../../store/visits.ts';
import { recentCrashes } from '../../recorder/crash-count.ts';
import { endpointOf } from '../../recorder/endpoint.ts';
import { storeFolderOf } from '../../upkeep/projects.ts';
import { installedSince } from '../install.ts';
import { hooksCheck } from './check-settings.ts';
import type { Finding } from './finding.ts';

const TOO_MANY_DEATHS = 3;
/** An agent may write a prompt down some time after it has run the prompt's hook. */
const WRITING_DELAY = MINUTE;

/** A hook that cannot write to the data folder cannot record that failure either, so the folder is checked directly. */
export function checkWritable(host: Host, root: string): Finding[] {
  const store = storeFolderOf(host, root);
  const objects = join(store, 'objects');
  const paths = [
    dataFolder(host),
    storesFolder(host),
    store,
    ...['journal.jsonl', 'objects'].map((name) => join(store, name)),
    ...['local', 'cache'].map((name) => join(findPlace(host, root)?.folder ?? store, name)),
  ];
  const firstOf = (all: readonly string[]) => all.map(unwritablePart).find(Boolean);
  const blocked = firstOf(paths) ?? firstOf(listFolder(objects).map((name) => join(objects, name)));
  if (!blocked) return [];
  return [
    {
      check: 'Store',
      level: 'problem',
      message: `${tildePath(host, blocked)} cannot be written, so checkpoints fail.`,
      advice: 'Check its owner and permissions, and that its disk is not read-only.',
    },
  ];
}

export function checkDeaths(host: Host, root: string): Finding[] {
  const deaths = recentCrashes(endpointOf(host, root), host.now());
  if (deaths < TOO_MANY_DEATHS) return [];
  return [
    {
      check: 'Recorder',
      level: 'warning',
      message: `It has failed ${deaths} times in the last day. Hooks go on recording without it, but slowly.`,
      advice: 'Run `rewind-tui stop`, then `rewind-tui start --foreground` to see why.',
    },
  ];
}

/** The time of a session's last prompt, unless that was copied into it from another session. */
function lastPromptTime({ conversations }: Adapter, { session, modified }: ListedSession): number | null {
  const last = conversations.prompts(session).at(-1);
  if (!last) return null;
  const time = last.time ?? modified;
  const created = fs.statSync(session.transcript, { throwIfNoEntry: false })?.birthtimeMs ?? 0;
  return time < created - WRITING_DELAY ? null : time;
}

function hasSentHook(
  host: Host,
  root: string,
  store: Store | null,
  { session }: ListedSession,
  prompted: number,
): boolean {
  const since = prompted - WRITING_DELAY;
  if (readProblems(host, root).some(({ gap, time }) => gap && Date.parse(time) >= since)) return true;
  const { current } = visitsOf(host, session.session);
  if (current !== undefined && current !== root) return true;
  for (const checkpoint of store ? Timeline.of(store).newestFirst() : []) {
    const { anchor, time } = checkpoint;
    const completes = completionOf(checkpoint);
    if (Date.parse(time) < since) break;
    // A rewind copies the prompts before it into a new session, which has had no hook yet.
    if (anchor?.session === session.session || completes) return true;
  }
  // The session of an agent that another has started sends hooks, but has no checkpoints in its own name.
  const isInTimeline = store?.summary().sessions.some(({ anchor }) => anchor.session === session.session);
  return current !== undefined && !isInTimeline;
}

/**
 * Reports a prompt in the agent's latest session here for which no hook arrived. This finds faults that no settings
 * file shows.
 */
export function checkArrivals(host: Host, adapter: Adapter, root: string, store: Store | null): Finding[] {
  const since = Math.max(installedSince(host, adapter, root), host.now() - 7 * DAY);
  const latest = adapter.conversations
    .list(host, root)
    .filter(({ modified, folder }) => modified > since && findProject(host, folder) === root)
    .sort((a, b) => a.modified - b.modified)
    .at(-1);
  const prompted = latest ? lastPromptTime(adapter, latest) : null;
  if (!latest || prompted === null || prompted <= since || hasSentHook(host, root, store, latest, prompted)) return [];
  return [
    {
      check: hooksCheck(adapter),
      level: 'problem',
      isSymptom: true,
      message: `${adapter.title} had a prompt here ${formatAgo(host.now() - prompted)}, and no hook arrived.`,
      advice: `${adapter.installer.whenSilent} A sandbox around the agent must let it write ${tildePath(host, dataFolder(host))}.`,
    },
  ];
}
