// Carries out what the agents' installers plan. Every file is backed up before it is changed, and a receipt is kept, so
// that `uninstall` can give back its exact bytes.

import fs from 'node:fs';
import { basename, dirname, join } from 'node:path';
import type { Adapter } from '../../adapters/agents/adapter.ts';
import type { FileEdit, FileOrigin, InstallScope } from '../../adapters/agents/installer.ts';
import { ADAPTERS } from '../../adapters/agents/registry.ts';
import {
  makePrivateFolder,
  readIfFile,
  replaceFile,
  resolveLinks,
  saveUserFile,
  unwritablePart,
} from '../../base/files.ts';
import { dataFolder, type Host } from '../../base/host.ts';
import { isOnPath } from '../../base/programs.ts';
import { digest } from '../../store/object-id.ts';
import { installLauncher, launcherFiles, removeLauncher } from './launcher.ts';
import { readReceipts, receiptFor, saveReceipt } from './receipts.ts';

interface SettingsChange extends FileEdit {
  readonly adapter: Adapter;
  readonly scope: InstallScope;
}

export interface InstallChange extends SettingsChange {
  /** The agent had hooks of ours at that scope already. */
  readonly isUpgrade: boolean;
}

export const isChanged = ({ before, after }: FileEdit): boolean => before !== after;

export function findAgents(host: Host): Adapter[] {
  return ADAPTERS.filter(
    ({ installer, controller }) => fs.existsSync(installer.homeFolder(host)) || isOnPath(host, controller.program),
  );
}

/** Reads and checks every file, and writes none. */
export function planInstall(host: Host, adapters: readonly Adapter[], scope: InstallScope): InstallChange[] {
  return adapters.flatMap((adapter) => {
    const isUpgrade = adapter.installer.isInstalled(host, scope, () => {});
    return adapter.installer.planInstall(host, scope).map((edit) => ({ ...edit, adapter, scope, isUpgrade }));
  });
}

function backUp(host: Host, { file, before }: FileEdit): string {
  const name = `${basename(dirname(file)).replace(/^\./, '')}-${digest(file + before)}-${basename(file)}`;
  const backup = join(dataFolder(host), 'settings-backups', name);
  makePrivateFolder(dirname(backup));
  replaceFile(backup, before, { flush: true });
  return backup;
}

function applyEdit({ file, after }: FileEdit): void {
  if (after === null) fs.rmSync(file);
  else saveUserFile(file, after);
}

const missingFolders = (path: string): number => (fs.existsSync(dirname(path)) ? 0 : 1 + missingFolders(dirname(path)));

function removeEmptyFolders(path: string, most: number): void {
  if (most === 0 || fs.readdirSync(dirname(path)).length > 0) return;
  fs.rmdirSync(dirname(path));
  removeEmptyFolders(dirname(path), most - 1);
}

/** Settings may be kept where they cannot be written, as in a store of Nix's. A file is replaced through its folder. */
export function isWritable({ file }: FileEdit): boolean {
  return unwritablePart(dirname(resolveLinks(file))) === null;
}

/** Returns each changed file's backup. */
export function applyInstall(host: Host, changes: readonly SettingsChange[]): Map<string, string> {
  installLauncher(host);
  const backups = new Map<string, string>();
  for (const change of changes.filter(isChanged)) {
    const { file, before, after, scope } = change;
    const backup = fs.existsSync(file) ? backUp(host, change) : null;
    // If only `init` has written the file since, its first backup is still the one to go back to.
    const earlier = receiptFor(host, file);
    const origin =
      earlier?.installed === digest(before)
        ? earlier
        : { file, project: scope, backup, madeFolder: missingFolders(file) };
    saveReceipt(host, file, { ...origin, installed: digest(after ?? ''), time: host.now() });
    applyEdit(change);
    if (backup) backups.set(file, backup);
  }
  return backups;
}

function originOf(host: Host, file: string): FileOrigin | undefined {
  const receipt = receiptFor(host, file);
  if (!receipt) return undefined;
  return {
    wasCreated: receipt.backup === null,
    backup: receipt.backup && fs.existsSync(receipt.backup) ? receipt.backup : null,
    isAsInstalled: receipt.installed === digest(readIfFile(file)?.toString() ?? ''),
  };
}

/** The files that hold something of ours at some scopes, each without it. */
export function planUninstall(
  host: Host,
  adapters: readonly Adapter[],
  scopes: readonly InstallScope[],
): SettingsChange[] {
  const changes: SettingsChange[] = [];
  for (const scope of new Set(scopes)) {
    for (const adapter of adapters) {
      const edits = adapter.installer.planUninstall(host, scope, (file) => originOf(host, file));
      changes.push(...edits.map((edit) => ({ ...edit, adapter, scope })));
    }
  }
  return changes;
}

/** The projects that `init --scope project` has been run in. */
export const projectsWithHooks = (host: Host): string[] => readReceipts(host).flatMap(({ project }) => project ?? []);

/** `isComplete` says that no agent is left to call the launcher, so that goes too. */
export function applyUninstall(host: Host, changes: readonly SettingsChange[], isComplete: boolean): void {
  for (const change of changes) {
    backUp(host, change);
    applyEdit(change);
    removeEmptyFolders(change.file, Number(receiptFor(host, change.file)?.madeFolder ?? 0));
    saveReceipt(host, change.file, null);
  }
  if (isComplete) removeLauncher(host);
}

/** The scopes whose settings apply in a project, or outside any. */
export const scopesAt = (project: string | null): InstallScope[] => (project === null ? [null] : [null, project]);

/** When an agent's hooks for a project were last put in place, as near as is known. */
export function installedSince(host: Host, { installer }: Adapter, project: string): number {
  const modified = (file: string) => fs.statSync(file, { throwIfNoEntry: false })?.mtimeMs ?? 0;
  const files = scopesAt(project).flatMap((scope) => installer.planUninstall(host, scope, () => undefined));
  return Math.max(...files.map(({ file }) => receiptFor(host, file)?.time ?? modified(file)));
}

/** Whether our hooks are in any of an agent's settings that apply in a project. */
export function hasHooks(
  host: Host,
  { installer }: Adapter,
  project: string | null,
  onBroken: (error: unknown) => void,
): boolean {
  return scopesAt(project).some((scope) => installer.isInstalled(host, scope, onBroken));
}

/** The agents whose hooks would run in a project. */
export function agentsWithHooks(host: Host, project: string | null, onBroken: (error: unknown) => void): string[] {
  if (!fs.existsSync(launcherFiles(host).script)) return [];
  return ADAPTERS.filter((adapter) => hasHooks(host, adapter, project, onBroken)).map(({ name }) => name);
}
