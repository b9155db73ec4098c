// What the MCP server does. It is bound to one project, and no argument names another.

import { Refusal } from '../../base/errors.ts';
import type { Host } from '../../base/host.ts';
import { isSelected } from '../../base/project-paths.ts';
import { take } from '../../base/sequences.ts';
import { printable, shorten } from '../../base/text.ts';
import type { Placed } from '../../model/lineage.ts';
import { listCheckpoints } from '../../model/log.ts';
import { splitRange } from '../../model/references.ts';
import { saveCheckpoint } from '../../operations/capture/save.ts';
import { takeSnapshot } from '../../operations/capture/take-snapshot.ts';
import type { Project } from '../../operations/context.ts';
import { openOrCreateProject, projectPaths } from '../../operations/context.ts';
import type { Level } from '../../operations/inspect/levels.ts';
import { beforeFreshSession, stateOfWork } from '../../operations/inspect/levels.ts';
import { patchOf } from '../../operations/inspect/patch.ts';
import { readablePatch } from '../../operations/inspect/readable-patch.ts';
import { searchCheckpoints } from '../../operations/inspect/search.ts';
import { Transcripts } from '../../operations/inspect/transcripts.ts';
import { execute } from '../../operations/rewind/execute.ts';
import type { Plan, Request } from '../../operations/rewind/plan.ts';
import { changesNothing, PlanChanged } from '../../operations/rewind/plan.ts';
import { looseFolders, summariseOutcome, verbOf } from '../../operations/rewind/plan-words.ts';
import { planRewind } from '../../operations/rewind/planner.ts';
import { findCheckpoint } from '../../operations/worktrees/worktrees.ts';
import { comparison } from '../../store/changes.ts';
import { shortId } from '../../store/entries.ts';
import { findProject } from '../../store/open-store.ts';

const PAGE_CHARACTERS = 12_000;
const PAGE_ROWS = 20;

const more = (page: number, hasMore: boolean): string =>
  hasMore ? `\n\n(More follows: ask for page ${page + 1}.)` : '';

function paged(text: string, page = 1): string {
  const part = text.slice((page - 1) * PAGE_CHARACTERS, page * PAGE_CHARACTERS).toWellFormed();
  return (
    (part || (page > 1 ? '(There is no such page.)' : '(Nothing.)')) + more(page, text.length > page * PAGE_CHARACTERS)
  );
}

function planText(plan: Plan): string {
  const rows = [
    ...plan.files.map((file) => `${verbOf(file, plan)} ${file.path}`),
    ...looseFolders(plan).map(({ verb, path }) => `${verb} ${path}`),
    ...plan.kept.map(({ path, reason }) => `leave ${path} (${reason})`),
  ];
  return [plan.title, ...plan.notes, ...rows].map(printable).join('\n');
}

export class Tools {
  readonly #host: Host;
  readonly #root: string | null;
  /** The last plan that was shown, which is the one that a confirmation means. */
  #shown: Plan | undefined;

  constructor(host: Host) {
    this.#host = host;
    this.#root = findProject(host, host.cwd);
  }

  async save({ summary, context, tags }: { summary: string; context?: string; tags?: string[] }): Promise<string> {
    const { id } = await saveCheckpoint(this.#open(), { summary, context, tags });
    return `Saved ${shortId(id)}.`;
  }

  list({ page, tag }: { page?: number; tag?: string }): string {
    return this.#rows(listCheckpoints(this.#open().store, { tag }), page);
  }

  search({ query, page }: { query: string; page?: number }): string {
    return this.#rows(searchCheckpoints(this.#open().store, query), page);
  }

  async diff({
    from,
    to,
    paths = [],
    page,
  }: {
    from: string;
    to?: string;
    paths?: string[];
    page?: number;
  }): Promise<string> {
    const project = this.#open();
    const { store } = project;
    const selected = projectPaths(project.host, store.project, paths);
    const [first, second] = to === undefined ? splitRange(from) : [from, to];
    const before = await findCheckpoint(project, first);
    const after = second === undefined ? takeSnapshot(project) : await findCheckpoint(project, second);
    const changes = comparison(store, before, after).filter(({ path }) => isSelected(path, selected));
    return paged(readablePatch(patchOf(project.host, store, changes, false), false), page);
  }

  async resume({ ref, level = 'context', page }: { ref?: string; level?: Level; page?: number }): Promise<string> {
    const project = this.#open();
    const target =
      (ref === undefined && beforeFreshSession(project.store)) || (await findCheckpoint(project, ref ?? 'HEAD'));
    return paged(stateOfWork(project.store, target, level), page);
  }

  async restore({
    ref,
    paths = [],
    confirm,
    page,
  }: {
    ref: string;
    paths?: string[];
    confirm?: boolean;
    page?: number;
  }): Promise<string> {
    const project = this.#open();
    const request: Request = {
      kind: 'restore',
      target: (await findCheckpoint(project, ref)).id,
      halves: 'code',
      byAgent: true,
      paths: projectPaths(project.host, project.store.project, paths),
    };
    const isShown = confirm && JSON.stringify(this.#shown?.request) === JSON.stringify(request);
    const plan = (isShown && this.#shown) || planRewind(project, new Transcripts(project.store), request);
    const show = (lead: string, shown: Plan) => {
      this.#shown = shown;
      return paged(`${lead} To go ahead, call again with confirm: true.\n${planText(shown)}`, page);
    };
    if (plan.obstacle) throw new Refusal(plan.obstacle.message);
    if (changesNothing(plan)) return 'The files are as they were at that checkpoint already.';
    if (!confirm) return show('Nothing has been changed.', plan);
    try {
      this.#shown = undefined;
      const outcome = await execute(project, plan);
      return paged(
        [
          summariseOutcome(outcome, plan),
          `To take that back, restore ${shortId(outcome.safety ?? '')}.`,
          ...outcome.notes,
        ].join(' '),
      );
    } catch (error) {
      if (error instanceof PlanChanged)
        return show('Files have changed since that plan, so nothing was written.', error.plan);
      throw error;
    }
  }

  #open(): Project {
    if (!this.#root)
      throw new Refusal(
        `${this.#host.cwd} is in no project.`,
        'Start the agent in a git work tree, or run `rewind-tui save` in its folder first.',
      );
    const project = openOrCreateProject({ ...this.#host, cwd: this.#root });
    if (!project.config.enabled) throw new Refusal('Recording is off for this project.');
    return project;
  }

  #rows(all: Iterable<Placed>, page = 1): string {
    const rows = [...take(all, page * PAGE_ROWS + 1)].slice((page - 1) * PAGE_ROWS);
    const lines = rows
      .slice(0, PAGE_ROWS)
      .map(({ checkpoint: { id, time, trigger, description, tags = [] }, rewound }) =>
        printable(
          shorten(
            [
              shortId(id),
              time.slice(0, 16),
              trigger,
              description,
              ...tags.map((tag) => `#${tag}`),
              rewound ? '(rewound)' : '',
            ]
              .join(' ')
              .trim(),
            300,
          ),
        ),
      );
    return (lines.join('\n') || 'No checkpoint was found.') + more(page, rows.length > PAGE_ROWS);
  }
}
