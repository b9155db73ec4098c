// What a hook has to tell the model or the user.

import type { Reply } from '../../adapters/agents/installer.ts';
import { adapterFor } from '../../adapters/agents/registry.ts';
import { count, headline, printable, shorten } from '../../base/text.ts';
import type { News } from '../../model/news.ts';
import type { Change } from '../../store/changes.ts';
import type { Remark } from '../../store/entries.ts';
import { takeGreeting } from '../../store/greeting.ts';
import type { SessionId } from '../../store/ids.ts';
import { readResumeNotes } from '../../store/resume-note.ts';
import type { Store } from '../../store/store.ts';
import { currentSession } from '../../store/summary.ts';
import type { Context } from '../core/context.ts';
import { pendingNotesFor, type Review } from './pending-notes.ts';
import type { ReceivedEvent } from './sender.ts';

const LONGEST_NOTE = 1500;
const LONGEST_REASON = 600;
const OPERATIONS_NAMED = 3;
const REVIEWED = 'The user has reviewed the changes.';
const REJECTED = 'Each rejected change has been undone: do not make it again.';
const WITHDRAWAL =
  'The user has undone their review. Its rejections are withdrawn, and those changes are back: keep them.';
const LOOK_AT_GIT = 'Look at git status and git log before you use git.';
const GIT_MOVED = `Commits or branches were moved with them. ${LOOK_AT_GIT}`;
const GIT_STAYED = `Git may have commits that you do not remember. ${LOOK_AT_GIT}`;
const CLOSING = 'These files are not as you remember them. Read them again before you rely on them.';

function whatHappened({ operations, hasMoved, changes }: News): string[] {
  const named = operations.slice(-OPERATIONS_NAMED).map(({ description }) => `- ${headline(description, 140)}`);
  if (changes.length > 0 && named.length > 0)
    return ['The user has changed files with rewind-tui since your last turn:', ...named];
  if (!hasMoved) return ['The user has used rewind-tui since your last turn.'];
  const kept = changes.length > 0 ? ', and kept some changes to files' : '';
  return [`The user has rewound this conversation to here with rewind-tui${kept}.`];
}

function fileLine({ path, before, after }: Change): string {
  if (!after) return `deleted: ${printable(path)}`;
  return `${before ? 'changed' : 'added'}: ${printable(path)}`;
}

export function remarkLine({ path, line, isRejected, comment }: Remark): string {
  const place = `${path}${line === undefined ? '' : `:${line}`}`;
  return printable(`${place}${isRejected ? ' change rejected' : ''}${comment ? `: ${comment}` : ''}`);
}

/**
 * Remarks with a comment come first. If some do not fit in `room`, the note ends with a command that shows them all.
 */
function noteOfReviews(reviews: readonly Review[], room: number): string {
  const remarks = reviews.flatMap((review) => review.remarks).sort((a, b) => Number(!a.comment) - Number(!b.comment));
  const commands = reviews.slice(-OPERATIONS_NAMED).map(({ command }) => `\`${command}\``);
  const ending = (left: number) =>
    left > 0 ? [`Read ${count(left, 'more remark')} with ${commands.join(', ')}.`] : [];
  const hasRejections = remarks.some(({ isRejected }) => isRejected);
  const lines = [[REVIEWED, ...(hasRejections ? [REJECTED] : []), 'Act on the comments:'].join(' ')];
  let left = remarks.length;
  for (const line of remarks.map((remark) => `- ${remarkLine(remark)}`)) {
    if ([...lines, line, ...ending(left - 1)].join('\n').length > room) continue;
    lines.push(line);
    left--;
  }
  return [...lines, ...ending(left)].join('\n');
}

/** Lists the changed files by name, in at most `room` characters where it can. It never quotes their content. */
function noteOfChanges(news: News, room: number): string {
  const lines = whatHappened(news);
  if (news.hasGitMoved) lines.push(GIT_MOVED);
  else if (news.hasGitStayed) lines.push(GIT_STAYED);
  if (news.reasons.length > 0)
    lines.push(`Their reason: ${shorten(printable(news.reasons.join(' ')), LONGEST_REASON)}`);
  if (news.changes.length === 0) return lines.join('\n');
  const ending = (shown: number) =>
    shown < news.changes.length ? [`and ${news.changes.length - shown} more`, CLOSING] : [CLOSING];
  let shown = 0;
  for (const change of news.changes) {
    if ([...lines, fileLine(change), ...ending(shown + 1)].join('\n').length > room) break;
    lines.push(fileLine(change));
    shown++;
  }
  return [...lines, ...ending(shown)].join('\n');
}

function noteForModel(project: Context, session: SessionId): string | undefined {
  const { news, reviews, isReviewWithdrawn } = pendingNotesFor(project, session);
  const withdrawal = isReviewWithdrawn ? `${WITHDRAWAL}\n` : '';
  const room = LONGEST_NOTE - withdrawal.length;
  if (reviews.length === 0) return news ? withdrawal + noteOfChanges(news, room) : undefined;
  const shortest = news ? noteOfChanges(news, 0).length + 1 : 0;
  const ofReviews = withdrawal + noteOfReviews(reviews, room - shortest);
  const ofChanges = news ? [noteOfChanges(news, LONGEST_NOTE - ofReviews.length - 1)] : [];
  return shorten([ofReviews, ...ofChanges].join('\n'), LONGEST_NOTE);
}

function noteForUser(store: Store, session: SessionId): string | undefined {
  const note = readResumeNotes(store).findLast(({ leftBehind }) => leftBehind?.includes(session));
  if (!note) return undefined;
  // The conversation may have gone on to further sessions since it was rewound.
  const current = currentSession(store.summary(), note.conversation);
  const goesOnIn = current && !note.leftBehind?.includes(current.session) ? current : note;
  const { controller, conversations } = adapterFor(note.agent);
  const typed =
    conversations.stateOf(goesOnIn) === 'resumable' ? controller.switchCommand?.(goesOnIn.session) : undefined;
  const action = typed ? `type: ${typed}` : `quit, and run: rewind-tui resume ${goesOnIn.session}`;
  return `This conversation was rewound, or a rewind undone, so this session is out of date. To open the present one, ${action}`;
}

/** For a `prompt` or a `session-start` event that has just been recorded. */
export function notesFor(project: Context, { trigger, anchor, continues }: ReceivedEvent): Reply {
  const { store, config } = project;
  if (!config['notes.enabled']) return {};
  const greeting = trigger === 'session-start' ? takeGreeting(store, continues ?? anchor.session) : undefined;
  return {
    forModel: trigger === 'prompt' ? noteForModel(project, anchor.session) : undefined,
    forUser: noteForUser(store, anchor.session) ?? greeting,
  };
}
