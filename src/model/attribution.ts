// Divides the files that changed between two snapshots among those who were at work in between.
//
// An edit tool claims the paths that it names, and a shell command claims whatever changes while it runs. Say that
// Claude is editing `a.ts` while Codex runs `make`, and `a.ts` and `out.js` change. `a.ts` is Claude's, since a claim by
// name beats a claim to everything, and `out.js` is Codex's. Had both been running commands, both files would be
// `uncertain`. With nobody at work they are the user's, or git's if HEAD moved.

import type { Authorship, GitEffect } from '../store/entries.ts';
import type { CheckpointId, ConversationId, SessionId } from '../store/ids.ts';

/** Someone who was at work. */
export interface Claim {
  readonly by: 'agent' | 'rewind';
  readonly conversation?: ConversationId;
  readonly turn?: CheckpointId;
  readonly step?: CheckpointId;
  /** Without a list, it claims whatever changed. */
  readonly paths?: ReadonlySet<string>;
  /** If given, it claims only the paths for which this is true. */
  readonly only?: (path: string) => boolean;
  /** It may not have been running, so what it claims may as well be the user's. */
  readonly isDoubtful?: boolean;
  /** It counts only for files that nobody else claims. */
  readonly isWeak?: boolean;
  /** Its command can move git's HEAD. */
  readonly movesHead?: boolean;
  readonly git?: readonly GitEffect[];
  /** Given with `git`. */
  readonly command?: string;
  /** This session's agent died at some unknown moment, so what changed may be anyone's. */
  readonly deadSession?: SessionId;
}

const PATHS_LISTED = 200;
export type Author = Omit<Authorship, 'files' | 'paths'>;

function claimant(claims: readonly Claim[], otherwise: 'user' | 'git'): Author {
  const latest = claims.findLast(({ isDoubtful }) => !isDoubtful) ?? claims.at(-1);
  if (!latest) return { by: otherwise };
  const among = [...new Set(claims.flatMap(({ conversation }) => conversation ?? []))];
  if (latest.by === 'agent' && (among.length > 1 || latest.deadSession || claims.every(({ isDoubtful }) => isDoubtful)))
    return { by: 'uncertain', among };
  return { by: latest.by, conversation: latest.conversation, turn: latest.turn, step: latest.step };
}

/**
 * `cameWithHead` is given if git's HEAD has moved, and tells the files that differ between its two commits. `ignored`
 * are the paths that git ignores, and so does not touch when it moves.
 */
export function attribute(
  paths: readonly string[],
  claims: readonly Claim[],
  cameWithHead?: (path: string) => boolean,
  ignored: ReadonlySet<string> = new Set(),
): Authorship[] {
  const strong = claims.filter(({ isWeak }) => !isWeak);
  const ranks = [
    strong.filter((claim) => claim.paths),
    strong.filter((claim) => !claim.paths),
    claims.filter(({ isWeak }) => isWeak),
  ];
  const isMoveClaimed = claims.some(({ movesHead }) => movesHead);
  return groupByAuthor(paths, (path) => {
    const covers = (claim: Claim) => (claim.paths?.has(path) ?? true) && (claim.only?.(path) ?? true);
    const best = ranks.map((rank) => rank.filter(covers)).find(({ length }) => length > 0) ?? [];
    // Somebody used git in another terminal while a command ran. Either of them may have written this file.
    const isContested = cameWithHead && !isMoveClaimed && best.length > 0 && !best[0]?.paths && cameWithHead(path);
    return claimant(
      isContested ? best.map((claim) => ({ ...claim, isDoubtful: true })) : best,
      cameWithHead && !ignored.has(path) ? 'git' : 'user',
    );
  });
}

export function groupByAuthor(paths: readonly string[], authorFor: (path: string) => Author): Authorship[] {
  const groups = new Map<string, { author: Author; paths: string[] }>();
  for (const path of paths) {
    const author = authorFor(path);
    const key = JSON.stringify(author);
    const group = groups.get(key) ?? { author, paths: [] };
    group.paths.push(path);
    groups.set(key, group);
  }
  // The largest group need not list all its paths: they are the ones that the others do not.
  return [...groups.values()]
    .sort((a, b) => b.paths.length - a.paths.length)
    .map(({ author, paths: own }, index) => ({
      ...author,
      files: own.length,
      paths: index === 0 ? own.slice(0, PATHS_LISTED) : own,
      isAbridged: (index === 0 && own.length > PATHS_LISTED) || undefined,
    }));
}

/** The conversation that has moved git's HEAD, if a step of one can have. */
export const headMover = (claims: readonly Claim[]): ConversationId | undefined =>
  claims.findLast(({ movesHead, isDoubtful }) => movesHead && !isDoubtful)?.conversation;
