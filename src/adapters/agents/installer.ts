// How an agent is made to call us: by entries in its settings, or by a file that is wholly ours, such as a plugin.
// An installer only reads and plans. The caller backs each file up, writes it, and keeps a receipt.

import type { Host } from '../../base/host.ts';

/** A project's folder for that project's settings, or null for the user's own. */
export type InstallScope = string | null;

export interface FileEdit {
  readonly file: string;
  /** The folder that the user is told of in its place. */
  readonly shownAs?: string;
  /** Empty when there is no such file. */
  readonly before: string;
  /** Null deletes the file. */
  readonly after: string | null;
}

/** What `init` recorded when it first changed a file. */
export interface FileOrigin {
  /** The file did not exist before. */
  readonly wasCreated: boolean;
  /** A copy of the file from before, unless that copy is gone. */
  readonly backup: string | null;
  /** Nobody has changed the file since `init` wrote it. */
  readonly isAsInstalled: boolean;
}

export type OriginOf = (file: string) => FileOrigin | undefined;

/** A shell command and its input, which together do what the agent does when a session starts. */
export interface Trial {
  readonly command: string;
  readonly input: string;
}

export type Installation =
  | { readonly state: 'absent' }
  /** Installing again at that scope would add something. */
  | { readonly state: 'incomplete'; readonly scope: InstallScope }
  | {
      readonly state: 'installed';
      readonly file: string;
      readonly scope: InstallScope;
      /** What `init` would rewrite. */
      readonly differs: readonly string[];
      trialIn(project: string): Trial;
    };

/** Why hooks that are installed would not record, or would record twice. */
export type Obstacle =
  /** One of the agent's settings keeps it from calling us. */
  | { readonly kind: 'turned-off'; readonly file: string; readonly setting: string }
  /** The hook line leads to another data folder than the program uses. */
  | { readonly kind: 'misdirected'; readonly file: string; readonly scope: InstallScope; readonly folder: string }
  | { readonly kind: 'duplicated'; readonly event: string; readonly files: readonly string[] };

/** The events at which a hook may print. */
export type NoteTrigger = 'prompt' | 'session-start';

/** The notes that a hook passes back to the agent. */
export interface Reply {
  /** It goes to the model with the prompt. */
  readonly forModel?: string;
  /** It is shown inside the agent, and the model does not see it. */
  readonly forUser?: string;
}

export interface Installer {
  /** The user has hooks of their own that run after an edit, such as a formatter. */
  hasOwnHooksAfterEdits?(host: Host, project: string): boolean;
  /** The agent's own folder. Its presence shows that the user has this agent. */
  homeFolder(host: Host): string;
  /** The environment variable that moves that folder, if there is one. */
  readonly homeVariable?: string;
  /** What the user still has to do after `init`. */
  readonly nextStep: string;
  /** What the user has to do when `init` has changed hooks that were there already, if that is something else. */
  readonly nextStepAfterUpgrade?: string;
  /** What to look into when the agent has run, and no hook has arrived. */
  readonly whenSilent: string;
  /** What a hook prints to have the agent pass on notes. */
  reply(trigger: NoteTrigger, notes: Reply): string;
  /** Lists every file that the installation needs, also one that is right already. */
  planInstall(host: Host, scope: InstallScope): FileEdit[];
  /** Lists the files that hold something of ours, each without it. */
  planUninstall(host: Host, scope: InstallScope, originOf: OriginOf): FileEdit[];
  /** A quick test that starts no program. A file that cannot be read is reported, and counts as holding nothing. */
  isInstalled(host: Host, scope: InstallScope, onBroken: (error: unknown) => void): boolean;
  /** This only reads files, like `isInstalled`. */
  obstacles(host: Host, scopes: readonly InstallScope[]): Obstacle[];
  /** For an agent that gets a mod beside its hooks: whether that is installed at a scope, as this version has it. */
  hasMod?(host: Host, scope: InstallScope): boolean;
  /** A thorough look at all the scopes that apply in one place. It throws if a file cannot be read. */
  inspect(host: Host, scopes: readonly InstallScope[]): Installation;
}
