// Works out which places record an event, for an agent that may work in more than one.
//
// Say that a turn begins in `app`, and goes on in its linked worktree `fix`:
//
//   event                  app                  fix
//   prompt "tidy up"       prompt "tidy up"
//   pre-tool, in fix                            joins that turn, pre-tool
//   post-tool                                   post-tool
//   stop                   stop                 stop
//
// A subagent, or a single step that reaches into another place, takes the turn along in the same way but moves nobody.

import fs from 'node:fs';
import type { HookEvent } from '../../adapters/agents/events.ts';
import { resolveLinks } from '../../base/files.ts';
import type { Host } from '../../base/host.ts';
import { findProject } from '../../store/locations.ts';
import { openStore } from '../../store/open-store.ts';
import type { SessionState } from '../../store/session-state.ts';
import { sessionState } from '../../store/summary.ts';
import { type Visits, visitsOf } from '../../store/visits.ts';
import { openStepAt } from './place-event.ts';
import { holds, projectsReached } from './projects-reached.ts';

export interface Recipient {
  readonly root: string;
  /**
   * - `event`: it records the event.
   * - `arrival`: a step that began elsewhere has ended here, so only the turn comes along.
   * - `leaving`: the turn that is open here is over, since another has begun.
   */
  readonly records: 'event' | 'arrival' | 'leaving';
}

/** What one place needs to know of a conversation's others. */
export interface Elsewhere {
  readonly projects: readonly string[];
  /** The highest `order` that the session has reached in any of them. */
  readonly order: number;
  readonly isFirstVisit?: true;
}

/** The places that record one event. */
export interface Dispatch {
  /** The place that the event came from. It is the first recipient. */
  readonly origin: string;
  readonly known: Visits;
  readonly recipients: readonly Recipient[];
  readonly order: number;
  /**
   * The turn is about to go on from this place, where prompts are queued. One of them may have begun the next turn, so
   * the place has to record that first.
   */
  readonly queuedIn?: string;
}

/** A session may have had any number of subagents with worktrees. Only the latest can still be at work. */
const PLACES_LOOKED_AT = 24;

/**
 * The project that `cwd` belongs to. A repository nested in one of the session's projects counts as part of that
 * project. From a folder that is in no project, the session stays where it was.
 */
function projectOf(host: Host, known: Visits, start: string, cwd: string): string | null {
  const folder = resolveLinks(cwd);
  if (folder === known.current) return folder;
  const first = known.current ?? findProject(host, start);
  const own = [first, ...known.all].find(
    (root) => root && holds(root, folder) && !isRemovedWorktree(known, root, folder),
  );
  return own ?? findProject(host, folder) ?? first;
}

/**
 * A deleted worktree looks like a plain folder of the project around it. Only the session's list shows that it was not.
 */
const isRemovedWorktree = (known: Visits, root: string, folder: string): boolean =>
  root !== folder && known.all.includes(folder) && !fs.existsSync(folder);

function stateIn(host: Host, root: string, { anchor }: HookEvent): SessionState | undefined {
  try {
    const store = openStore(host, root);
    return store ? sessionState(store.summary(), anchor.session) : undefined;
  } catch {
    // A damaged store in one project must not stop the event from being recorded in the others.
    return undefined;
  }
}

/** What a place records of an event that came from another. */
function shareOf({ trigger, anchor }: HookEvent, state: SessionState): Recipient['records'] | null {
  if (trigger === 'post-tool' && openStepAt(state, anchor)) return 'event';
  if (trigger === 'session-end') return state.activity === 'ended' ? null : 'event';
  if (state.activity !== 'working') return null;
  if (trigger === 'stop') return 'event';
  // A prompt that is typed in mid-turn ends nothing.
  const isNewTurn = trigger === 'prompt' && (anchor.promptId === undefined || anchor.promptId !== state.turn?.promptId);
  return isNewTurn ? 'leaving' : null;
}

/** Null when the agent is in no project, and has been in none. `start` is the folder that it was started in. */
export function dispatchOf(host: Host, event: HookEvent, start: string): Dispatch | null {
  const { trigger, anchor } = event;
  const known = visitsOf(host, anchor.session);
  const here = projectOf(host, known, start, event.cwd || start);
  const written = trigger === 'pre-tool' ? projectsReached(host, known.all, here, event, start) : [];
  // An agent that was started above its repositories is in the first that it writes to.
  const [origin, ...reached] = here ? [here, ...written] : written;
  if (!origin) return null;
  if (reached.length === 0 && known.all.every((other) => other === origin))
    return { origin, known, recipients: [{ root: origin, records: 'event' }], order: 0 };

  const visited = known.all.slice(0, PLACES_LOOKED_AT);
  const states = new Map([origin, ...reached, ...visited].map((root) => [root, stateIn(host, root, event)]));
  const others: Recipient[] = reached.map((root) => ({ root, records: 'event' }));
  for (const [root, state] of states) {
    const records = state && root !== origin && !reached.includes(root) ? shareOf(event, state) : null;
    // A step that has removed a worktree ends there too, so that the deletions are known to be its own.
    if (records && (trigger === 'post-tool' || fs.existsSync(root))) others.push({ root, records });
  }
  // A command that changes folder can end in another place than it began in. The place where it ends has no
  // checkpoint from before the step, so it does not record the step's end either.
  const hasStep = (root: string) => openStepAt(states.get(root), anchor) !== undefined;
  const beganElsewhere = trigger === 'post-tool' && !hasStep(origin) && [...states.keys()].some(hasStep);
  const { current } = known;
  const isMoving = [origin, ...reached].some((root) => root !== current);
  return {
    origin,
    known,
    recipients: [{ root: origin, records: beganElsewhere ? 'arrival' : 'event' }, ...others],
    order: Math.max(...Array.from(states.values(), (state) => state?.order ?? 0)),
    queuedIn: current && isMoving && states.get(current)?.queue && fs.existsSync(current) ? current : undefined,
  };
}

export function elsewhereFor({ known, order }: Dispatch, root: string): Elsewhere {
  const projects = known.all.filter((other) => other !== root).slice(0, PLACES_LOOKED_AT);
  return { projects, order, isFirstVisit: (projects.length > 0 && !known.all.includes(root)) || undefined };
}
