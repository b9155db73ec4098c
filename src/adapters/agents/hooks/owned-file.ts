// The installer for agents that load every file in some folder, so that ours can be a file of its own.

import { readIfFile } from '../../../base/files.ts';
import type { Host } from '../../../base/host.ts';
import type { FileEdit, FileOrigin, Installation, Installer, InstallScope, Obstacle, OriginOf } from '../installer.ts';
import { sessionStartTrial } from './event-builders.ts';
import { hookCommand, leadingHere } from './hook-line.ts';

/** What is in such a file. It names our data folder, which is not the same everywhere. */
export interface OwnedText {
  write(host: Host, scope: InstallScope): string;
  /** The text without the data folder that it names, for telling whether an installed file is up to date. */
  essenceOf(text: string): string;
  /** Where a text leads in this environment, if that is not the program's data folder. */
  wrongFolderOf(text: string, host: Host): string | null;
  /** The event that is recorded twice when the file is at both scopes. */
  readonly repeatedEvent?: string;
}

export interface OwnedFile {
  readonly text: OwnedText;
  fileAt(host: Host, scope: InstallScope): string;
  /** The folder that it shares with others of ours, and which stands for them all. */
  folder?(host: Host, scope: InstallScope): string;
}

interface OwnedLayout
  extends OwnedFile,
    Pick<Installer, 'homeFolder' | 'homeVariable' | 'nextStep' | 'whenSilent' | 'reply'> {
  readonly agent: string;
  /** A second file that goes with it. */
  readonly companion?: OwnedFile;
  turnedOff?(host: Host, project: string | null): Obstacle[];
}

interface FoundFile {
  readonly file: string;
  readonly scope: InstallScope;
  readonly text: string;
}

const textIn = (file: string): string => readIfFile(file)?.toString() ?? '';
const isOurs = (text: string): boolean => text.includes('rewind-tui');

const partsOf = (layout: OwnedLayout): OwnedFile[] => (layout.companion ? [layout, layout.companion] : [layout]);

function ourFiles(layout: OwnedFile, host: Host, scopes: readonly InstallScope[]): FoundFile[] {
  return scopes.flatMap((scope) => {
    const file = layout.fileAt(host, scope);
    const text = textIn(file);
    return isOurs(text) ? [{ file, scope, text }] : [];
  });
}

/** What `uninstall` puts back: the user's own file of the same name, if `init` replaced one. */
function whatWasThere(origin: FileOrigin | undefined): string | null {
  const text = origin?.backup ? textIn(origin.backup) : null;
  return text === null || isOurs(text) ? null : text;
}

function obstacles(layout: OwnedLayout, host: Host, scopes: readonly InstallScope[]): Obstacle[] {
  const found = ourFiles(layout, host, scopes);
  if (found.length === 0) return [];
  const result = layout.turnedOff?.(host, scopes.find((scope) => scope !== null) ?? null) ?? [];
  for (const { file, scope, text } of found) {
    const folder = layout.text.wrongFolderOf(text, host);
    if (folder) result.push({ kind: 'misdirected', file, scope, folder });
  }
  const event = layout.text.repeatedEvent;
  if (event && found.length > 1) result.push({ kind: 'duplicated', event, files: found.map(({ file }) => file) });
  return result;
}

export function areCurrent(files: readonly OwnedFile[], host: Host, scope: InstallScope): boolean {
  return files.every(
    ({ fileAt, text: { write, essenceOf } }) =>
      essenceOf(textIn(fileAt(host, scope))) === essenceOf(write(host, scope)),
  );
}

export function planWriting(files: readonly OwnedFile[], host: Host, scope: InstallScope): FileEdit[] {
  return files.map(({ fileAt, folder, text }) => {
    const file = fileAt(host, scope);
    return { file, shownAs: folder?.(host, scope), before: textIn(file), after: text.write(host, scope) };
  });
}

/** A later file may be in a folder that was made for an earlier one, so they go in reverse order. */
export function planRemoval(
  files: readonly OwnedFile[],
  host: Host,
  scope: InstallScope,
  originOf: OriginOf,
): FileEdit[] {
  return files.toReversed().flatMap((owned) =>
    ourFiles(owned, host, [scope]).map(({ file, text }) => ({
      file,
      shownAs: owned.folder?.(host, scope),
      before: text,
      after: whatWasThere(originOf(file)),
    })),
  );
}

function inspect(layout: OwnedLayout, host: Host, scopes: readonly InstallScope[]): Installation {
  const [first] = ourFiles(layout, host, scopes);
  if (!first) return { state: 'absent' };
  const { file, scope } = first;
  if (!areCurrent(partsOf(layout), host, scope)) return { state: 'incomplete', scope };
  const command = leadingHere(hookCommand(layout.agent), host, scope);
  const trialIn = (project: string) => sessionStartTrial(command, project);
  return { state: 'installed', file, scope, differs: [], trialIn };
}

export function ownedFileInstaller(layout: OwnedLayout): Installer {
  const { homeFolder, homeVariable, nextStep, whenSilent, reply } = layout;
  return {
    homeFolder,
    homeVariable,
    nextStep,
    whenSilent,
    reply,
    planInstall: (host, scope) => planWriting(partsOf(layout), host, scope),
    planUninstall: (host, scope, originOf) => planRemoval(partsOf(layout), host, scope, originOf),
    isInstalled(host, scope, onBroken) {
      try {
        return ourFiles(layout, host, [scope]).length > 0;
      } catch (error) {
        onBroken(error);
        return false;
      }
    },
    obstacles: (host, scopes) => obstacles(layout, host, scopes),
    inspect: (host, scopes) => inspect(layout, host, scopes),
  };
}
