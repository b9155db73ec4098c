// One command that runs an operation in each of several projects. Each has a plan of its own.

import { randomUUID } from 'node:crypto';
import { commandIn } from '../../base/commands.ts';
import { tildePath } from '../../base/host.ts';
import { printable } from '../../base/text.ts';
import { Project } from '../../operations/project.ts';
import type { OperationRequest } from '../../operations/rewind/request.ts';
import type { Invocation } from './command.ts';
import { confirm } from './confirm.ts';
import { Output } from './output.ts';
import { carryOut, checkAnswerable } from './rewind-flow.ts';
import type { ConfirmOptions } from './rewind-options.ts';

export interface SeriesStep<Options> {
  readonly root: string;
  /** What differs there from the flags that were typed. */
  readonly flags?: Partial<Options>;
  /** It moves the conversation, if any step does. Its result is the one that `--json` has at its top. */
  readonly isMain: boolean;
  /** What to tell the user if it is not carried out, though an earlier step was. */
  readonly ifLeft: string;
  request(there: Invocation<Options>, project: Project): OperationRequest;
}

/** Keeps what each operation would print as JSON, so that one document can tell of them all. */
class CollectingOutput extends Output {
  readonly documents: unknown[] = [];

  override json(value: unknown): void {
    this.documents.push(value);
  }
}

/** With `--json`, standard output is kept for the document. */
export function say({ out, options }: Invocation<unknown>, text: string): void {
  out.print([printable(text)], options.json ? process.stderr : process.stdout);
}

/**
 * The conversation goes first, because that stops an agent at work. From inside the agent it goes last, because it ends
 * this command too.
 */
function inOrder<Options>(project: Project, steps: readonly SeriesStep<Options>[]): SeriesStep<Options>[] {
  const [main, others] = [steps.filter(({ isMain }) => isMain), steps.filter(({ isMain }) => !isMain)];
  return project.isTypedIntoAgent() ? [...others, ...main] : [...main, ...others];
}

/** `opposite` is the command that takes the steps back. */
export async function runSeries<Options extends ConfirmOptions>(
  invocation: Invocation<Options>,
  project: Project,
  unordered: readonly SeriesStep<Options>[],
  opposite: 'undo' | 'redo',
): Promise<void> {
  const { host, options } = invocation;
  const steps = inOrder(project, unordered);
  const out = new CollectingOutput(host);
  const isJustHere = steps.every(({ root }) => root === project.root);
  const series = steps.length > 1 ? { name: randomUUID(), projects: steps.map(({ root }) => root) } : undefined;
  // The user will be told to add --yes, which agrees to every plan. So they must be shown them all first.
  const cannotAsk = series !== undefined && !options.yes && !options.dryRun && !process.stdin.isTTY;
  const shared = { series, dryRun: options.dryRun || cannotAsk };
  const runs = steps.map(({ root, flags, request }) => {
    const there = {
      ...invocation,
      out,
      host: { ...host, cwd: root },
      options: { ...options, ...flags, ...shared, C: isJustHere ? options.C : root },
    };
    const opened = root === project.root ? project : Project.open(there.host);
    return { root, there, opened, request: request(there, opened) };
  });
  for (const { there, opened, request } of runs.slice(1)) checkAnswerable(there, opened, request);
  const changed: string[] = [];
  for (const [index, { root, there, opened, request }] of runs.entries()) {
    if (!isJustHere) say(invocation, `In ${tildePath(host, root)}:`);
    try {
      if (await carryOut(there, opened, request)) changed.push(root);
    } catch (error) {
      for (const { ifLeft } of changed.length > 0 ? steps.slice(index) : []) out.tell(ifLeft);
      throw error;
    }
  }
  if (cannotAsk) await confirm(options);
  const outcomes = out.documents.map((document, index) => Object.assign({ project: steps[index]?.root }, document));
  const mainAt = steps.findIndex(({ isMain }) => isMain);
  const [main] = outcomes.splice(Math.max(mainAt, 0), 1);
  if (options.json) invocation.out.json({ ...main, elsewhere: outcomes });
  if (changed.length < 2) return;
  const effect = opposite === 'undo' ? 'take all of this back' : 'repeat all of that';
  say(invocation, `To ${effect}, run: ${changed.map((root) => commandIn(root, opposite)).join(' && ')}`);
}
