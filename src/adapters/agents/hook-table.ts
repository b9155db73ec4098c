// The settings of an agent that keeps its hooks under `hooks` in one file, in its own folder or the project's.
import { join } from 'node:path';
import type { Host } from '../../base/host.ts';
import type { HookSettings } from './adapter.ts';

interface Layout {
  homeFolder(host: Host): string;
  /** Its folder's name in a project, and the file's in that. */
  readonly folder: string;
  readonly file: string;
  /** Each event, with its matcher if it needs one. */
  events(host: Host): Readonly<Record<string, string | undefined>>;
}

export function hookTable({
  homeFolder,
  folder,
  file,
  events,
}: Layout): Pick<HookSettings, 'homeFolder' | 'tables' | 'slots'> {
  const fileAt = (host: Host, project: string | null) => join(project ? join(project, folder) : homeFolder(host), file);
  return {
    homeFolder,
    tables: (host, project) => [{ file: fileAt(host, project), path: ['hooks'] }],
    slots: (host, project) =>
      Object.entries(events(host)).map(([event, matcher]) => ({
        file: fileAt(host, project),
        path: ['hooks', event],
        matcher,
      })),
  };
}

export const unmatched = (events: string): Record<string, undefined> =>
  Object.fromEntries(events.split(' ').map((event) => [event, undefined]));
