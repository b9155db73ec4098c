// A plan's notes and obstacles in words.

import { basename } from 'node:path';
import { commandIn, restorePathsCommand, type TypedAt } from '../../base/commands.ts';
import type { Failure } from '../../base/errors.ts';
import { count, headline, listPaths, shellLine } from '../../base/text.ts';
import {
  adapterFor,
  besideLost,
  type CheckpointId,
  describeHead,
  describeRestartObstacle,
  type GitHead,
  type Obstacle,
  type OutsideEdit,
  type Plan,
  type PlanNote,
  shortId,
} from '../../operations/index.ts';
import { GIT_REFUSAL_WORDS, whyHeldUp } from './git.ts';
import { describeLost, describeVanished } from './private.ts';

function describePosition(head: GitHead): string {
  return head.branch && head.commit ? `${head.branch} at ${head.commit.slice(0, 7)}` : describeHead(head);
}

const listed = (texts: readonly string[]): string => texts.map((text) => headline(text, 60)).join('; ');

const SETUP_WORDS = { mode: 'the permission mode', model: 'the model', effort: 'the effort', folder: 'the folder' };

function describeOutside(edits: readonly OutsideEdit[]): string {
  const waysBack = edits.flatMap(({ path, heldBy }) => {
    if (!heldBy) return [];
    const words = ['rewind-tui', '-C', heldBy.project, 'restore', shortId(heldBy.checkpoint), '--', path];
    return `\`${shellLine(words)}\` takes ${edits.length === 1 ? 'it' : basename(path)} back.`;
  });
  return [`Edits outside the project stay: ${edits.map(({ path }) => path).join(', ')}.`, ...waysBack].join(' ');
}

function describeNote(note: PlanNote, at: TypedAt): string {
  switch (note.kind) {
    case 'spared':
      return "Changes that are not this agent's stay.";
    case 'lost':
      return describeLost(note.paths);
    case 'in-doubt':
      return `These changes may be the agent's or your own, and stay: ${listPaths(note.paths)}.`;
    case 'users-edits-go':
      return `${note.isUncertain ? 'Changes that may be your own' : 'Your own edits'} go back too, in ${listPaths(note.paths)}.`;
    case 'other-sessions-go':
      return `The work of other sessions goes back too, in ${listPaths(note.paths)}.`;
    case 'attachments-lost':
      return `The prompt had ${count(note.count, 'pasted image')} that cannot be filled in again. Paste ${note.count === 1 ? 'it' : 'them'} once more.`;
    case 'other-folder':
      return `The agent's shell was in ${note.shellFolder}. It comes back in ${note.folder}, where its session and its settings are.`;
    case 'undoes':
      return `That was: ${note.description}.`;
    case 'part-elsewhere':
      return `That had a part in ${basename(note.project)} too, which stays. For it, run \`${commandIn(note.project, note.command)}\`.`;
    case 'work-elsewhere': {
      const command = restoreAlone(note);
      return `The agent's changes in ${basename(note.project)} stay. To take those back too, run \`${command}\`.`;
    }
    case 'takes-later-work':
      return 'This also takes back work that has been done since.';
    case 'first-capture': {
      const what = note.paths.length === 1 ? note.paths[0] : count(note.paths.length, 'ignored file');
      return `That checkpoint is older than the first capture of ${what}, so the state before the agent's first edit is used.`;
    }
    case 'no-longer-ignored':
      return `No longer ignored afterwards, so \`git add\` would take: ${listPaths(note.paths)}.`;
    case 'vanished':
      return describeVanished(note.paths);
    case 'private-unknown':
      return `These private files were not captured at that checkpoint, and stay as they are: ${listPaths(note.paths, 5)}.`;
    case 'recorded-later': {
      const command = restorePathsCommand(at, shortId(note.checkpoint), note.paths.slice(0, 5));
      return `That checkpoint did not capture these, so they stay deleted: ${listPaths(note.paths, 5)}. A later one has them: \`${command}\``;
    }
    case 'recorded-earlier': {
      const command = restorePathsCommand(at, shortId(note.checkpoint), [note.path]);
      return `${note.path} was already gone at that checkpoint. The last one that has it: \`${command}\``;
    }
    case 'newer-version': {
      const command = restorePathsCommand(at, shortId(note.checkpoint), [note.path]);
      return `This does not bring back the last version of ${note.path}. A later checkpoint has that: \`${command}\``;
    }
    case 'database-doubtful':
      return `That copy of ${listPaths(note.paths)} is doubtful: it was being written, or its log was not captured. Afterwards run \`PRAGMA integrity_check\` on it.`;
    case 'lockfiles':
      return `Install the dependencies again afterwards, to match ${listPaths(note.paths)}.`;
    case 'outside':
      return describeOutside(note.edits);
    case 'nothing-in-common':
      return 'The two have no state in common, so every file counts as new on both sides, and none is deleted.';
    case 'conflict-markers':
      return 'Where both sides changed the same lines, both versions are written, between conflict markers.';
    case 'merged-already':
      return 'These files have that work already. The merge is only recorded, so that the next one starts from here.';
    case 'stays-staged':
      return `What is staged stays as it is. Stage ${listPaths(note.paths)} again before you commit.`;
    case 'notes-off':
      return 'The agent is not told, because notes.enabled is off.';
    case 'files-stay':
      return `These files become those of ${note.branch}. Its own stay at checkpoint ${shortId(note.tip)}.`;
    case 'repository-gone':
      return "The project's .git folder is gone, and this does not bring it back.";
    case 'worktree-returns':
      return `This worktree was removed. It comes back ${note.branch ? `on the branch ${note.branch}` : 'with a detached HEAD'}, with its uncommitted work.`;
    case 'worktree-stays':
      return 'This worktree has been worked in since it came back, so it stays as it is.';
    case 'place-gone': {
      const command = restoreAlone(note);
      return `The agent also worked in ${note.project}, which has been deleted since. To bring that back, run \`${command}\`.`;
    }
    case 'entered-late':
      return `A command moved to ${note.project} as it ran. Whatever that command changed there stays.`;
    case 'began-mid-turn':
      return 'Recording began in the middle of this turn. Whatever it had changed by then stays.';
    case 'git-refused':
      return GIT_REFUSAL_WORDS[note.cause];
    case 'head-moved': {
      const move = `from ${describePosition(note.from)} to ${describePosition(note.to)}`;
      const commits = note.commits > 0 ? `, by ${count(note.commits, 'commit')}` : '';
      return `git's HEAD has moved ${move}${commits}, and stays there${note.heldUpBy ? `: ${whyHeldUp(note.heldUpBy)}` : ''}.`;
    }
    case 'git-operation-ended':
      return `git was in the middle of a ${note.operation} then, and will not be again. Conflict markers may come back.`;
    case 'nested-repositories':
      return `A repository is never deleted, so this stays: ${listPaths(note.paths)}. Delete its folder before you clone there again.`;
    case 'other-agent-works':
      return `Another ${note.agent} session is at work here, and is not stopped.`;
    case 'jobs-end':
      return `These background jobs end: ${listed(note.jobs)}.`;
    case 'restarted-for':
      return `Only a restart gives ${note.agent} back ${note.differences.map(({ name, wanted }) => `${SETUP_WORDS[name]} ${wanted}`).join(' and ')}.`;
    case 'setup-stays':
      return note.differences
        .map(
          ({ name, now, wanted }) => `${note.agent} goes on with ${SETUP_WORDS[name]} ${now}, where it had ${wanted}.`,
        )
        .join(' ');
    case 'queue-dropped':
      return `Any prompt that still waits in ${note.agent}'s queue is dropped.`;
    case 'subagent':
      return 'A subagent cannot be resumed part-way. The main conversation goes back to where it was at that moment.';
    case 'whole-turn':
      return `${adapterFor(note.agent).title} can only be cut between turns, so its conversation goes back to before this turn's prompt.`;
    case 'remote-copy':
      return `${adapterFor(note.agent).title} syncs sessions to ${note.service}, whose copy may still hold what is cut. A new session is safer.`;
  }
}

/** With a path, a restore keeps to one place. */
function restoreAlone({ project, checkpoint }: { project: string; checkpoint: CheckpointId }): string {
  return shellLine(['rewind-tui', '-C', project, 'restore', shortId(checkpoint), '--', '.']);
}

const LEADING: readonly PlanNote['kind'][] = ['lost', 'in-doubt', 'began-mid-turn'];

/** What a plan says before its files. */
export const leadingNotes = (plan: Plan): string[] =>
  plan.notes.filter(({ kind }) => LEADING.includes(kind)).map((note) => describeNote(note, plan));

export function otherNotes(plan: Plan): string[] {
  return plan.notes.flatMap((note) => {
    if (note.kind !== 'vanished') return LEADING.includes(note.kind) ? [] : describeNote(note, plan);
    const paths = besideLost(plan, note.paths);
    return paths.length > 0 ? describeNote({ ...note, paths }, plan) : [];
  });
}

export const describeNotes = (plan: Plan): string[] => [...leadingNotes(plan), ...otherNotes(plan)];

/** How an app lets the user go on. */
interface WaysOn {
  /** Such as ", or add --force". */
  readonly toForce?: string;
  /** How to choose whose changes go back. */
  readonly toChoose: string;
}

export function describeObstacle(obstacle: Obstacle, { toForce = '', toChoose }: WaysOn): Failure {
  const code = obstacle.kind;
  if (obstacle.kind === 'same-lines') {
    const message = `You or another session changed the very lines that would go back, in ${listPaths(obstacle.paths)}.`;
    return { code, message, hint: toChoose };
  }
  if (obstacle.kind === 'git-busy') {
    const { operation } = obstacle;
    return {
      code,
      message: `git is in the middle of a ${operation}.`,
      hint: `Finish or abort the ${operation}${toForce}.`,
    };
  }
  const cannot = `${obstacle.agent} cannot be stopped from here: ${describeRestartObstacle(obstacle.reason)}.`;
  if (obstacle.kind === 'agent-working')
    return { code, message: `The agent is in mid-turn, and ${cannot}`, hint: `Interrupt it first${toForce}.` };
  const message = `A transcript is only rewritten once its agent has stopped, and ${cannot}`;
  return { code, message, hint: `Quit ${obstacle.agent}, then try again.` };
}
