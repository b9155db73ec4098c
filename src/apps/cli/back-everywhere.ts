// `back` for a conversation that has worked in several projects: one rewind in each.

import { resolve } from 'node:path';
import { commandIn } from '../../base/commands.ts';
import { Refusal } from '../../base/errors.ts';
import { resolveLinks } from '../../base/files.ts';
import { tildePath } from '../../base/host.ts';
import { isWithin } from '../../base/project-paths.ts';
import { count, printable } from '../../base/text.ts';
import { Project } from '../../operations/project.ts';
import type { WayBack } from '../../operations/worktrees/way-back.ts';
import { shortId } from '../../store/ids.ts';
import type { Invocation } from './command.ts';
import { Output } from './output.ts';
import { carryOut, runRewind } from './rewind-flow.ts';
import type { RestoreOptions } from './rewind-options.ts';
import { restoreRequest } from './rewind-options.ts';

/** Keeps what each rewind would print as JSON, so that one document can tell of them all. */
class CollectingOutput extends Output {
  readonly documents: unknown[] = [];

  override json(value: unknown): void {
    this.documents.push(value);
  }
}

/** Paths are in the project that they were typed in, so with them no other is touched. */
function restorePaths(invocation: Invocation<RestoreOptions>, project: Project, way: WayBack): Promise<void> {
  const here = [way.origin, ...way.others].find(({ root }) => root === project.root);
  if (!here)
    throw new Refusal(
      'not-found',
      `That turn did not work in this project, but in ${way.origin.root}.`,
      'Run the command there.',
    );
  return runRewind(invocation, project, restoreRequest(invocation, project, here.target));
}

/**
 * Each project has a plan and an undo of its own. The conversation goes first, because that stops an agent at work.
 * From inside the agent it goes last, because it ends this command too.
 */
export async function goBackEverywhere(
  invocation: Invocation<RestoreOptions>,
  project: Project,
  way: WayBack,
): Promise<void> {
  const { host, options, paths } = invocation;
  if (paths.length > 0) return restorePaths(invocation, project, way);
  const out = new CollectingOutput(host);
  const say = (text: string) => out.print([printable(text)], options.json ? process.stderr : process.stdout);
  // The planner refuses the conversation, and says what to do instead. That must come before any other project changes.
  if (way.isOriginRemoved && !options.code) {
    const removed = Project.open({ ...host, cwd: way.origin.root });
    removed.plan({ kind: 'restore', target: way.origin.target, halves: 'conversation' });
  }
  const others = options.conversation ? [] : way.others;
  const [origins, gone] = way.isOriginRemoved ? [[], [way.origin.root, ...way.gone]] : [[way.origin], way.gone];
  const targets = project.isTypedIntoAgent() ? [...others, ...origins] : [...origins, ...others];
  if (targets.length === 0)
    throw new Refusal(
      'not-found',
      `The agent has since worked only in the worktree ${tildePath(host, way.origin.root)}, which has been removed.`,
      'No files are left to take back.',
    );
  const excepted = (options.except ?? []).map((path) => resolve(resolveLinks(host.cwd), path));
  const stray = excepted.find((path) => !targets.some(({ root }) => isWithin(path, root)));
  if (stray) throw new Refusal('invalid', `${stray} is in no project that this turn worked in.`, 'Check the spelling.');
  const isJustHere = targets.every(({ root }) => root === project.root);
  for (const root of options.conversation ? [] : gone)
    say(`The agent also worked in ${tildePath(host, root)}, which has been deleted since. It is not brought back.`);
  for (const root of options.conversation ? [] : way.enteredLate)
    say(`A command moved to ${tildePath(host, root)} as it ran. Whatever that command changed there stays.`);
  if (targets.length > 1) say(`The agent worked in ${count(targets.length, 'project')}. Each has its own plan.`);

  // The agent was a guest in the other projects, so what anyone else did there stays, unless the user says otherwise.
  const elsewhere = { code: true, inPlace: false, onlyAgent: !options.everything };
  // Otherwise one plan could be carried out unasked, and the next one refused.
  const mustConfirm = others.length > 0;
  const scope = elsewhere.onlyAgent ? '--only-agent' : '--everything';
  const changed: string[] = [];
  for (const [index, place] of targets.entries()) {
    const { root, target } = place;
    if (!isJustHere) say(`In ${tildePath(host, root)}:`);
    const flags = place === way.origin ? {} : elsewhere;
    const except = excepted.filter((path) => isWithin(path, root));
    const there = {
      ...invocation,
      out,
      host: { ...host, cwd: root },
      options: { ...options, ...flags, except, mustConfirm, C: isJustHere ? options.C : root },
    };
    try {
      const opened = root === project.root ? project : Project.open(there.host);
      if (await carryOut(there, opened, restoreRequest(there, opened, target))) changed.push(root);
    } catch (error) {
      for (const left of index === 0 ? [] : targets.slice(index)) {
        const flags = left === way.origin ? [] : ['--code', scope];
        const command = commandIn(left.root, 'restore', shortId(left.target), ...flags);
        out.tell(`The changes in ${tildePath(host, left.root)} are still there. To take them back, run: ${command}`);
      }
      throw error;
    }
  }
  const outcomes = out.documents.map((document, index) => Object.assign({ project: targets[index]?.root }, document));
  const [main] = outcomes.splice(Math.max(targets.indexOf(way.origin), 0), 1);
  if (options.json) invocation.out.json({ ...main, elsewhere: outcomes });
  if (changed.length > 1)
    say(`To take all of this back, run: ${changed.map((root) => commandIn(root, 'undo')).join(' && ')}`);
}
