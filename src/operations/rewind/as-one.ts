// A plan or an outcome with the files of all its places in one list, for telling of it. Such a plan is never executed.

import { conflictsOf, type Outcome, type Plan, partsOf, pathAsAsked } from './plan.ts';

export function asOnePlan(plan: Plan): Plan {
  const parts = partsOf(plan);
  const gather = <Each extends { readonly path: string }>(listOf: (part: Plan) => readonly Each[]): Each[] =>
    parts.flatMap((part) => listOf(part).map((each) => ({ ...each, path: pathAsAsked(part, each.path) })));
  return {
    ...plan,
    files: gather(({ files }) => files),
    folders: gather(({ folders }) => folders),
    kept: gather(({ kept }) => kept),
    question: parts.flatMap((part) => part.question.map((path) => pathAsAsked(part, path))),
    lost: gather(({ lost }) => lost),
    vanished: gather(({ vanished }) => vanished),
    advice: parts.flatMap(({ advice }) => advice),
    project: plan.asked.project,
    elsewhere: [],
  };
}

export function asOneOutcome({ asked }: Plan, outcome: Outcome): Outcome {
  const parts = [outcome, ...outcome.elsewhere];
  const named = ({ project }: Outcome, path: string) => pathAsAsked({ project, asked }, path);
  const gather = (listOf: (part: Outcome) => readonly string[]) =>
    parts.flatMap((part) => listOf(part).map((path) => named(part, path)));
  const inGit = parts.flatMap(({ git }) => git ?? []);
  return {
    ...outcome,
    written: gather(({ written }) => written),
    deleted: gather(({ deleted }) => deleted),
    conflicts: gather(({ conflicts }) => conflicts),
    kept: parts.flatMap((part) => part.kept.map((file) => ({ ...file, path: named(part, file.path) }))),
    git: inGit[0] && { done: inGit.flatMap(({ done }) => done), failed: inGit.flatMap(({ failed }) => failed) },
    elsewhere: [],
  };
}

/**
 * A command that is typed into an agent has no terminal to ask on. So it is carried out without confirmation, if that
 * agent is at rest and the plan does just what the command says.
 */
export function needsNoConfirmation(parts: Plan): boolean {
  const plan = asOnePlan(parts);
  const { agent, conversation, lost, vanished, advice } = plan;
  const isTyped = plan.options.isSlashCommand || agent?.caller === 'user-inside';
  if (!isTyped || agent?.working || conversation?.overwritesSession) return false;
  if (conflictsOf(plan).length + lost.length + vanished.length > 0) return false;
  return advice.every(({ weight }) => weight === 'remark');
}
