// The messages that are shown inside an agent as it opens a rewound session. A command that was typed into the agent
// ends when the agent is stopped, and a switch of sessions clears the screen, so the user would never see the command's
// own output.

import { basename } from 'node:path';
import { count, listPaths, printableLines, shorten } from '../../base/text.ts';
import { asOneOutcome, asOnePlan } from './as-one.ts';
import { describeRef } from './names.ts';
import { type Outcome, onlyVanished, type Plan } from './plan.ts';

const LONGEST_PROMPT = 1500;

export const NOT_CARRIED_OUT =
  'rewind-tui stopped this agent for a rewind, but could not finish. `rewind-tui status` says if anything was changed.';

export function outcomeGreeting(parts: Plan, outcome: Outcome): string {
  const plan = asOnePlan(parts);
  const { written, deleted, conflicts, kept, git } = asOneOutcome(parts, outcome);
  const { done, kind } = plan;
  const changes = [
    ...(written.length > 0 ? [`wrote ${count(written.length, 'file')}`] : []),
    ...(deleted.length > 0 ? [`deleted ${count(deleted.length, 'file')}`] : []),
  ];
  const places = [outcome, ...outcome.elsewhere].map(({ project }) => basename(project));
  const where = places.length > 1 ? ` in ${listPaths(places)}` : '';
  const sentences = [`${done}.`, `rewind-tui ${changes.join(' and ') || 'changed no file'}${where}.`];
  const left = kept.map(({ path }) => path).filter((path) => !conflicts.includes(path));
  const lost = plan.lost.map(({ path }) => path);
  const vanished = onlyVanished(plan).map(({ path }) => path);
  if (git?.done.length) sentences.push(`Taken back in git: ${listPaths(git.done.map(describeRef))}.`);
  if (git?.failed.length) sentences.push(`Could not go back in git: ${listPaths(git.failed.map(describeRef))}.`);
  if (lost.length > 0) sentences.unshift(`Could not go back: ${listPaths(lost)}.`);
  if (vanished.length > 0) sentences.push(`Could not come back: ${listPaths(vanished)}.`);
  if (conflicts.length > 0) sentences.push(`Conflicts to resolve: ${listPaths(conflicts)}.`);
  if (left.length > 0) sentences.push(`Not touched: ${listPaths(left)}.`);
  const command = plan.options.isSlashCommand ? '/back' : 'rewind-tui';
  sentences.push(kind === 'undo' ? `\`${command} redo\` repeats it.` : `\`${command} undo\` takes it back.`);
  return printableLines(sentences.join(' '));
}

export function promptReminder(prompt: string): string {
  return `The undone prompt was: ${shorten(printableLines(prompt), LONGEST_PROMPT)}`;
}
