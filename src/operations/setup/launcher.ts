// The script that every installed hook line runs, and the file beside it that says where Node and the package are.

import fs from 'node:fs';
import { join } from 'node:path';
import packageJson from '../../../package.json';
import { makePrivateFolder, readIfFile, replaceFile } from '../../base/files.ts';
import { dataFolder, type Host } from '../../base/host.ts';
import { isOlderVersion } from '../../base/versions.ts';

export const VERSION: string = packageJson.version;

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
  const isOlder = isOlderVersion(version, VERSION);
  if (isGone || isOlder) installLauncher(host);
}
