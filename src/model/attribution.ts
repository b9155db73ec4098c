// Divides the files that changed between two snapshots among those who were at work in between.
//
// An edit tool claims the paths that it names, and a shell command claims whatever changes while it runs. Say that
// Claude is editing `a.ts` while Codex runs `make`, and `a.ts` and `out.js` change. `a.ts` is Claude's, since a claim by
// name beats a claim to everything, and `out.js` is Codex's. Had both been running commands, both files would be
// `uncertain`. With nobody at work they are the user's, or git's if HEAD moved.

import type { Authorship } from '../store/entries.ts';
import type { CheckpointId, ConversationId, SessionId } from '../store/ids.ts';

/** Someone who was at work. */
export interface Claim {
  readonly by: 'agent' | 'rewind';
  readonly conversation?: ConversationId;
  readonly turn?: CheckpointId;
  readonly step?: CheckpointId;
  /** Without a list, it claims whatever changed. */
  readonly paths?: ReadonlySet<string>;
  /** This session's agent died at some unknown moment, so what changed may be anyone's. */
  readonly deadSession?: SessionId;
}

const PATHS_LISTED = 200;
export type Author = Omit<Authorship, 'files' | 'paths'>;

function claimant(claims: readonly Claim[], otherwise: 'user' | 'git'): Author {
  const latest = claims.at(-1);
  if (!latest) return { by: otherwise };
  const among = [...new Set(claims.flatMap(({ conversation }) => conversation ?? []))];
  if (latest.by === 'agent' && (among.length > 1 || latest.deadSession)) return { by: 'uncertain', among };
  return { by: latest.by, conversation: latest.conversation, turn: latest.turn, step: latest.step };
}

/** A step that names a path has a better claim to it than one that was merely running. */
export function attribute(paths: readonly string[], claims: readonly Claim[], headMoved: boolean): Authorship[] {
  const unnamed = claimant(
    claims.filter((claim) => !claim.paths),
    headMoved ? 'git' : 'user',
  );
  return groupByAuthor(paths, (path) => {
    const naming = claims.filter((claim) => claim.paths?.has(path));
    return naming.length > 0 ? claimant(naming, 'user') : unnamed;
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
    }));
}
