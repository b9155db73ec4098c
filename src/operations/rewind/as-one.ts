// A plan or an outcome with the files of all its places in one list, for telling of it. Such a plan is never executed.

import type { PlanNote } from './codes.ts';
import { type Outcome, type Plan, partsOf, pathAsAsked } from './plan.ts';

function noteAsAsked(part: Plan, note: PlanNote): PlanNote {
  if (note.kind !== 'lost' && note.kind !== 'vanished') return note;
  return { ...note, paths: note.paths.map((each) => ({ ...each, path: pathAsAsked(part, each.path) })) };
}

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
    notes: parts.flatMap((part) => part.notes.map((note) => noteAsAsked(part, note))),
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
