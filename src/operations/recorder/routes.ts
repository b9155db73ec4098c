// The launcher is a shell script, and cannot work out which project a folder belongs to. So it finds a recorder's
// endpoint through symbolic links in the data folder, trying the first of these before the second:
//
//   routes/START/.moved/PRESENT/.recorder    for an agent that has gone on to another project
//   routes/START/.recorder
//
// START is the folder that the agent was started in, and PRESENT is the folder that it is in now.

import fs from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { ADAPTERS } from '../../adapters/agents/registry.ts';
import { makePrivateFolder, temporaryName } from '../../base/files.ts';
import { dataFolder, type Host } from '../../base/host.ts';
import { findProject } from '../../store/locations.ts';
import { endpointOf } from './endpoint.ts';

const routesFolder = (host: Host): string => join(dataFolder(host), 'routes');

/** The folder by which the launcher of the present hook looks for a recorder. */
function launcherFolder({ env, cwd }: Host): string {
  const named = ADAPTERS.map(({ events }) => (events.isRoutedByStartFolder ? events.startFolder?.(env) : undefined));
  return named.find(Boolean) || env.PWD || cwd;
}

function setRoute(route: string, endpoint: string): void {
  if (fs.lstatSync(route, { throwIfNoEntry: false })?.isSymbolicLink() && fs.readlinkSync(route) === endpoint) return;
  makePrivateFolder(dirname(route));
  // A hook and a recorder may both be setting it.
  const own = join(dirname(route), temporaryName());
  fs.symlinkSync(endpoint, own);
  fs.renameSync(own, route);
}

const isPlainPath = (folder: string): boolean => resolve('/', folder) === folder;

/** Leads the hooks of agents that start in a folder to a project's recorder. */
export function addRoute(host: Host, project: string, start: string): void {
  if (isPlainPath(start)) setRoute(join(routesFolder(host), start, '.recorder'), endpointOf(host, project));
}

/**
 * Leads later hooks from the same folders to a project's recorder. If the agent has moved, other agents with the same
 * start folder keep their route.
 */
export function routeThisHook(host: Host, project: string): void {
  const start = launcherFolder(host);
  const present = host.env.PWD || host.cwd;
  if (!isPlainPath(start) || !isPlainPath(present)) return;
  const moved = join(routesFolder(host), start, '.moved', present, '.recorder');
  if (findProject(host, start) !== project) {
    setRoute(moved, endpointOf(host, project));
    return;
  }
  fs.rmSync(moved, { force: true });
  addRoute(host, project, start);
}
