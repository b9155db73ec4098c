// The file that `init` puts among an agent's plugins. It only finds the package and loads the real plugin from there, so
// it is the same for every version, and does nothing once the package has gone.

import { dirname, isAbsolute, join, relative, resolve } from 'node:path';
import { dataFolder, type Host } from '../../../base/host.ts';
import { isWithin } from '../../../base/project-paths.ts';
import { parseChecked, TEXT } from '../../../base/saved-state.ts';
import type { OwnedText } from '../hooks/owned-file.ts';
import type { InstallScope, NoteTrigger, Reply } from '../installer.ts';

const BASE = /(?<=^const usual = )".*"(?=;$)/m;

/** An agent may be started without XDG_DATA_HOME, so its value is remembered. A project's file is for other machines too. */
function usualBase(host: Host, scope: InstallScope): string {
  const base = dirname(dataFolder(host));
  if (scope !== null) return '.local/share';
  return isWithin(base, host.home) ? relative(host.home, base) : base;
}

function wrongFolderOf(text: string, host: Host): string | null {
  const usual = parseChecked(BASE.exec(text)?.[0] ?? '', TEXT);
  if (usual === null || isAbsolute(host.env.XDG_DATA_HOME ?? '')) return null;
  const folder = join(resolve(host.home, usual), 'rewind-tui');
  return folder === dataFolder(host) ? null : folder;
}

/** A text in which `write` puts the line `usual`. That declares the folder which holds our data folder, from the home. */
export function namingDataFolder(write: (host: Host, usual: string) => string): OwnedText {
  return {
    write: (host, scope) => write(host, `const usual = ${JSON.stringify(usualBase(host, scope))};`),
    wrongFolderOf,
    essenceOf: (text) => text.replace(BASE, ''),
  };
}

/** `exported` is the code of the file's default export. It can use `folder`, and `plugin`, which may resolve to null. */
export function pluginLoader(agent: string, exported: string): OwnedText {
  const write = (_: Host, usual: string) => `\
// Written by \`rewind-tui init\`, and removed by \`rewind-tui uninstall\`. Without that package, it does nothing.
import { readFile } from 'node:fs/promises';
import { homedir } from 'node:os';
import { resolve } from 'node:path';
import { pathToFileURL } from 'node:url';

${usual}
const moved = process.env.XDG_DATA_HOME;
const folder = resolve(homedir(), moved?.startsWith('/') ? moved : usual, 'rewind-tui');
const plugin = readFile(resolve(folder, 'installed'), 'utf8')
  .then((text) => import(pathToFileURL(resolve(text.split('\\n')[1], 'dist/plugins/${agent}.mjs')).href))
  .catch(() => null);

export default ${exported};
`;
  return namingDataFolder(write);
}

/** Our own plugin reads the reply, so it is the notes as they are. */
export const replyToPlugin = (_: NoteTrigger, notes: Reply): string => JSON.stringify(notes);
