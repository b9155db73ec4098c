// Describes where and how an agent lists its hooks in JSON settings. `hook-table.ts` makes an installer from that.
//
//   "hooks": {                                                        the table
//     "PreToolUse": [                                                 a slot: one event's list of groups
//       { "matcher": "Write|Edit", "hooks": [{ "command": "…" }] }    a group, with one hook
//     ]
//   }

import { join } from 'node:path';
import type { Host } from '../../../base/host.ts';
import type { Installer, InstallScope, NoteTrigger, Obstacle } from '../installer.ts';

export interface InstalledHook {
  readonly file: string;
  readonly scope: InstallScope;
  readonly event: string;
  /** The place of its group in the event's list, and its own place in that group. */
  readonly position: readonly (string | number)[];
  readonly command: string;
}

/** A file, and the path in it to the table of events. */
export interface HookTable {
  readonly file: string;
  readonly path: readonly string[];
}

/** A file, and the path in it to one event's list of groups. */
export interface HookSlot extends HookTable {
  readonly matcher?: string;
}

export interface HookLayout
  extends Pick<Installer, 'homeFolder' | 'homeVariable' | 'nextStep' | 'nextStepAfterUpgrade' | 'whenSilent'> {
  readonly agent: string;
  /** Every table that may hold hooks at a scope. */
  tables(host: Host, scope: InstallScope): HookTable[];
  /** Where our hooks belong, so that they run and switch off none of the user's. */
  slots(host: Host, scope: InstallScope): HookSlot[];
  /** In the agent's own unit. */
  readonly timeout: number;
  /** The events for which the agent allows only less than that. */
  readonly longestTimeouts?: Readonly<Record<string, number>>;
  /** The settings that keep the agent from running some hooks of ours. */
  turnedOff(host: Host, project: string | null, hooks: readonly InstalledHook[]): Obstacle[];
  /** The agent runs a command once for an event, however many settings files list it. */
  readonly mergesEqualHooks?: boolean;
  /** The agent's names for the events at which our line may print. */
  readonly noteEvents: Readonly<Record<NoteTrigger, string>>;
  /** The event that tells of a wait for permission. */
  readonly permissionEvent?: string;
  /** The events that follow an edit, and the tools that a matcher may name for one. */
  readonly afterEdits: { readonly events: readonly string[]; readonly tools: readonly string[] };
  /** The tables that apply in a project although we never install in them. */
  otherTables?(host: Host, project: string): HookTable[];
}

interface SingleFile {
  homeFolder(host: Host): string;
  /** The name of the agent's folder in a project. */
  readonly folder: string;
  readonly file: string;
  /** Each event, with its matcher if it needs one. */
  events(host: Host): Readonly<Record<string, string | undefined>>;
}

/** The layout of an agent that keeps its table under `hooks` in one file, in its own folder or the project's. */
export function singleFileLayout(layout: SingleFile): Pick<HookLayout, 'homeFolder' | 'tables' | 'slots'> {
  const { homeFolder, folder, file, events } = layout;
  const fileAt = (host: Host, scope: InstallScope) => join(scope ? join(scope, folder) : homeFolder(host), file);
  return {
    homeFolder,
    tables: (host, scope) => [{ file: fileAt(host, scope), path: ['hooks'] }],
    slots: (host, scope) =>
      Object.entries(events(host)).map(([event, matcher]) => ({
        file: fileAt(host, scope),
        path: ['hooks', event],
        matcher,
      })),
  };
}

/** Events that need no matcher, from their names separated by spaces. */
export const unmatched = (events: string): Record<string, undefined> =>
  Object.fromEntries(events.split(' ').map((event) => [event, undefined]));
