// The installed hook line names a small script in our data folder, and that script finds Node and the package. So the
// line is the same for every version and Node, and unless XDG_DATA_HOME is unusual, for every machine.

import { dirname, isAbsolute, join } from 'node:path';
import { dataFolder, type Host, tildePath } from '../../../base/host.ts';
import type { InstallScope } from '../installer.ts';

const DEFAULT_BASE = '$HOME/.local/share';
const baseOr = (fallback: string): string => `\${XDG_DATA_HOME:-${fallback}}`;

/** The part of a line that says which folder holds ours, in each form that `baseFor` gives. */
const BASE = /(?<=^\/bin\/sh ")(?:\$\{XDG_DATA_HOME:-([^}]*)\}|\$HOME\/\.local\/share)(?=\/rewind-tui\/hook\.sh" )/;

/** Under dash a missing script exits 2, which would block the agent's tool. So the line ends with `exit 0`. */
export function hookCommand(agent: string): string {
  return `/bin/sh "${baseOr(DEFAULT_BASE)}/rewind-tui/hook.sh" ${agent} >/dev/null 2>&1; exit 0`;
}

/**
 * The line for the events that may print. It keeps the agent's standard output as descriptor 9, to which only a reply
 * is ever written, so that whatever else a program prints still goes nowhere.
 *
 * A container may get the agent's settings and a new data folder. The command on the PATH then writes the script again.
 */
export function printingHookCommand(agent: string): string {
  const withoutScript = `rewind-tui hook --agent ${agent} --set-up >/dev/null 2>&1`;
  return hookCommand(agent)
    .replace(' >/dev/null', ' notes 9>&1 >/dev/null')
    .replace('; exit', ` || ${withoutScript}; exit`);
}

export const isOurCommand = (command: unknown): boolean =>
  typeof command === 'string' && command.includes('/rewind-tui/hook.sh" ');

function baseFor(host: Host, scope: InstallScope): string {
  const { XDG_DATA_HOME: variable } = host.env;
  // The program ignores a relative value, which is invalid. A shell would use it, so the line must not read the
  // variable.
  if (variable && !isAbsolute(variable)) return DEFAULT_BASE;
  // An agent that is started from an editor or the Dock may not have the variable, so the line has its value as the
  // default. That is not done in a project's settings, which other machines share, nor for a path that would need
  // quoting, which the agents handle differently.
  const folder = tildePath(host, dirname(dataFolder(host)));
  const isPlain = /^~?[\p{L}\p{N} _.,@+/-]*$/u.test(folder);
  return baseOr(scope === null && isPlain ? folder.replace(/^~/, '$HOME') : DEFAULT_BASE);
}

/** The line, made to lead to the data folder that the program uses. */
export const leadingHere = (command: string, host: Host, scope: InstallScope): string =>
  command.replace(BASE, () => baseFor(host, scope));

export const withoutFolder = (command: string): string => command.replace(BASE, '');

/** Whether two lines differ in nothing but where they lead. */
export const isSameCall = (a: string, b: string): boolean => withoutFolder(a) === withoutFolder(b);

/**
 * The folder that a line leads to in this environment, if that is not our data folder. Null for a line that the user
 * wrote.
 */
export function wrongFolderOf(command: string, host: Host): string | null {
  const match = BASE.exec(command);
  if (!match) return null;
  const [written, fallback] = match;
  const variable = fallback === undefined ? undefined : host.env.XDG_DATA_HOME;
  const folder = join(variable || (fallback ?? written).replace(/^\$HOME/, () => host.home), 'rewind-tui');
  return folder === dataFolder(host) ? null : folder;
}
