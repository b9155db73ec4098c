// Gives a scratch copy the project's installed dependencies. They are copied, since a test run writes caches in them, and
// through a link a package would find the real project's workspaces.

import fs from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { setImmediate } from 'node:timers/promises';
import { holdsDependencies } from '../../adapters/workspace/private/regenerable.ts';
import { isMissing } from '../../base/errors.ts';
import { isWithin } from '../../base/project-paths.ts';

/** A folder of the user's, and the folder that takes its place in the scratch copy. */
export type Move = readonly [from: string, to: string];

/** Launch scripts and Python's editable installs name the project by its whole path. */
const NAMES_PROJECT = /\/\.?bin\/[^/]+$|\.(pth|egg-link)$|\/__editable__[^/]*\.py$|\/pyvenv\.cfg$/;
const LARGEST_SCRIPT = 256 * 1024;

export function isDependencyFolder(root: string, path: string): boolean {
  const isNamed = path.split('/').some(holdsDependencies) || fs.existsSync(join(root, path, 'pyvenv.cfg'));
  return isNamed && fs.statSync(join(root, path), { throwIfNoEntry: false })?.isDirectory() === true;
}

/** Changes each mention of one folder in a text to the other. */
export function withMove(text: string, [from, to]: Move): string {
  const literal = from.replace(/[^\w/]/g, '\\$&');
  return text.replace(new RegExp(`(?<![\\w.-])${literal}(?![\\w.-])`, 'g'), () => to);
}

/** What a link at `path` has to say in the copy: it follows the first move that covers its target. */
export function relinked(path: string, target: string, moves: readonly Move[]): string {
  const absolute = resolve(dirname(path), target);
  const [from = '', to = ''] = moves.find(([folder]) => isWithin(absolute, folder)) ?? [];
  return to + absolute.slice(from.length);
}

function copyFile(from: string, to: string, project: Move): void {
  fs.copyFileSync(from, to, fs.constants.COPYFILE_FICLONE);
  if (!NAMES_PROJECT.test(from)) return;
  const { size, mode } = fs.statSync(to);
  const data = size <= LARGEST_SCRIPT ? fs.readFileSync(to) : null;
  if (!data?.includes(project[0]) || data.includes(0)) return;
  fs.rmSync(to);
  fs.writeFileSync(to, withMove(data.toString(), project), { mode });
}

export async function copyDependencies(project: Move, path: string, signal: AbortSignal): Promise<void> {
  // The folder itself may be a link to an installation elsewhere.
  const own: Move = [fs.realpathSync(join(project[0], path)), join(project[1], path)];
  const copyEntry = async (from: string, to: string, entry: fs.Dirent): Promise<void> => {
    if (entry.isSymbolicLink()) fs.symlinkSync(relinked(from, fs.readlinkSync(from), [own, project]), to);
    else if (entry.isFile()) copyFile(from, to, project);
    else if (entry.isDirectory() && basename(from) !== '.cache') await copyFolder(from, to);
  };
  const copyFolder = async (from: string, to: string): Promise<void> => {
    await setImmediate(undefined, { signal });
    fs.mkdirSync(to, { recursive: true });
    for (const entry of fs.readdirSync(from, { withFileTypes: true })) {
      // An agent may be deleting files in the real folder while it is copied.
      await copyEntry(join(from, entry.name), join(to, entry.name), entry).catch((error) => {
        if (!isMissing(error)) throw error;
      });
    }
  };
  await copyFolder(...own);
}
