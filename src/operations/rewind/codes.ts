// All that a plan or its outcome has to tell the user, as tagged values. `apps/wording/` puts them into words.

import type { Copied } from '../../adapters/terminals/clipboard.ts';
import type { Party } from '../../model/ownership.ts';
import type { GitHead } from '../../store/entries.ts';
import type { CheckpointId } from '../../store/ids.ts';
import type { RestartObstacle } from './live-sessions.ts';
import type { ConversationNote } from './plan-conversation.ts';

/** Something that is not being deleted stands where a file should be. */
export type Blockage = { readonly kind: 'not-a-folder'; readonly path: string } | { readonly kind: 'folder-in-place' };

/** Why a merge could not settle a file. Only `same-lines` is written with markers. */
export type Conflict = { readonly kind: 'same-lines' | 'deleted-and-changed' | 'not-text' } | Blockage;

/** Why a file is left as it is. A `cause` is what the scanner or the writer noted of that path. */
export type LeftReason =
  | { readonly kind: 'not-captured' | 'not-captured-then' | 'write-failed'; readonly cause: string }
  | { readonly kind: 'excepted' | 'keeps-changing' }
  | { readonly kind: 'changed-by'; readonly party: Party }
  | { readonly kind: 'conflict'; readonly conflict: Conflict }
  | Blockage;

export type PlanNote =
  /** Only the owner's changes go back, though that was not asked for. */
  | { readonly kind: 'narrowed'; readonly cause: 'another-session' | 'head-moved'; readonly hasOwner: boolean }
  /** Changes that are not the agent's go back with the whole project. */
  | { readonly kind: 'users-edits-go'; readonly paths: readonly string[]; readonly isUncertain: boolean }
  | { readonly kind: 'other-sessions-go'; readonly paths: readonly string[] }
  | { readonly kind: 'undoes'; readonly description: string }
  | { readonly kind: 'takes-later-work' }
  /** The target is older than the first capture of these ignored files. */
  | { readonly kind: 'first-capture'; readonly paths: readonly string[] }
  | { readonly kind: 'no-longer-ignored'; readonly paths: readonly string[] }
  | { readonly kind: 'nothing-in-common' }
  | { readonly kind: 'conflict-markers' }
  | { readonly kind: 'merged-already' }
  | { readonly kind: 'files-stay'; readonly branch: string; readonly tip: CheckpointId }
  | { readonly kind: 'repository-gone' }
  | { readonly kind: 'head-moved'; readonly from: GitHead; readonly to: GitHead }
  | { readonly kind: 'commits-stay'; readonly commits: readonly string[]; readonly hasMore: boolean }
  | { readonly kind: 'other-agent-works'; readonly agent: string }
  | { readonly kind: 'jobs-end'; readonly agent: string; readonly jobs: readonly string[] }
  | ConversationNote;

/** Why a plan cannot be executed as it stands. */
export type Obstacle =
  | { readonly kind: 'git-busy'; readonly operation: string }
  | { readonly kind: 'agent-working' | 'session-in-use'; readonly agent: string; readonly reason: RestartObstacle };

/** What became of the agent. */
export type Resumption = { readonly agent: string } & (
  | { readonly kind: 'still-running' | 'not-restarted' | 'digest-waits' }
  | { readonly kind: 'restart-failed'; readonly cause: string }
  | { readonly kind: 'switch-inside'; readonly command: string; readonly copied: Copied | null }
  | { readonly kind: 'in-background'; readonly stopCommand: readonly string[] }
  /** Its command was run, and it has not ended, but no hook has come from it. Under `run`, `pane` is null. */
  | { readonly kind: 'started-unseen'; readonly pane: string | null }
  | { readonly kind: 'restarted'; readonly pane: string | null; readonly prompt: 'none' | 'filled-in' }
  | {
      readonly kind: 'restarted-with-buffer';
      readonly pane: string | null;
      readonly prompt: string;
      readonly copied: Copied | null;
    }
);
