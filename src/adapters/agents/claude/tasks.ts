// A session's task list is a folder with a file for each task, and has no history. The list as it was at some moment is
// made by playing the transcript's calls of the task tools again, up to there.

import { basename, dirname, join } from 'node:path';
import { isSafeName } from '../../../base/project-paths.ts';
import { type FinishedCall, parseRecord, type StateFiles, type StateFolder } from '../jsonl/format.ts';
import { idOf, type JsonObject, objectOf } from '../payload.ts';

type Tasks = Map<string, JsonObject>;

/** It holds the highest id that has been given out, so that a deleted task's id is not given again. */
const HIGHEST_ID = '.highwatermark';
const FIRST_ID = '1';
const PLAIN_FIELDS = ['subject', 'description', 'activeForm', 'owner', 'status'];

const fileOf = (id: string): string => `${id}.json`;
const idsIn = (value: unknown): string[] => (Array.isArray(value) ? value.flatMap((id) => idOf(id) ?? []) : []);
const plainFields = (input: JsonObject): JsonObject =>
  Object.fromEntries(Object.entries(input).filter(([field]) => PLAIN_FIELDS.includes(field)));

function createdId({ name, result }: FinishedCall): string | undefined {
  return name === 'TaskCreate' ? idOf(objectOf(objectOf(result.toolUseResult).task).id) : undefined;
}

function link(tasks: Tasks, first: string, then: string): void {
  const [blocker, blocked] = [tasks.get(first), tasks.get(then)];
  if (!blocker || !blocked) return;
  tasks.set(first, { ...blocker, blocks: [...new Set([...idsIn(blocker.blocks), then])] });
  tasks.set(then, { ...blocked, blockedBy: [...new Set([...idsIn(blocked.blockedBy), first])] });
}

function remove(tasks: Tasks, id: string): void {
  tasks.delete(id);
  const without = (ids: unknown) => idsIn(ids).filter((other) => other !== id);
  for (const [key, task] of tasks)
    tasks.set(key, { ...task, blocks: without(task.blocks), blockedBy: without(task.blockedBy) });
}

/** A key that is set to null is taken out. */
function mergedMetadata(task: JsonObject, input: JsonObject): unknown {
  if (input.metadata === undefined) return task.metadata;
  const entries = Object.entries({ ...objectOf(task.metadata), ...objectOf(input.metadata) });
  return Object.fromEntries(entries.filter(([, value]) => value !== null));
}

function update(tasks: Tasks, { input, result }: FinishedCall): void {
  const id = idOf(input.taskId) ?? '';
  const task = tasks.get(id);
  if (!task || objectOf(result.toolUseResult).success === false) return;
  if (input.status === 'deleted') {
    remove(tasks, id);
    return;
  }
  tasks.set(id, { ...task, ...plainFields(input), metadata: mergedMetadata(task, input) });
  for (const other of idsIn(input.addBlocks)) link(tasks, id, other);
  for (const other of idsIn(input.addBlockedBy)) link(tasks, other, id);
}

/** Tasks that no call in the transcript made, such as a teammate's, are taken as they are now. */
function tasksFromElsewhere(present: StateFiles, made: ReadonlySet<string | undefined>): Tasks {
  const tasks: Tasks = new Map();
  for (const [name, text] of Object.entries(present)) {
    const id = basename(name, '.json');
    const task = name === fileOf(id) && !made.has(id) ? parseRecord(Buffer.from(text)) : null;
    if (task) tasks.set(id, task);
  }
  return tasks;
}

/**
 * How many of the calls were inherited from another session, and so did not touch this session's list. `/branch` and
 * `--fork-session` copy the transcript but not the list. The new session has no folder until it makes a task, and then
 * its ids start again.
 */
function inheritedCount(calls: readonly FinishedCall[], present: StateFiles): number {
  if (Object.keys(present).length === 0) return calls.length;
  const lastRestart = calls.findLastIndex((call) => createdId(call) === FIRST_ID);
  return Math.max(0, lastRestart);
}

function filesAfter(calls: readonly FinishedCall[], undone: readonly FinishedCall[], present: StateFiles): StateFiles {
  const all = [...calls, ...undone];
  const inherited = inheritedCount(all, present);
  const tasks = tasksFromElsewhere(present, new Set(all.slice(inherited).map(createdId)));
  let highest = 0;
  for (const call of calls.slice(inherited)) {
    const id = createdId(call);
    if (id === undefined) {
      update(tasks, call);
      continue;
    }
    // The agent empties a list on which everything is done, and the transcript does not show that.
    const wasEmptied = [...tasks].every(([old, { status }]) => status === 'completed' && !present[fileOf(old)]);
    if (wasEmptied) tasks.clear();
    const { metadata } = call.input;
    tasks.set(id, { id, ...plainFields(call.input), status: 'pending', blocks: [], blockedBy: [], metadata });
    highest = Math.max(highest, Number(id) || 0);
  }
  const files = Object.fromEntries([...tasks].map(([id, task]) => [fileOf(id), JSON.stringify(task, null, 2)]));
  return highest > 0 ? { ...files, [HIGHEST_ID]: String(highest) } : files;
}

export const taskList: StateFolder = {
  tools: ['TaskCreate', 'TaskUpdate'],
  folderOf({ transcript, session }) {
    const projects = dirname(dirname(transcript));
    return projects.endsWith('/projects') && isSafeName(session) ? join(dirname(projects), 'tasks', session) : null;
  },
  filesAfter,
};
