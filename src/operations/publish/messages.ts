// What a published commit says of itself.

import type { UserGit } from '../../adapters/git/user-git.ts';
import { UsageError } from '../../base/errors.ts';
import { headline, printableLines } from '../../base/text.ts';
import { checkpointsSince } from '../../model/checkpoints.ts';
import type { Checkpoint } from '../../store/entries.ts';
import type { Context } from '../context.ts';
import { listPaths, replyOf } from '../inspect/digest.ts';
import type { DraftCommit } from './drafts.ts';

/** A text made only of these words says nothing of a change. */
const FILLER = new Set(
  `a again ahead all alright also and any apply approve approved are back be both but can carry change changes commit complete completed
  continue cool correct could d did do does done everything exactly fine finish finished first fix fixed for go going good great have here i
  implement is it just k keep last lets let lgtm like ll looks m made make me more next nice no now ok okay on one option perfect plan please
  pls proceed re rest right s same second seems set should so sounds step still suggested suggestion sure t than thank thanks that the
  them then these thing third this those to too try up ve way we what will with works would y yea yeah yep yes you your yup`.split(
    /\s+/,
  ),
);

function saysNothing(text: string): boolean {
  const words = text.toLowerCase().match(/[\p{L}\p{N}_./-]*[\p{L}\p{N}]/gu) ?? [];
  return words.length <= 12 && words.every((word) => FILLER.has(word) || /^(\d|b|c)$/.test(word));
}

/** The first sentence that says something, without Markdown's marks. */
function gistOf(reply: string | undefined): string | undefined {
  const lines = (reply ?? '').replace(/```[\s\S]*?(```|$)/g, '').split('\n');
  const sentences = lines
    .filter((line) => !/^#+ *(summary|changes|what changed)\W*$/i.test(line))
    .flatMap((line) => line.replace(/^\s*(#+|[-*>]|\d+\.)\s+|\*\*/g, '').split(/(?<=[.!])\s+(?=\p{Lu})/u));
  return sentences
    .find((sentence) => !saysNothing(sentence))
    ?.trim()
    .replace(/[.:]$/, '');
}

/** The message of the last commit that the agent made itself in a turn. */
function ownCommitMessage({ store }: Context, git: UserGit, turn: Checkpoint): string | undefined {
  const isCommit = ({ turn: id, headMovedBy, tool }: Checkpoint) =>
    id === turn.id && headMovedBy !== undefined && /\bcommit\b/.test(tool?.detail ?? '');
  const commit = checkpointsSince(store, turn.id).find(isCommit)?.git?.commit;
  return commit ? git.ask('log', '-1', '--no-show-signature', '--format=%B', commit, '--') : undefined;
}

/** A prompt such as "yes do that" gives way to the agent's own words. */
export function withTellingMessage(project: Context, git: UserGit, draft: DraftCommit): DraftCommit {
  const { turn, checkpoint, paths = [] } = draft;
  if (!turn || (turn.prompt !== undefined && !saysNothing(turn.prompt))) return draft;
  const reply = () => replyOf(project.transcripts, turn) ?? checkpoint.reply;
  const message = ownCommitMessage(project, git, turn) ?? gistOf(reply()) ?? `Change ${listPaths(paths, 3)}`;
  return { ...draft, message };
}

const FIELDS: Readonly<Record<string, (draft: DraftCommit) => string>> = {
  prompt: ({ turn, message }) => turn?.prompt ?? message,
  subject: ({ message }) => headline(message, 72),
  reply: ({ checkpoint }) => checkpoint.reply ?? '',
  agent: ({ checkpoint }) => checkpoint.anchor?.agent ?? '',
  id: ({ checkpoint }) => checkpoint.id,
  time: ({ checkpoint }) => checkpoint.time,
};

export function messageOf(draft: DraftCommit, template: string | undefined): string {
  const field = (whole: string, name: string): string => {
    if (Object.hasOwn(FIELDS, name)) return FIELDS[name]?.(draft) ?? '';
    throw new UsageError(
      `The template has no field ${whole}.`,
      `The fields are: ${Object.keys(FIELDS)
        .map((known) => `{${known}}`)
        .join(', ')}.`,
    );
  };
  const text = draft.message.trim();
  const usual =
    (text.split('\n', 1)[0] ?? '').length > 72 ? `${headline(text, 72)}\n\n${text}` : text.replace(/\n+/, '\n\n');
  return printableLines(template?.replace(/\{(\w+)\}/g, field) ?? usual).trim() || 'An empty prompt';
}
