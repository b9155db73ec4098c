// Decides who made the changes between two snapshots, from the steps that were open in between.
import { decodeTime } from 'ulid';
import { HOUR } from '../../base/durations.ts';
import { isRunning } from '../../base/processes.ts';
import type { Authorship, CheckpointId } from '../../store/entries.ts';
import { knownAgents } from '../../store/live-agents.ts';
import type { Store } from '../../store/store.ts';
import type { OpenStep, SessionState } from '../../store/summary.ts';

/** Someone who was at work. */
export interface Claim {
  readonly by: 'agent' | 'rewind';
  readonly conversation?: string;
  readonly turn?: CheckpointId;
  readonly step?: CheckpointId;
  /** Without a list, it claims whatever changed. */
  readonly paths?: ReadonlySet<string>;
  /** Its agent died at some unknown moment, so what changed may be anyone's. */
  readonly lapsed?: string;
}

const PATHS_LISTED = 200;
/** For a step whose process is unknown. No tool call is given this long. */
const LONGEST_STEP = 2 * HOUR;

export function stepClaim(
  conversation: string,
  { id, turn, tool }: Pick<OpenStep, 'turn' | 'tool'> & { id?: string },
): Claim {
  return { by: 'agent', conversation, turn, step: id, paths: tool.kind === 'shell' ? undefined : new Set(tool.paths) };
}

function claimsOf({ conversation, steps, turn, activity }: SessionState): Claim[] {
  const wholeTurn: Claim[] =
    turn?.coarse && activity === 'working' ? [{ by: 'agent', conversation, turn: turn.id }] : [];
  return [...wholeTurn, ...steps.map((step) => stepClaim(conversation, step))];
}

/** The claims that are open now. `speaking` is a session that is known to be alive. */
export function openClaims(store: Store, now: number, speaking?: string): Claim[] {
  return store.summary().sessions.flatMap((state) => {
    const claims = claimsOf(state);
    const { session } = state.anchor;
    const since = claims.at(-1)?.step ?? claims.at(-1)?.turn;
    if (!since || session === speaking) return claims;
    const processes = knownAgents(store).filter((agent) => agent.session === session);
    const isAlive = processes.length > 0 ? processes.some(isRunning) : now - decodeTime(since) < LONGEST_STEP;
    return isAlive ? claims : claims.map((claim) => ({ ...claim, lapsed: session }));
  });
}

export type Author = Omit<Authorship, 'files' | 'paths'>;

function authorOf(claims: readonly Claim[], otherwise: 'user' | 'git'): Author {
  const latest = claims.at(-1);
  if (!latest) return { by: otherwise };
  const among = [...new Set(claims.flatMap(({ conversation }) => conversation ?? []))];
  if (latest.by === 'agent' && (among.length > 1 || latest.lapsed)) return { by: 'uncertain', among };
  return { by: latest.by, conversation: latest.conversation, turn: latest.turn, step: latest.step };
}

/** A step that names a path has a better claim to it than one that was merely running. */
export function attribute(paths: readonly string[], claims: readonly Claim[], headMoved: boolean): Authorship[] {
  const unnamed = authorOf(
    claims.filter((claim) => !claim.paths),
    headMoved ? 'git' : 'user',
  );
  return groupByAuthor(paths, (path) => {
    const naming = claims.filter((claim) => claim.paths?.has(path));
    return naming.length > 0 ? authorOf(naming, 'user') : unnamed;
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
