// The script that every installed hook line runs, and the file beside it that says where Node and the package are.

import fs from 'node:fs';
import { dirname, isAbsolute, join } from 'node:path';
import packageJson from '../../../package.json';
import { makePrivateFolder, readIfFile, replaceFile, resolveLinks } from '../../base/files.ts';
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

/** Where the hooks' own copy of the package is, if they need one. */
export const keptPackage = (host: Host): string => join(dataFolder(host), 'package');

/** npx, `pnpm dlx` and bunx run a package from a cache, which may be emptied at any time. */
export const isInCache = ({ packageRoot }: Host): boolean => /\/(_npx|pnpm\/dlx|bunx-[^/]*)\//.test(packageRoot);

function keepPackage(host: Host): string {
  const copy = keptPackage(host);
  const next = fs.mkdtempSync(`${copy}-`);
  for (const name of ['package.json', 'dist', 'hooks', 'themes'])
    fs.cpSync(join(host.packageRoot, name), join(next, name), { recursive: true, dereference: true });
  fs.rmSync(copy, { recursive: true, force: true });
  fs.renameSync(next, copy);
  return copy;
}

/** pnpm keeps a package that has been removed, and deletes only its link. The hooks must end with that. */
function linkToPackage({ script = '', packageRoot }: Host): string {
  const link = dirname(dirname(script)).replace(/\/\.pnpm\/[^/]+\//, '/');
  return isAbsolute(link) && resolveLinks(link) === packageRoot ? link : packageRoot;
}

export function installLauncher(host: Host): void {
  const { script, pointer } = launcherFiles(host);
  makePrivateFolder(dataFolder(host));
  const root = isInCache(host) ? keepPackage(host) : linkToPackage(host);
  writeIfDifferent(pointer, Buffer.from(`${host.node}\n${root}\n${VERSION}\n`));
  writeIfDifferent(script, fs.readFileSync(join(host.packageRoot, 'hooks/entry.sh')));
  if (root !== keptPackage(host)) fs.rmSync(keptPackage(host), { recursive: true, force: true });
}

export function removeLauncher(host: Host): void {
  for (const path of [...Object.values(launcherFiles(host)), keptPackage(host)])
    fs.rmSync(path, { recursive: true, force: true });
}

/** For a home that has the agent's settings and not our data folder, as a new container may. False if that is there. */
export function installLauncherIfMissing(host: Host): boolean {
  if (fs.existsSync(launcherFiles(host).script)) return false;
  installLauncher(host);
  return true;
}

/** Points installed hooks at this copy, if the one that they use has gone or is older. */
export function mendLauncher(host: Host): void {
  const [node, packageRoot, version] = readIfFile(launcherFiles(host).pointer)?.toString().split('\n') ?? [];
  if (!node || !packageRoot || !version) return;
  const isGone = !fs.existsSync(node) || !fs.existsSync(join(packageRoot, 'hooks/launcher.sh'));
  const isOlder = isOlderVersion(version, VERSION);
  if (isGone || isOlder) installLauncher(host);
}
