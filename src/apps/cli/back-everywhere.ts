// `back` for a conversation that has worked in several projects: one rewind in each.

import { resolve } from 'node:path';
import { commandIn } from '../../base/commands.ts';
import { Refusal } from '../../base/errors.ts';
import { resolveLinks } from '../../base/files.ts';
import { tildePath } from '../../base/host.ts';
import { isWithin } from '../../base/project-paths.ts';
import { count } from '../../base/text.ts';
import { Project } from '../../operations/project.ts';
import type { WayBack } from '../../operations/worktrees/way-back.ts';
import { shortId } from '../../store/ids.ts';
import type { Invocation } from './command.ts';
import { runRewind } from './rewind-flow.ts';
import type { RestoreOptions } from './rewind-options.ts';
import { restoreRequest } from './rewind-options.ts';
import { runSeries, type SeriesStep, say } from './rewind-series.ts';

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

export async function goBackEverywhere(
  invocation: Invocation<RestoreOptions>,
  project: Project,
  way: WayBack,
): Promise<void> {
  const { host, options, paths } = invocation;
  if (paths.length > 0) return restorePaths(invocation, project, way);
  // The planner refuses the conversation, and says what to do instead. That must come before any other project changes.
  if (way.isOriginRemoved && !options.code) {
    const removed = Project.open({ ...host, cwd: way.origin.root });
    removed.plan({ kind: 'restore', target: way.origin.target, halves: 'conversation' });
  }
  const others = options.conversation ? [] : way.others;
  const [origins, gone] = way.isOriginRemoved ? [[], [way.origin.root, ...way.gone]] : [[way.origin], way.gone];
  const targets = [...origins, ...others];
  if (targets.length === 0)
    throw new Refusal(
      'not-found',
      `The agent has since worked only in the worktree ${tildePath(host, way.origin.root)}, which has been removed.`,
      'No files are left to take back.',
    );
  const excepted = (options.except ?? []).map((path) => resolve(resolveLinks(host.cwd), path));
  const stray = excepted.find((path) => !targets.some(({ root }) => isWithin(path, root)));
  if (stray) throw new Refusal('invalid', `${stray} is in no project that this turn worked in.`, 'Check the spelling.');
  for (const root of options.conversation ? [] : gone)
    say(
      invocation,
      `The agent also worked in ${tildePath(host, root)}, which has been deleted since. It is not brought back.`,
    );
  for (const root of options.conversation ? [] : way.enteredLate)
    say(
      invocation,
      `A command moved to ${tildePath(host, root)} as it ran. Whatever that command changed there stays.`,
    );
  if (targets.length > 1)
    say(invocation, `The agent worked in ${count(targets.length, 'project')}. Each has its own plan.`);

  const elsewhere = { code: true, inPlace: false };
  const scope = [...(options.onlyAgent ? ['--only-agent'] : []), ...(options.everything ? ['--everything'] : [])];
  const steps = targets.map((place): SeriesStep<RestoreOptions> => {
    const { root, target } = place;
    const isMain = place === way.origin;
    const command = commandIn(root, 'restore', shortId(target), ...(isMain ? [] : ['--code']), ...scope);
    return {
      root,
      isMain,
      flags: { ...(isMain ? {} : elsewhere), except: excepted.filter((path) => isWithin(path, root)) },
      ifLeft: `The changes in ${tildePath(host, root)} are still there. To take them back, run: ${command}`,
      request: (there, opened) => restoreRequest(there, opened, target),
    };
  });
  await runSeries(invocation, project, steps, 'undo');
}
