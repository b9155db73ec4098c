// The installed hook line names a small script in our data folder, and that script finds Node and the package. So the
// line is the same for every version, Node and machine.
import fs from 'node:fs';
import { join } from 'node:path';
import packageJson from '../../../package.json';
import { makePrivateFolder, readIfFile, replaceFile } from '../../base/files.ts';
import { dataFolder, type Host } from '../../base/host.ts';

export const VERSION: string = packageJson.version;

/** Under dash a missing script exits 2, which would block the agent's tool. */
export function hookCommand(agent: string): string {
  return `/bin/sh "\${XDG_DATA_HOME:-$HOME/.local/share}/rewind-tui/hook.sh" ${agent} >/dev/null 2>&1; exit 0`;
}

export const isOurCommand = (command: unknown): boolean =>
  typeof command === 'string' && command.includes('/rewind-tui/hook.sh" ');

export const launcherFiles = (host: Host) => ({
  script: join(dataFolder(host), 'hook.sh'),
  pointer: join(dataFolder(host), 'installed'),
});

function writeIfDifferent(file: string, content: Buffer): void {
  if (!readIfFile(file)?.equals(content)) replaceFile(file, content, { flush: true });
}

export function installLauncher(host: Host): void {
  const { script, pointer } = launcherFiles(host);
  makePrivateFolder(dataFolder(host));
  writeIfDifferent(pointer, Buffer.from(`${host.node}\n${host.packageRoot}\n${VERSION}\n`));
  writeIfDifferent(script, fs.readFileSync(join(host.packageRoot, 'hooks/entry.sh')));
}

/** Points installed hooks at this copy, if the one that they use has gone or is older. */
export function mendLauncher(host: Host): void {
  const [node, packageRoot, version] = readIfFile(launcherFiles(host).pointer)?.toString().split('\n') ?? [];
  if (!node || !packageRoot || !version) return;
  const isGone = !fs.existsSync(node) || !fs.existsSync(join(packageRoot, 'hooks/launcher.sh'));
  if (isGone || (version !== VERSION && version.localeCompare(VERSION, 'en', { numeric: true }) < 0))
    installLauncher(host);
}
