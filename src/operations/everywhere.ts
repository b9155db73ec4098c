// What is asked of every project on this machine at once.

import type { Host } from '../base/host.ts';
import type { LogEntry } from '../model/log.ts';
import { Project } from './project.ts';

export type Hit = LogEntry & { readonly project: Project };

/** The best match of each place comes before the second best of any, and among those the newest first. */
export function searchEverywhere(host: Host, query: string, most: number): Hit[] {
  const ranked = Project.all(host).flatMap((project) =>
    project
      .search(query)
      .slice(0, most)
      .map((entry, rank) => ({ rank, hit: { ...entry, project } })),
  );
  ranked.sort((a, b) => a.rank - b.rank || b.hit.checkpoint.time.localeCompare(a.hit.checkpoint.time));
  return ranked.slice(0, most).map(({ hit }) => hit);
}

/** Each is listed once, in the place that it is in or was last in. Those that wait for the user come first, then those that run. */
export function conversationsEverywhere(host: Host) {
  const all = Project.all(host).flatMap((project) =>
    project
      .conversations()
      .filter(({ id }) => project.isHomeOf(id))
      .map((conversation) => ({ ...conversation, project: project.root })),
  );
  const urgency = ({ live }: (typeof all)[number]) => (live ? 1 + Number(live.isWaiting) : 0);
  return all.sort((a, b) => urgency(b) - urgency(a) || b.lastActive.localeCompare(a.lastActive));
}
