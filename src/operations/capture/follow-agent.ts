// Works out which projects record an event, for an agent that may work in more than one.
//
// Each project has a journal of its own, and each journal must make sense alone. Say that a turn begins in `app`, and
// goes on in its linked worktree `fix`:
//
//   event                  app                  fix
//   prompt "tidy up"       prompt "tidy up"
//   pre-tool, in fix       stop, "moved"        prompt "tidy up", pre-tool
//   post-tool, stop                             post-tool, stop
//
// The copy of the prompt has the anchor of the first, which is how `back` knows the two for one turn. A subagent, or
// a single step that reaches into another project, takes the prompt along in the same way but moves nobody. The turn is
// then open in both projects, and its end is recorded in both.

import fs from 'node:fs';
import type { HookEvent } from '../../adapters/agents/events.ts';
import { resolveLinks } from '../../base/files.ts';
import type { Host } from '../../base/host.ts';
import { checkpointById } from '../../model/checkpoints.ts';
import type { Anchor } from '../../store/entries.ts';
import { findProject } from '../../store/locations.ts';
import { openStore } from '../../store/open-store.ts';
import type { SessionState } from '../../store/session-state.ts';
import type { Store } from '../../store/store.ts';
import { sessionState } from '../../store/summary.ts';
import { openStepAt } from './place-event.ts';
import { holds, projectsReached } from './projects-reached.ts';
import { projectsOfSession, type SessionProjects } from './session-projects.ts';

/** What one project records for an event, in this order. */
export interface Recipient {
  readonly root: string;
  /** The prompt of a turn that began elsewhere, and its end if it is over. A project that has the turn skips them. */
  readonly opening: readonly HookEvent[];
  /** The event itself, or the end of the turn for a project that the agent has left. Null for a step that began elsewhere. */
  readonly event: HookEvent | null;
}

/** The projects that record one event. */
export interface Dispatch {
  /** The project that the event came from. It is the first recipient. */
  readonly origin: string;
  readonly known: SessionProjects;
  readonly recipients: readonly Recipient[];
  /**
   * A turn is about to be copied from this project, where prompts are queued. One of them may have begun the next turn,
   * so the project has to record that first.
   */
  readonly queuedIn?: string;
}

/** A session may have had any number of subagents with worktrees. Only the latest can still be at work. */
const PROJECTS_LOOKED_AT = 24;

/** Identifies a turn across projects: each copy of its prompt has the same key. */
export const turnKey = ({ session, promptId, message, hash }: Anchor): string =>
  `${session}:${promptId ?? message}:${hash}`;

/**
 * The project that `cwd` belongs to. A repository nested in one of the session's projects counts as part of that
 * project. From a folder that is in no project, the session stays where it was.
 */
function projectOf(host: Host, known: SessionProjects, start: string, cwd: string): string | null {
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
const isRemovedWorktree = (known: SessionProjects, root: string, folder: string): boolean =>
  root !== folder && known.all.includes(folder) && !fs.existsSync(folder);

interface SessionInProject {
  readonly store: Store;
  readonly state: SessionState;
}

function sessionIn(host: Host, root: string | undefined, { anchor }: HookEvent): SessionInProject | null {
  try {
    const store = root === undefined ? null : openStore(host, root);
    const state = store && sessionState(store.summary(), anchor.session);
    return store && state ? { store, state } : null;
  } catch {
    // A damaged store in one project must not stop the event from being recorded in the others.
    return null;
  }
}

function syntheticTurnEnd(
  { cwd }: HookEvent,
  { agent, session, transcript, promptId }: Anchor,
  description: string,
): HookEvent {
  const anchor: Anchor = { agent, session, transcript, promptId, at: promptId ? 'after-turn' : 'after-message' };
  return { trigger: 'stop', ending: 'done', description, cwd, anchor };
}

/** The turn that the event belongs to, as events for a project that has not seen it begin. */
function openingFor(event: HookEvent, source: SessionInProject | null): HookEvent[] {
  const { trigger, cwd, settings } = event;
  const { subagent, promptId } = event.anchor;
  const turn = source?.state.turn;
  if (!source || !turn || !['pre-tool', 'post-tool', 'stop'].includes(trigger)) return [];
  if (!subagent && promptId !== undefined && promptId !== turn.promptId) return [];
  const { prompt, anchor } = checkpointById(source.store, turn.id) ?? {};
  if (prompt === undefined || !anchor) return [];
  const opening: HookEvent = { trigger: 'prompt', description: 'Prompt', prompt, anchor, cwd, settings };
  const isOver = subagent !== undefined && source.state.activity !== 'working';
  return isOver ? [opening, syntheticTurnEnd(event, anchor, 'Turn ended')] : [opening];
}

export function hasTurn(store: Store, { anchor }: HookEvent): boolean {
  const opened = checkpointById(store, sessionState(store.summary(), anchor.session)?.turn?.id)?.anchor;
  return opened !== undefined && turnKey(opened) === turnKey(anchor);
}

/**
 * What another of the session's projects records for an event. `leftFor` is set if the agent has just left that
 * project.
 */
function eventForOther(event: HookEvent, { state }: SessionInProject, leftFor: string | null): HookEvent | null {
  const { trigger, anchor } = event;
  if (trigger === 'post-tool' && openStepAt(state, anchor)) return event;
  if (trigger === 'session-end') return state.activity === 'ended' ? null : event;
  if (trigger === 'stop') return state.activity === 'working' ? event : null;
  if (state.activity !== 'working') return null;
  if (leftFor) return syntheticTurnEnd(event, state.anchor, `Turn moved to ${leftFor}`);
  // A new prompt closes a turn whose end had no hook, as after an interrupt. A prompt typed in mid-turn closes nothing.
  const isNewTurn = trigger === 'prompt' && (anchor.promptId === undefined || anchor.promptId !== state.turn?.promptId);
  return isNewTurn ? syntheticTurnEnd(event, state.anchor, 'Turn ended') : null;
}

/** Null when the agent is in no project, and has been in none. `start` is the folder that it was started in. */
export function dispatchOf(host: Host, event: HookEvent, start: string): Dispatch | null {
  const { trigger, anchor } = event;
  const known = projectsOfSession(host, anchor.session);
  const root = projectOf(host, known, start, event.cwd || start);
  if (!root) return null;
  const reached = trigger === 'pre-tool' ? projectsReached(host, known.all, root, event) : [];
  const others = known.all.filter((other) => other !== root && fs.existsSync(other)).slice(0, PROJECTS_LOOKED_AT);
  if (reached.length === 0 && known.all.every((other) => other === root))
    return { origin: root, known, recipients: [{ root, opening: [], event }] };

  const isCopied = [root, ...reached].some((other) => other !== known.current);
  const source = isCopied ? sessionIn(host, known.current, event) : null;
  const opening = (other: string) => (other === known.current ? [] : openingFor(event, source));
  const recipients: Recipient[] = reached.map((other) => ({ root: other, opening: opening(other), event }));
  for (const other of others.filter((candidate) => !reached.includes(candidate))) {
    const isLeft = other === known.current && !anchor.subagent;
    const there = isLeft || trigger !== 'pre-tool' ? sessionIn(host, other, event) : null;
    const otherEvent = there && eventForOther(event, there, isLeft ? root : null);
    if (otherEvent) recipients.push({ root: other, opening: [], event: otherEvent });
    if (otherEvent?.trigger === 'post-tool' && isLeft)
      recipients.push({ root: other, opening: [], event: syntheticTurnEnd(event, anchor, `Turn moved to ${root}`) });
  }
  // A command that changes folder can end in another project than it began in. The project where it ends has no
  // checkpoint from before the step, so it does not record the step's end either.
  const beganElsewhere =
    trigger === 'post-tool' &&
    recipients.some((recipient) => recipient.event === event) &&
    !openStepAt(sessionIn(host, root, event)?.state, anchor);
  return {
    origin: root,
    known,
    recipients: [{ root, opening: opening(root), event: beganElsewhere ? null : event }, ...recipients],
    queuedIn: source?.state.queue && fs.existsSync(source.store.project) ? source.store.project : undefined,
  };
}
