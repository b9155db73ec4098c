// Why a file is left, why a plan is held up, and what became of the agent. `apps/wording/` puts them into words.

import type { Copied } from '../../adapters/terminals/clipboard.ts';
import type { Party } from '../../model/ownership.ts';
import type { AgentSettings } from '../../store/entries.ts';
import type { Omission } from '../../store/private-files.ts';
import type { RestartObstacle } from '../agents/live-sessions.ts';
import type { LostAgent } from '../agents/lost-agent.ts';

/** Something that is not being deleted stands where a file should be. */
export type Blockage = { readonly kind: 'not-a-folder'; readonly path: string } | { readonly kind: 'folder-in-place' };

/** Why a merge could not settle a file. Only `same-lines` is written with markers. */
export type Conflict = { readonly kind: 'same-lines' | 'deleted-and-changed' | 'not-text' } | Blockage;

/** Why an ignored file goes back only if it is named. With `files`, the path is a folder that stands for so many. */
export type PrivateReason = { readonly kind: 'private'; readonly files?: number } & (
  | { readonly cause: 'changed-by'; readonly party: Party }
  | { readonly cause: 'changed-since' | 'not-made-by-edit' }
);

/** Why a file is left as it is. A `cause` is what the scanner or the writer noted of that path. */
export type LeftReason =
  | { readonly kind: 'not-captured' | 'not-captured-then' | 'write-failed'; readonly cause: string }
  | { readonly kind: 'excepted' | 'keeps-changing' | 'opt-out' }
  /** No checkpoint holds it, but its size or time differs from the target's. */
  | { readonly kind: 'changed-uncaptured'; readonly omission: Omission }
  | { readonly kind: 'changed-by'; readonly party: Party }
  | { readonly kind: 'conflict'; readonly conflict: Conflict }
  | PrivateReason
  | { readonly kind: 'not-captured-now'; readonly omission: Omission }
  | { readonly kind: 'database-open'; readonly pid: number; readonly program: string }
  /** One of a database's files cannot go back, so none does. */
  | { readonly kind: 'database-part'; readonly path: string; readonly cause: string }
  | Blockage;

/** Something that an agent has now, and had otherwise at the target. */
export interface Difference {
  readonly name: keyof AgentSettings | 'folder';
  readonly now: string;
  readonly wanted: string;
}

/** Why a plan cannot be executed as it stands. */
export type Obstacle =
  | { readonly kind: 'git-busy'; readonly operation: string }
  | { readonly kind: 'same-lines'; readonly paths: readonly string[] }
  | { readonly kind: 'agent-working' | 'session-in-use'; readonly agent: string; readonly reason: RestartObstacle };

/** What became of the agent. */
export type Resumption = { readonly agent: string } & (
  | { readonly kind: 'still-running' | 'not-restarted' | 'digest-waits' }
  /** It is moved once the command that was typed into it has ended. */
  | { readonly kind: 'about-to-move' }
  | LostAgent
  /** It kept running, and its plugin took it to the session. */
  | { readonly kind: 'moved'; readonly prompt: 'none' | 'filled-in' }
  | { readonly kind: 'switch-inside'; readonly command: string; readonly copied: Copied | null }
  /** `way` is a link or a command. */
  | { readonly kind: 'open-in-app'; readonly way: string }
  | { readonly kind: 'in-background'; readonly stopCommand: readonly string[] }
  /** Its command was run, and it has not ended, but no hook has come from it. Under `run`, `pane` is null. */
  | { readonly kind: 'started-unseen'; readonly pane: string | null }
  | {
      readonly kind: 'restarted';
      readonly pane: string | null;
      readonly prompt: 'none' | 'filled-in';
      readonly whyNotMoved?: string;
    }
  | {
      readonly kind: 'restarted-with-buffer';
      readonly pane: string | null;
      readonly prompt: string;
      readonly copied: Copied | null;
    }
);
