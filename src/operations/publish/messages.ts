// What a published commit says of itself.

import type { UserGit } from '../../adapters/git/user-git.ts';
import { UsageError } from '../../base/errors.ts';
import { headline, listPaths, printableLines } from '../../base/text.ts';
import { gistOf, saysNothing } from '../../model/gist.ts';
import { Timeline } from '../../model/timeline.ts';
import { localOf, promptOf, replyAt, toolOf } from '../../store/checkpoint-facts.ts';
import type { Checkpoint } from '../../store/entries.ts';
import type { Context } from '../core/context.ts';
import { lastReplyOfTurn } from '../rewind/digest.ts';
import { BETWEEN_TURNS, type DraftCommit } from './drafts.ts';

/** The message of the last commit that the agent made itself in a turn. */
function ownCommitMessage({ store }: Context, git: UserGit, turn: Checkpoint): string | undefined {
  const isCommit = (checkpoint: Checkpoint) =>
    checkpoint.turn === turn.id &&
    localOf(checkpoint)?.headMovedBy !== undefined &&
    /\bcommit\b/.test(toolOf(checkpoint)?.detail ?? '');
  const commit = Timeline.of(store).since(turn.id).find(isCommit)?.git?.commit;
  return commit ? git.ask('log', '-1', '--no-show-signature', '--format=%B', commit, '--') : undefined;
}

/** A prompt such as "yes do that" gives way to the agent's own words. */
export function withTellingMessage(project: Context, git: UserGit, draft: DraftCommit): DraftCommit {
  const { turn, checkpoint, paths = [] } = draft;
  const prompt = promptOf(turn);
  if (!turn || (prompt !== undefined && !saysNothing(prompt))) return draft;
  const reply = () => lastReplyOfTurn(project.transcripts, turn) ?? replyAt(checkpoint);
  const message = ownCommitMessage(project, git, turn) ?? gistOf(reply()) ?? `Change ${listPaths(paths, 3)}`;
  return { ...draft, message };
}

const FIELDS: Readonly<Record<string, (draft: DraftCommit) => string>> = {
  prompt: ({ turn, message }) => promptOf(turn) ?? message,
  subject: ({ message }) => headline(message, 72),
  reply: ({ checkpoint }) => replyAt(checkpoint) ?? '',
  agent: ({ turn, checkpoint, message }) =>
    message === BETWEEN_TURNS ? '' : ((turn ?? checkpoint).anchor?.agent ?? ''),
  id: ({ checkpoint }) => checkpoint.id,
  time: ({ checkpoint }) => checkpoint.time,
};

export function messageOf(raw: DraftCommit, template: string | undefined, hide: (text: string) => string): string {
  // Once it has been shortened, a credential may no longer be known for one.
  const draft = { ...raw, message: hide(raw.message) };
  const field = (whole: string, name: string): string => {
    if (Object.hasOwn(FIELDS, name)) return FIELDS[name]?.(draft) ?? '';
    const fields = Object.keys(FIELDS).map((known) => `{${known}}`);
    throw new UsageError(`The template has no field ${whole}.`, `The fields are: ${fields.join(', ')}.`);
  };
  const text = draft.message.trim();
  const usual =
    (text.split('\n', 1)[0] ?? '').length > 72 ? `${headline(text, 72)}\n\n${text}` : text.replace(/\n+/, '\n\n');
  return printableLines(hide(template?.replace(/\{(\w+)\}/g, field) ?? usual)).trim() || 'An empty prompt';
}
