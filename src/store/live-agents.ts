// The agent processes that have run hooks in this project. Local state: it is never synced, and holds no environment.

import fs from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod/mini';
import { listFolder } from '../base/files.ts';
import { isRunning, type ProcessId } from '../base/processes.ts';
import { FLAG, NUMBER, readState, TEXT, writeState } from '../base/saved-state.ts';
import type { SessionRef, Tip } from './entries.ts';
import { CHECKPOINT_ID, SESSION_ID } from './ids.ts';
import { digest } from './object-id.ts';
import type { Store } from './store.ts';
import { conversationOf } from './summary.ts';
import { homeOf } from './visits.ts';

export interface Pane {
  /** tmux's socket, or the name of screen's session. */
  readonly socket: string;
  readonly id: string;
  readonly isScreen?: true;
}

/** A command or a subagent that goes on after its call has returned. */
export interface Job {
  /** What the agent calls it. */
  readonly id?: string;
  readonly description: string;
  readonly isSubagent?: boolean;
  /** Where its conversation was when it was first heard of. */
  readonly since?: Tip;
}

export interface AgentProcess extends ProcessId, SessionRef {
  /** Its command line, less any words that are not known exactly, since a restart runs it. */
  readonly argv: readonly string[];
  /** It had flags that the system does not tell exactly, so `argv` has none. */
  readonly hasLostFlags?: boolean;
  /** The folder that it was started in. */
  readonly cwd: string;
  readonly pane: Pane | null;
  /** What it has running in the background, as far as its hooks have told. */
  readonly background?: readonly Job[];
  readonly seen: number;
  /** When it was first seen in this conversation. */
  readonly since?: number;
  /** The process hosts several sessions, and has one record for each. */
  readonly isShared?: boolean;
  /** A rewind started it, and no hook has come from it yet. It may only be the launcher of the agent. */
  readonly isPresumed?: boolean;
}

const JOB = z.object({
  id: z.optional(TEXT),
  description: TEXT,
  isSubagent: z.optional(FLAG),
  since: z.optional(z.object({ turn: CHECKPOINT_ID, before: z.optional(NUMBER) })),
});

const AGENT_PROCESS: z.ZodMiniType<AgentProcess> = z.object({
  pid: NUMBER,
  started: TEXT,
  agent: TEXT,
  session: SESSION_ID,
  transcript: TEXT,
  argv: z.array(TEXT),
  hasLostFlags: z.optional(FLAG),
  cwd: TEXT,
  pane: z.nullable(z.object({ socket: TEXT, id: TEXT, isScreen: z.optional(z.literal(true)) })),
  background: z.optional(z.array(JOB)),
  seen: NUMBER,
  since: z.optional(NUMBER),
  isShared: z.optional(FLAG),
  isPresumed: z.optional(FLAG),
});

const ENDED_KEPT = 20;

const agentsFolder = (placeFolder: string): string => join(placeFolder, 'local', 'agents');
const folderOf = (store: Store): string => agentsFolder(store.place.folder);
type AgentKey = Pick<AgentProcess, 'pid' | 'started' | 'session' | 'isShared'>;

const fileOf = (store: Store, { pid, started, session, isShared }: AgentKey): string =>
  join(folderOf(store), `${pid}-${started}${isShared ? `-${digest(session)}` : ''}.json`);

export const forgetAgentProcess = (store: Store, key: AgentKey): void => fs.rmSync(fileOf(store, key), { force: true });

export const readAgentProcess = (store: Store, id: AgentKey): AgentProcess | null =>
  readState(fileOf(store, id), AGENT_PROCESS);

/**
 * Running or ended, the most recently seen last. Ended ones are kept a while, so that `resume` can reuse their flags.
 */
export const knownAgents = (store: Store): AgentProcess[] => agentsIn(store, listFolder(folderOf(store)));

function isOfRunning(fileName: string): boolean {
  const [pid, started = ''] = fileName.replace(/\.json$/, '').split('-');
  return isRunning({ pid: Number(pid), started });
}

export const liveAgents = (store: Store): AgentProcess[] =>
  agentsIn(store, listFolder(folderOf(store)).filter(isOfRunning));

/** By the folder of a place, which is quicker than opening it. */
export const hasLiveAgent = (placeFolder: string): boolean => listFolder(agentsFolder(placeFolder)).some(isOfRunning);

function agentsIn(store: Store, names: readonly string[]): AgentProcess[] {
  return names
    .filter((name) => name.endsWith('.json'))
    .flatMap((name) => readState(join(folderOf(store), name), AGENT_PROCESS) ?? [])
    .sort((a, b) => a.seen - b.seen);
}

export function saveAgentProcess(store: Store, agent: AgentProcess): void {
  if (!fs.existsSync(fileOf(store, agent))) {
    const ended = knownAgents(store)
      .slice(0, -ENDED_KEPT)
      .filter((known) => !isRunning(known));
    for (const known of ended) forgetAgentProcess(store, known);
  }
  writeState(fileOf(store, agent), agent);
}

export interface AgentAt {
  readonly process: AgentProcess;
  /** The place that it is in now, whose record of it is the latest. */
  readonly home: Store;
}

/** The agents that are running here, and those that have gone on elsewhere with a conversation of this place. */
export function agentsAround(store: Store): AgentAt[] {
  const keyOf = ({ pid, isShared, session }: AgentProcess) => `${pid} ${isShared ? session : ''}`;
  const found = new Map(liveAgents(store).map((process) => [keyOf(process), { process, home: store }]));
  for (const conversation of new Set(store.summary().sessions.map((state) => state.conversation))) {
    const home = homeOf(store, conversation);
    for (const process of home === store ? [] : liveAgents(home))
      if (conversationOf(home.summary(), process.session) === conversation)
        found.set(keyOf(process), { process, home });
  }
  return [...found.values()];
}
