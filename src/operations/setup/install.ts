import fs from 'node:fs';
import { basename, delimiter, dirname, join } from 'node:path';
import type { Adapter } from '../../adapters/agents/adapter.ts';
import { ADAPTERS } from '../../adapters/agents/registry.ts';
import { makePrivateFolder, readState, replaceFile, writeState } from '../../base/files.ts';
import { dataFolder, type Host } from '../../base/host.ts';
import { JsonDocument } from '../../base/json-document.ts';
import { digest } from '../../store/object-id.ts';
import { addHook, findOurs, removeHooks } from './hook-entries.ts';
import { installLauncher, launcherFiles } from './launcher.ts';

/** One settings file, before and after. A null `after` deletes it. */
export interface SettingsChange {
  readonly adapter: Adapter;
  readonly project: string | null;
  readonly before: JsonDocument;
  readonly after: JsonDocument | null;
}

/** What `init` did to a file, so that `uninstall` can give back its very bytes. */
interface Receipt {
  readonly file: string;
  readonly project: string | null;
  /** The file before our hooks were in it; null if `init` created it. */
  readonly backup: string | null;
  readonly installed: string;
  readonly madeFolder: boolean;
}

const receiptsFile = (host: Host): string => join(dataFolder(host), 'receipts.json');
const readReceipts = (host: Host): Receipt[] => readState(receiptsFile(host)) ?? [];

export const isChanged = ({ before, after }: SettingsChange): boolean => before.text !== after?.text;

export function findAgents(host: Host): Adapter[] {
  const isOnPath = (program: string) =>
    host.env.PATH?.split(delimiter).some((folder) => folder && fs.existsSync(join(folder, program)));
  return ADAPTERS.filter(
    ({ settings, launch }) => fs.existsSync(settings.homeFolder(host)) || isOnPath(launch.program),
  );
}

/** Reads and checks every file, and writes none. `project` is null for the user's own settings. */
export function planInstall(host: Host, adapters: readonly Adapter[], project: string | null): SettingsChange[] {
  return adapters.flatMap((adapter) => {
    const changes = new Map<string, SettingsChange & { after: JsonDocument }>();
    for (const slot of adapter.settings.slots(host, project, JsonDocument.read)) {
      const before = changes.get(slot.file)?.before ?? JsonDocument.read(slot.file);
      const after = addHook(changes.get(slot.file)?.after ?? before, adapter, slot);
      changes.set(slot.file, { adapter, project, before, after });
    }
    return [...changes.values()];
  });
}

function backUp(host: Host, { file, text }: JsonDocument): string {
  const backup = join(
    dataFolder(host),
    'settings-backups',
    `${basename(dirname(file)).replace(/^\./, '')}-${digest(file + text)}-${basename(file)}`,
  );
  makePrivateFolder(dirname(backup));
  replaceFile(backup, text, { flush: true });
  return backup;
}

/** Returns each changed file's backup. */
export function applyInstall(host: Host, changes: readonly SettingsChange[]): Map<string, string> {
  installLauncher(host);
  const backups = new Map<string, string>();
  for (const { before, after, project } of changes.filter(isChanged)) {
    const { file } = before;
    const backup = fs.existsSync(file) ? backUp(host, before) : null;
    const receipts = readReceipts(host);
    const earlier = receipts.find((receipt) => receipt.file === file && receipt.installed === digest(before.text));
    const origin = earlier ?? { file, project, backup, madeFolder: !fs.existsSync(dirname(file)) };
    const receipt = { ...origin, installed: digest(after?.text ?? '') };
    writeState(receiptsFile(host), [...receipts.filter((other) => other.file !== file), receipt]);
    after?.save();
    if (backup) backups.set(file, backup);
  }
  return backups;
}

function withoutHooks(
  document: JsonDocument,
  table: readonly string[],
  receipt: Receipt | undefined,
): JsonDocument | null {
  const backup = receipt?.backup && fs.existsSync(receipt.backup) ? JsonDocument.read(receipt.backup) : null;
  const isAsInstalled = receipt?.installed === digest(document.text);
  if (backup && isAsInstalled && findOurs(backup, table).length === 0)
    return new JsonDocument(document.file, backup.text);
  const stripped = removeHooks(document, table, backup);
  return receipt?.backup === null && /^\s*\{\s*\}\s*$/.test(stripped.text) ? null : stripped;
}

/** The files that hold our hooks at some scopes, each without them. */
export function planUninstall(
  host: Host,
  adapters: readonly Adapter[],
  scopes: readonly (string | null)[],
): SettingsChange[] {
  const receipts = readReceipts(host);
  return [...new Set(scopes)].flatMap((project) =>
    adapters.flatMap((adapter) =>
      adapter.settings.tables(host, project).flatMap(({ file, path }) => {
        const before = JsonDocument.read(file);
        if (findOurs(before, path).length === 0) return [];
        return [
          {
            adapter,
            project,
            before,
            after: withoutHooks(
              before,
              path,
              receipts.find((receipt) => receipt.file === file),
            ),
          },
        ];
      }),
    ),
  );
}

/** The projects that `init --scope project` has been run in. */
export const projectsWithHooks = (host: Host): string[] => readReceipts(host).flatMap(({ project }) => project ?? []);

export function applyUninstall(host: Host, changes: readonly SettingsChange[], isComplete: boolean): void {
  for (const { before, after } of changes) {
    const receipts = readReceipts(host);
    backUp(host, before);
    if (after) after.save();
    else fs.rmSync(before.file);
    const folder = dirname(before.file);
    if (receipts.find(({ file }) => file === before.file)?.madeFolder && fs.readdirSync(folder).length === 0)
      fs.rmdirSync(folder);
    writeState(
      receiptsFile(host),
      receipts.filter(({ file }) => file !== before.file),
    );
  }
  if (isComplete) for (const file of Object.values(launcherFiles(host))) fs.rmSync(file, { force: true });
}

/** The agents whose hooks would run in a project. */
export function agentsWithHooks(host: Host, project: string | null, onBroken: (error: unknown) => void): string[] {
  const holdsOurs = ({ file, path }: { file: string; path: readonly string[] }) => {
    try {
      return findOurs(JsonDocument.read(file), path).length > 0;
    } catch (error) {
      onBroken(error);
      return false;
    }
  };
  if (!fs.existsSync(launcherFiles(host).script)) return [];
  const scopes = [...new Set([null, project])];
  return ADAPTERS.filter(({ settings }) => scopes.flatMap((scope) => settings.tables(host, scope)).some(holdsOurs)).map(
    ({ name }) => name,
  );
}
