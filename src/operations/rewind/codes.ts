// All that a plan or its outcome has to tell the user, as tagged values. `apps/wording/` puts them into words.

import type { Copied } from '../../adapters/terminals/clipboard.ts';
import type { Party } from '../../model/ownership.ts';
import type { AgentSettings, GitHead } from '../../store/entries.ts';
import type { CheckpointId } from '../../store/ids.ts';
import type { Omission, Omitted } from '../../store/private-files.ts';
import type { RestartObstacle } from '../agents/live-sessions.ts';
import type { LostAgent } from '../agents/lost-agent.ts';
import type { GitLeft, GitRefusal } from './git/plan-git.ts';
import type { ConversationNote } from './plan-conversation.ts';

/** Something that is not being deleted stands where a file should be. */
export type Blockage = { readonly kind: 'not-a-folder'; readonly path: string } | { readonly kind: 'folder-in-place' };

/** Why a merge could not settle a file. Only `same-lines` is written with markers. */
export type Conflict = { readonly kind: 'same-lines' | 'deleted-and-changed' | 'not-text' } | Blockage;

/** Why an ignored file goes back only if it is named. With `files`, the path is a folder that stands for so many. */
export type PrivateReason = { readonly kind: 'private'; readonly files?: number } & (
  | { readonly cause: 'changed-by'; readonly party: Party }
  | { readonly cause: 'changed-since' | 'not-made-by-edit' }
);

/** An edit tool wrote to a path that is not in the project. */
export interface OutsideEdit {
  readonly path: string;
  /** Another project that holds it, with its checkpoint from just before. */
  readonly heldBy?: { readonly project: string; readonly checkpoint: CheckpointId };
}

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

export type PlanNote =
  /** Changes that are not the agent's stay, by default. */
  | { readonly kind: 'spared' }
  /** Changes to these files stay, although they may be the agent's. */
  | { readonly kind: 'in-doubt'; readonly paths: readonly string[] }
  /** The rewound steps changed or deleted these, which no checkpoint holds and nothing can make again. */
  | { readonly kind: 'lost'; readonly paths: readonly Omitted[] }
  /** Changes that are not the agent's go back with the whole project. */
  | { readonly kind: 'users-edits-go'; readonly paths: readonly string[]; readonly isUncertain: boolean }
  | { readonly kind: 'other-sessions-go'; readonly paths: readonly string[] }
  | { readonly kind: 'undoes'; readonly description: string }
  /** The operation that it takes back had a part in that project too, which `command` would take back there. */
  | { readonly kind: 'part-elsewhere'; readonly project: string; readonly command: string }
  /** Since the target, the agent has changed files in that project too. This is its checkpoint from before. */
  | { readonly kind: 'work-elsewhere'; readonly project: string; readonly checkpoint: CheckpointId }
  | { readonly kind: 'takes-later-work' }
  /** The target is older than the first capture of these ignored files. */
  | { readonly kind: 'first-capture'; readonly paths: readonly string[] }
  | { readonly kind: 'no-longer-ignored'; readonly paths: readonly string[] }
  /** Ignored paths that were not captured, and have gone since. */
  | { readonly kind: 'vanished'; readonly paths: readonly Omitted[] }
  /** The target does not hold these private files, and may well have had them. */
  | { readonly kind: 'private-unknown'; readonly paths: readonly string[] }
  /** The target did not capture these private files. They have gone since, and a later checkpoint holds them. */
  | { readonly kind: 'recorded-later'; readonly paths: readonly string[]; readonly checkpoint: CheckpointId }
  /** A file or folder that was named had been deleted before the target. This is the last checkpoint that holds it. */
  | { readonly kind: 'recorded-earlier'; readonly path: string; readonly checkpoint: CheckpointId }
  /** A file or folder that was named is missing now. This is the last checkpoint that holds it, and the target's differs. */
  | { readonly kind: 'newer-version'; readonly path: string; readonly checkpoint: CheckpointId }
  /** The target's copy of each of these databases may be unsound, or lack its last transactions. */
  | { readonly kind: 'database-doubtful'; readonly paths: readonly string[] }
  | { readonly kind: 'lockfiles'; readonly paths: readonly string[] }
  | { readonly kind: 'outside'; readonly edits: readonly OutsideEdit[] }
  | { readonly kind: 'nothing-in-common' }
  | { readonly kind: 'conflict-markers' }
  | { readonly kind: 'merged-already' }
  | { readonly kind: 'notes-off' }
  | { readonly kind: 'stays-staged'; readonly paths: readonly string[] }
  | { readonly kind: 'files-stay'; readonly branch: string; readonly tip: CheckpointId }
  | { readonly kind: 'repository-gone' }
  | { readonly kind: 'worktree-returns'; readonly branch: string | null }
  /** The undo of its return leaves it, since it has been worked in. */
  | { readonly kind: 'worktree-stays' }
  /** The rewound turns worked in that place too, and something else has deleted it. */
  | { readonly kind: 'place-gone'; readonly project: string; readonly checkpoint: CheckpointId }
  /** A command moved to that place as it ran, so no checkpoint there is from before it. */
  | { readonly kind: 'entered-late'; readonly project: string }
  /** Recording began in the middle of the target's turn. */
  | { readonly kind: 'began-mid-turn' }
  | { readonly kind: 'git-refused'; readonly cause: GitRefusal }
  /** HEAD stays where it is, with so many commits that the target lacks. */
  | {
      readonly kind: 'head-moved';
      readonly from: GitHead;
      readonly to: GitHead;
      readonly commits: number;
      readonly heldUpBy?: GitLeft;
    }
  | { readonly kind: 'git-operation-ended'; readonly operation: string }
  | { readonly kind: 'nested-repositories'; readonly paths: readonly string[] }
  | { readonly kind: 'other-agent-works'; readonly agent: string }
  | { readonly kind: 'jobs-end'; readonly jobs: readonly string[] }
  | { readonly kind: 'queue-dropped'; readonly agent: string }
  /** A move as it runs would not bring these back. So it is restarted, or if that cannot be done, they stay. */
  | {
      readonly kind: 'restarted-for' | 'setup-stays';
      readonly agent: string;
      readonly differences: readonly Difference[];
    }
  | ConversationNote;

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
