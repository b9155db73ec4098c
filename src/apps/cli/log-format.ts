import { isSelected } from '../../base/project-paths.ts';
import { count, printable, shorten } from '../../base/text.ts';
import {
  type LogDetails,
  type LogEntry,
  type Names,
  type Project,
  SHORT_NAME_LENGTH,
  shortNameOf,
  type TurnCommit,
} from '../../operations/index.ts';
import { describeChecks, describeFlags } from '../wording/report.ts';
import { changesJson, patchForPeople, statLines } from './change-format.ts';
import { checkpointJson, checkpointLine, commitsJson, flagsJson } from './checkpoint-format.ts';
import type { Output } from './output.ts';

export interface LogForm {
  readonly oneline?: boolean;
  readonly stat?: boolean;
  readonly patch?: boolean;
  /** Changes to other files are left out. */
  readonly paths: readonly string[];
}

/** A row of the log, with the place that it is from. `worktree` is given when the list is of several. */
export type LogRow = LogEntry & { readonly project: Project; readonly worktree?: string };

/** What goes before a row's description: its worktree, and where there are several conversations its own's name. */
function labelsOf(listed: readonly LogRow[]): (row: LogRow) => string | undefined {
  const names = new Set(
    listed.flatMap(({ checkpoint: { conversation } }) => (conversation ? shortNameOf(conversation) : [])),
  );
  const width = Math.max(0, ...listed.map(({ worktree = '' }) => worktree.length));
  return ({ checkpoint: { conversation }, worktree }) => {
    const name = names.size > 1 ? (conversation ? shortNameOf(conversation) : '').padEnd(SHORT_NAME_LENGTH) : undefined;
    return [worktree?.padEnd(width), name].filter((label) => label !== undefined).join('  ') || undefined;
  };
}

/** Each place's journal is read once for all its rows. */
function readerOf(listed: readonly LogRow[]): (row: LogRow) => LogDetails & { readonly names: Names } {
  const readers = new Map<Project, (row: LogRow) => LogDetails & { readonly names: Names }>();
  return (row) => {
    const { project } = row;
    const known = readers.get(project);
    if (known) return known(row);
    const [names, detailsOf] = [project.names(), project.details(listed.filter((each) => each.project === project))];
    const read = (own: LogRow) => ({ ...detailsOf(own), names });
    readers.set(project, read);
    return read(row);
  };
}

/** It stands under the description of its turn. */
function commitLine(out: Output, { id, subject }: TurnCommit, isRewound: boolean): string {
  const text = shorten(subject, Math.max(20, out.columns - 41));
  return `${' '.repeat(30)}${out.style('yellow', `● ${id.slice(0, 7)}`)} ${out.style(isRewound ? 'dim' : null, text)}`;
}

const flagLine = (out: Output, words: string, isRewound: boolean): string =>
  ' '.repeat(30) + out.style(isRewound ? 'dim' : 'yellow', printable(`! ${words}`));

export function logText(out: Output, listed: readonly LogRow[], form: LogForm): string {
  const read = readerOf(listed);
  const labelOf = labelsOf(listed);
  const rows = listed.map((row) => {
    const { project } = row;
    const { files, report, commits, changes, names } = read(row);
    const facts = [files ? count(files, 'file') : [], (report && describeChecks(report)) ?? []].flat();
    const extras = form.oneline ? { isShort: true, session: row.worktree } : { facts, session: labelOf(row) };
    const chapters = form.oneline ? [] : commits.map((commit) => commitLine(out, commit, row.rewound));
    const flags = form.oneline
      ? []
      : describeFlags(report?.flags ?? []).map((flag) => flagLine(out, flag, row.rewound));
    const line = [checkpointLine(out, names, row, project.host.now(), extras), ...flags, ...chapters].join('\n');
    const own = form.stat || form.patch ? changes().filter(({ path }) => isSelected(path, form.paths)) : [];
    if (own.length === 0) return `${line}\n`;
    const stat = form.stat ? statLines(out, changesJson(project, own)) : [];
    const patch = form.patch ? [patchForPeople(project, out, own, form.paths).trimEnd()] : [];
    return `${[line, ...stat, ...patch].join('\n')}\n\n`;
  });
  return rows.join('');
}

export function logJson(listed: readonly LogRow[], form: LogForm): object[] {
  const read = readerOf(listed);
  return listed.map((row) => {
    const { files, report, flags, commits, changes, names } = read(row);
    const own = form.stat || form.patch ? changes().filter(({ path }) => isSelected(path, form.paths)) : undefined;
    const { project, checkpoint, changedBy } = row;
    return {
      ...checkpointJson(project, checkpoint, names),
      changedBy,
      files,
      outcome: report?.checks.at(-1) ?? null,
      commits: commitsJson(commits),
      flags: flagsJson(flags),
      changes: own && changesJson(project, own),
    };
  });
}
