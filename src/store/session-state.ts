// What the summary keeps of one session: where it is, and what it has going on.

import { promptOf, stepEndedAt, takenAt, toolOf } from './checkpoint-facts.ts';
import type { AgentSettings, Anchor, LocalCheckpoint, ToolCall, TurnElsewhere } from './entries.ts';
import type { CheckpointId, ConversationId } from './ids.ts';

export interface OpenStep {
  readonly id: CheckpointId;
  readonly turn?: CheckpointId;
  readonly tool: ToolCall;
  /** The call's id, or failing that the digest of its input. */
  readonly call?: string;
  readonly callId?: string;
  readonly subagent?: string;
  /** It has asked for the user's permission. */
  isWaiting?: true;
}

/** A step that has returned, and may still be changing files. */
export interface EndedStep extends Pick<OpenStep, 'id' | 'turn' | 'tool'> {
  readonly ended: number;
}

export interface LatestTurn {
  readonly id: CheckpointId;
  promptId: string | undefined;
  readonly coarse: boolean;
  readonly joins?: TurnElsewhere;
  /** The latest files that its edits have named. */
  named?: string[];
  ended?: number;
}

export interface SessionState {
  /** Where the session was at its latest checkpoint. */
  anchor: Anchor;
  conversation: ConversationId;
  activity: 'idle' | 'working' | 'ended';
  /** When it was last heard from, and the start of its latest prompt that was more than a word or two. */
  time: string;
  title?: string;
  turn?: LatestTurn;
  /** That of its latest checkpoint here. */
  order?: number;
  steps: OpenStep[];
  /** How many prompts wait in the agent's queue, at most, and the message up to which they have been looked for. */
  queue?: { readonly length: number; readonly after: string | undefined };
  /** The times of its latest edits, and of the latest major one. */
  edits: number[];
  majorEdit?: number;
  /** How full its context is, in percent; and how full it was at its last threshold since a compaction. */
  usage?: number;
  usageMarked?: number;
  /** Its latest calls that had no id, each as its message and input, for numbering those that look alike. */
  calls?: string[];
  /** The edits since its last other event. The user's own hooks, such as a formatter, may still be at work on those. */
  justEdited?: EndedStep[];
  /** The commands that it has started in the background, and that are not known to have ended. */
  background?: EndedStep[];
  /** Its latest prompts and subagents, each with its turn. A subagent can go on working during later turns. */
  turnsOf?: [promptOrSubagent: string, turn: CheckpointId][];
  scheduled?: readonly string[];
  settings?: AgentSettings;
  folder?: string;
}

const EDITS_KEPT = 16;
const TURNS_KEPT = 32;
const PATHS_KEPT = 200;
const SHORTEST_TITLE = 12;
const LONGEST_TITLE = 100;

export const callKey = ({ message, hash }: Anchor): string => `${message}:${hash}`;

/** Whether what changes now may be its work. */
export function hasClaims({ steps, background, turn, activity }: SessionState): boolean {
  return steps.length > 0 || background !== undefined || (turn?.coarse === true && activity === 'working');
}

export function endSession(state: SessionState | undefined): void {
  if (!state) return;
  state.activity = 'ended';
  state.steps = [];
  state.justEdited = state.background = undefined;
}

/** A rewind has moved the conversation on to `next`. An agent that goes on running keeps the jobs of the turns that stay. */
export function handOver(earlier: readonly SessionState[], next: SessionState, lost: readonly CheckpointId[]): void {
  const stays = (turn: CheckpointId | undefined) => turn !== undefined && !lost.includes(turn);
  const background = earlier.flatMap((state) => state.background ?? []).filter(({ turn }) => stays(turn));
  const turnsOf = new Map(earlier.flatMap((state) => state.turnsOf ?? []).filter(([, turn]) => stays(turn)));
  for (const state of earlier) endSession(state);
  next.turn = undefined;
  next.background = background.length > 0 ? background : undefined;
  next.turnsOf = [...turnsOf].slice(-TURNS_KEPT);
}

function foldTurn(state: SessionState, checkpoint: LocalCheckpoint, anchor: Anchor): void {
  const { id, trigger, turn, time } = checkpoint;
  const coarse = takenAt(checkpoint, 'prompt', 'pre-tool')?.coarse;
  const joins = takenAt(checkpoint, 'prompt')?.joins;
  const tool = toolOf(checkpoint);
  if (turn === id) state.turn = { id, promptId: anchor.promptId, coarse: coarse === true, joins };
  else if (state.turn && trigger === 'prompt') state.turn.promptId = anchor.promptId;
  if (state.turn && tool?.paths)
    state.turn.named = [...new Set([...(state.turn.named ?? []), ...tool.paths])].slice(-PATHS_KEPT);
  if (state.turn && trigger === 'stop') state.turn.ended = Date.parse(time);
  const key = anchor.subagent?.id ?? (turn === id ? anchor.promptId : undefined);
  // A queued prompt has the id of the turn that it joined, and takes that id over.
  if (key === undefined || !turn || (turn !== id && state.turnsOf?.some(([known]) => known === key))) return;
  state.turnsOf = [...(state.turnsOf ?? []).slice(1 - TURNS_KEPT), [key, turn]];
}

/** No hook tells of a prompt that is taken out of the queue unsent, so the next one that is typed makes up for it. */
function foldQueue(state: SessionState, checkpoint: LocalCheckpoint, { at, queued, message }: Anchor): void {
  const prompt = promptOf(checkpoint);
  const joins = takenAt(checkpoint, 'prompt')?.joins;
  if (joins) return;
  const joined = queued && at === 'after-message' ? 1 : 0;
  const length = (state.queue?.length ?? 0) + joined - (prompt === undefined ? 0 : 1);
  state.queue = length > 0 ? { length, after: message } : undefined;
}

/** Notes what a step may still do after it has returned. */
function foldAftermath(state: SessionState, entry: LocalCheckpoint): void {
  if (entry.trigger !== 'post-tool') state.justEdited = undefined;
  if (entry.trigger === 'stop' && !entry.jobs) state.background = undefined;
  const step = state.steps.find(({ id }) => id === stepEndedAt(entry));
  if (!step) return;
  const ended = { id: step.id, turn: step.turn, tool: step.tool, ended: Date.parse(entry.time) };
  if (step.tool.paths) state.justEdited = [...(state.justEdited ?? []).slice(1 - EDITS_KEPT), ended];
  if (step.tool.background) state.background = [...(state.background ?? []).slice(1 - EDITS_KEPT), ended];
}

function foldSteps(state: SessionState, entry: LocalCheckpoint, anchor: Anchor): void {
  const { id, trigger, turn } = entry;
  const tool = toolOf(entry);
  const subagent = anchor.subagent?.id;
  // A step ends at its own post-tool hook, or else at the next event of the agent that ran it.
  if (trigger === 'post-tool') state.steps = state.steps.filter((step) => step.id !== entry.step);
  else if (trigger === 'session-start') state.steps = [];
  else if (!anchor.queued && !tool?.parallel) state.steps = state.steps.filter((step) => step.subagent !== subagent);

  if (trigger === 'pre-tool' && tool) {
    state.steps.push({ id, turn, tool, subagent, call: anchor.callId ?? anchor.hash, callId: anchor.callId });
    if (anchor.hash) state.calls = [...(state.calls ?? []).slice(1 - EDITS_KEPT), callKey(anchor)];
    if (tool.paths) {
      const time = Date.parse(entry.time);
      state.edits = [...state.edits.slice(1 - EDITS_KEPT), time];
      if (entry.major) state.majorEdit = time;
    }
  }
}

export function foldActivity(state: SessionState, entry: LocalCheckpoint, anchor: Anchor): void {
  const { trigger } = entry;
  state.order = entry.order ?? state.order;
  const isTitle = promptOf(entry) !== undefined && (!state.title || entry.description.length >= SHORTEST_TITLE);
  if (isTitle) state.title = entry.description.slice(0, LONGEST_TITLE);
  foldTurn(state, entry, anchor);
  foldQueue(state, entry, anchor);
  foldAftermath(state, entry);
  foldSteps(state, entry, anchor);
  if (trigger === 'stop') state.scheduled = entry.scheduled;
  if (trigger === 'compact') [state.usage, state.usageMarked] = [undefined, undefined];
  else state.usage = entry.usage ?? state.usage;
  // Not every agent tells of a compaction, but nothing else halves its context.
  if (state.usage !== undefined && state.usage < (state.usageMarked ?? 0) / 2) state.usageMarked = undefined;
  if (anchor.subagent) return;
  if (trigger === 'stop' || trigger === 'session-start' || takenAt(entry, 'prompt')?.isOver) state.activity = 'idle';
  else if (trigger === 'prompt' || trigger === 'pre-tool') state.activity = 'working';
}
