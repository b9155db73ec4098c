import { isSelected } from '../../base/project-paths.ts';
import { count } from '../../base/text.ts';
import type { LogEntry } from '../../model/log.ts';
import type { Project } from '../../operations/project.ts';
import { outcomeMark } from '../wording/outcomes.ts';
import { changesJson, patchForPeople, statLines } from './change-format.ts';
import { checkpointJson, checkpointLine } from './checkpoint-format.ts';
import type { Output } from './output.ts';

export interface LogForm {
  readonly oneline?: boolean;
  readonly stat?: boolean;
  readonly patch?: boolean;
  /** Changes to other files are left out. */
  readonly paths: readonly string[];
}

/** When the rows are of several conversations: the start of each one's id, which `--session` takes. */
function sessionMarks(listed: readonly LogEntry[]): (entry: LogEntry) => string | undefined {
  const conversations = new Set(listed.flatMap(({ checkpoint }) => checkpoint.conversation ?? []));
  const isDistinct = (length: number) =>
    new Set(Array.from(conversations, (id) => id.slice(0, length))).size === conversations.size;
  const length = [4, 8, 13].find(isDistinct) ?? 36;
  return ({ checkpoint }) =>
    conversations.size > 1 ? (checkpoint.conversation ?? '').slice(0, length).padEnd(length) : undefined;
}

export function logText(project: Project, out: Output, listed: readonly LogEntry[], form: LogForm): string {
  const names = project.names();
  const now = project.host.now();
  const detailsOf = project.details(listed);
  const sessionOf = sessionMarks(listed);
  const rows = listed.map((entry) => {
    const { files, outcome, changes } = detailsOf(entry);
    const facts = [files ? count(files, 'file') : [], (outcome && outcomeMark(outcome)) ?? []].flat();
    const extras = form.oneline ? { isShort: true } : { facts, session: sessionOf(entry) };
    const line = checkpointLine(out, names, entry, now, extras);
    const own = form.stat || form.patch ? changes().filter(({ path }) => isSelected(path, form.paths)) : [];
    if (own.length === 0) return `${line}\n`;
    const stat = form.stat ? statLines(out, changesJson(project, own)) : [];
    const patch = form.patch ? [patchForPeople(project, out, own, form.paths).trimEnd()] : [];
    return `${[line, ...stat, ...patch].join('\n')}\n\n`;
  });
  return rows.join('');
}

export function logJson(project: Project, listed: readonly LogEntry[], form: LogForm): object[] {
  const names = project.names();
  const detailsOf = project.details(listed);
  return listed.map((entry) => {
    const { files, outcome = null, changes } = detailsOf(entry);
    const own = form.stat || form.patch ? changes().filter(({ path }) => isSelected(path, form.paths)) : undefined;
    const { checkpoint, changedBy } = entry;
    return {
      ...checkpointJson(project, checkpoint, names),
      changedBy,
      files,
      outcome,
      changes: own && changesJson(project, own),
    };
  });
}
