// What the MCP server does. It is bound to one project, and no argument names another.

import { describeError, describeFailure, Refusal, refusalOf, toFailure } from '../../base/errors.ts';
import type { Action } from '../../base/hint.ts';
import type { Host } from '../../base/host.ts';
import { printable, shorten } from '../../base/text.ts';
import {
  asOneOutcome,
  asOnePlan,
  type Checkpoint,
  changesNothing,
  findProject,
  type Level,
  type LogEntry,
  type OperationRequest,
  type Plan,
  PlanChanged,
  Project,
  partsOf,
  readablePatch,
  shortId,
  splitRange,
  type TurnReport,
  tagsOf,
} from '../../operations/index.ts';
import { blameInRuns } from '../wording/blame.ts';
import { describeLeft, looseFolders, verbOf } from '../wording/files.ts';
import { gitActions } from '../wording/git.ts';
import { describeNotes, describeObstacle } from '../wording/notes.ts';
import { describeFlags, totalsOf } from '../wording/report.ts';
import { outcomeAlarms, outcomeNotes, summariseOutcome } from '../wording/summary.ts';

const PAGE_CHARACTERS = 12_000;
const PAGE_ROWS = 20;
const FOR_MODELS = {
  toChoose: 'Ask the user, who can choose with `rewind-tui restore` and --everything or --only-agent.',
};

const more = (page: number, hasMore: boolean): string =>
  hasMore ? `\n\n(More follows: ask for page ${page + 1}.)` : '';

function paged(text: string, page = 1): string {
  const part = text.slice((page - 1) * PAGE_CHARACTERS, page * PAGE_CHARACTERS).toWellFormed();
  return (
    (part || (page > 1 ? '(There is no such page.)' : '(Nothing.)')) + more(page, text.length > page * PAGE_CHARACTERS)
  );
}

function planText(project: Project, parts: Plan): string {
  const plan = asOnePlan(parts);
  const rows = [
    ...plan.files.map((file) => `${verbOf(file, plan)} ${file.path}`),
    ...looseFolders(plan).map(({ verb, path }) => `${verb} ${path}`),
    ...plan.kept.map(({ path, reason }) => `leave ${path} (${describeLeft(reason)})`),
  ];
  const inGit = partsOf(parts).flatMap(({ git }) =>
    git?.isWanted ? gitActions(git).map((action) => `git: ${action}`) : [],
  );
  return project.gate().hide([plan.title, ...describeNotes(plan), ...inGit, ...rows].map(printable).join('\n'));
}

function rowText({ checkpoint, rewound }: LogEntry, report: TurnReport | undefined): string {
  const { id, time, trigger, description } = checkpoint;
  const tags = tagsOf(checkpoint) ?? [];
  const marks = [...tags.map((tag) => `#${tag}`), rewound ? '(rewound)' : ''];
  const text = [shortId(id), time.slice(0, 16), trigger, description, ...marks].join(' ').trim();
  const facts = report ? [...totalsOf(report), ...describeFlags(report.flags).map((flag) => `! ${flag}`)] : [];
  return printable(
    [shorten(text, 300), ...(facts.length > 0 ? [`(${shorten(facts.join('; '), 400)})`] : [])].join(' '),
  );
}

// The arguments of the tools, as the schemas in `server.ts` have checked them.

interface DiffArguments {
  readonly from: string;
  readonly to?: string;
  readonly paths?: string[];
  readonly page?: number;
}

interface BlameArguments {
  readonly path: string;
  readonly from?: number;
  readonly to?: number;
  readonly ref?: string;
  readonly page?: number;
}

interface RestoreArguments {
  readonly ref: string;
  readonly paths?: string[];
  readonly confirm?: boolean;
  readonly page?: number;
}

const TOOLS_FOR: Partial<Record<Action, string>> = { log: 'call the list tool', save: 'call the save tool' };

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
    const { id } = await this.#open().save({ summary, context, tags });
    return `Saved ${shortId(id)}.`;
  }

  list({ page = 1, tag }: { page?: number; tag?: string }): string {
    const project = this.#open();
    return project.gate().hide(this.#rows(project, project.log({ tag }, page * PAGE_ROWS + 1), page));
  }

  search({ query, page }: { query: string; page?: number }): string {
    const project = this.#open();
    return project.gate().hide(this.#rows(project, project.search(query), page));
  }

  async diff({ from, to, paths = [], page }: DiffArguments): Promise<string> {
    const project = this.#open();
    const selected = project.paths(paths);
    const [first, second] = to === undefined ? splitRange(from) : [from, to];
    const before = await project.resolve(first);
    const after = second === undefined ? 'now' : await project.resolve(second);
    const changes = project.diff(before, after, selected);
    const gate = project.gate();
    gate.study(changes);
    return paged(gate.hide(readablePatch(project.patch(changes, { isFor: 'people' }, gate.isWithheld), false)), page);
  }

  async blame({ path: typed, from = 1, to = Infinity, ref, page }: BlameArguments): Promise<string> {
    const project = this.#open();
    const [path = ''] = project.paths([typed]);
    const at = ref === undefined ? undefined : await project.resolve(ref);
    const range = from === 1 && to === Infinity ? undefined : ([from, to] as const);
    const { item, lines } = (await project.inspector()).blame({ path, at, lines: range, ignoresSpace: true });
    const gate = project.gate();
    const whole = { path, before: null, after: item };
    if (gate.isWithheld(whole))
      throw new Refusal('unsupported', `${path} is a private file, so its content is not given out.`);
    gate.study([whole]);
    return paged(gate.hide(blameInRuns(lines)), page);
  }

  async resume({ ref, level = 'context', page }: { ref?: string; level?: Level; page?: number }): Promise<string> {
    const project = this.#open();
    const state = await project.stateOfWork(level, ref === undefined ? undefined : await project.resolve(ref));
    return paged(project.gate().hide(state), page);
  }

  async restore({ ref, paths = [], confirm, page }: RestoreArguments): Promise<string> {
    const project = this.#open();
    const request: OperationRequest = {
      kind: 'restore',
      target: (await project.resolve(ref)).id,
      halves: 'code',
      paths: project.paths(paths),
      isModels: true,
      meansWholeProject: project.meansWholeProject(ref),
    };
    const isShown = confirm && JSON.stringify(this.#shown?.asked.request) === JSON.stringify(request);
    const plan = (isShown && this.#shown) || project.plan(request, { byAgent: true });
    const show = (lead: string, shown: Plan) => {
      this.#shown = shown;
      return paged(`${lead} To go ahead, call again with confirm: true.\n${planText(project, shown)}`, page);
    };
    if (plan.obstacle) throw refusalOf(describeObstacle(plan.obstacle, FOR_MODELS));
    if (changesNothing(plan)) {
      const whole = asOnePlan(plan);
      if (whole.kept.length + whole.vanished.length + whole.lost.length === 0)
        return 'The files are as they were at that checkpoint already.';
      return paged(`Nothing would change.\n${planText(project, plan)}`, page);
    }
    if (!confirm) return show('Nothing has been changed.', plan);
    try {
      this.#shown = undefined;
      const [outcome, whole] = [asOneOutcome(plan, await project.execute(plan)), asOnePlan(plan)];
      const sentences = [
        ...outcomeAlarms(outcome, whole),
        summariseOutcome(outcome, whole),
        `To take that back, restore ${shortId(outcome.safety)}.`,
        ...outcomeNotes(outcome),
      ];
      return paged(project.gate().hide(sentences.join(' ')));
    } catch (error) {
      if (error instanceof PlanChanged)
        return show('Files have changed since that plan, so nothing was written.', error.plan);
      throw error;
    }
  }

  /** A refusal may quote a prompt. */
  describeFailure(error: unknown): string {
    const text = describeFailure(toFailure(error), (action) => TOOLS_FOR[action]);
    try {
      return this.#open().gate().hide(text);
    } catch (reason) {
      return describeError(reason);
    }
  }

  #open(): Project {
    if (!this.#root)
      throw new Refusal(
        'not-a-project',
        `${this.#host.cwd} is in no project.`,
        'Start the agent in a git work tree, or run `rewind-tui save` in its folder first.',
      );
    const project = Project.openOrCreate({ ...this.#host, cwd: this.#root });
    if (!project.config.enabled) throw new Refusal('turned-off', 'Recording is off for this project.');
    return project;
  }

  #rows(project: Project, all: readonly LogEntry[], page = 1): string {
    const rows = all.slice((page - 1) * PAGE_ROWS);
    const reporter = project.reporter();
    const reportOf = ({ id, turn }: Checkpoint) => (id === turn ? reporter.report(id) : undefined);
    const lines = rows.slice(0, PAGE_ROWS).map((row) => rowText(row, reportOf(row.checkpoint)));
    return (lines.join('\n') || 'No checkpoint was found.') + more(page, rows.length > PAGE_ROWS);
  }
}
