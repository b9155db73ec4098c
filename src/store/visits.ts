// The places that each conversation has worked in. This is kept beside the stores, since a hook needs it to find them.
// A conversation's file is that of its first session, and the file of each later session only names it.

import type { Host } from '../base/host.ts';
import type { TurnElsewhere } from './entries.ts';
import { presentPath } from './find-place.ts';
import type { ConversationId, SessionId } from './ids.ts';
import { identityOf } from './places.ts';
import type { Store } from './store.ts';
import { appendVisitLine, readVisitLines, type VisitLine, visitsFile } from './visit-files.ts';

export interface Visits {
  /** The project that the main agent was last in. */
  readonly current: string | undefined;
  /** Also those that only a subagent or a single step has worked in. The one that was entered last comes first. */
  readonly all: readonly string[];
  /** The turns in which it came to a project in mid-step, so that what the step did there has no checkpoint before it. */
  readonly late: readonly TurnElsewhere[];
}

function readConversation(host: Host, session: string): { readonly file: string; readonly lines: VisitLine[] } {
  const lines = readVisitLines(visitsFile(host, session));
  const first = lines.find(({ conversation }) => conversation)?.conversation;
  if (first === undefined) return { file: visitsFile(host, session), lines };
  return { file: visitsFile(host, first), lines: readVisitLines(visitsFile(host, first)) };
}

export function visitsOf(host: Host, id: SessionId | ConversationId): Visits {
  const { lines } = readConversation(host, id);
  const present = new Map<string, string>();
  const visits = lines.flatMap(({ project, identity, ...rest }) => {
    if (project === undefined) return [];
    const key = `${identity} ${project}`;
    const path = present.get(key) ?? presentPath(host, project, identity);
    present.set(key, path);
    return { ...rest, project: path };
  });
  return {
    current: visits.find(({ isCurrent }) => isCurrent)?.project,
    all: [...new Set(present.values())],
    late: visits.flatMap(({ project, lateIn }) => (lateIn ? { project, turn: lateIn } : [])),
  };
}

export function recordVisit(host: Host, id: SessionId | ConversationId, visit: Omit<VisitLine, 'conversation'>): void {
  appendVisitLine(readConversation(host, id).file, { ...visit, identity: visit.project && identityOf(visit.project) });
}

export function joinConversation(host: Host, session: SessionId, conversation: ConversationId): void {
  if (readConversation(host, session).file !== visitsFile(host, conversation))
    appendVisitLine(visitsFile(host, session), { conversation });
}

/** The other places that a conversation has worked in. Their folders may be gone. */
export function otherPlacesOf(store: Store, id: SessionId | ConversationId): Store[] {
  const others = visitsOf(store.host, id).all.filter((project) => project !== store.project);
  return others.flatMap((project) => store.at(project) ?? []).filter((other) => other !== store);
}

/** The place that a conversation's agent was last in. */
export function homeOf(store: Store, id: SessionId | ConversationId): Store {
  const { current } = visitsOf(store.host, id);
  return (current && store.at(current)) || store;
}
