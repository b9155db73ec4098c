import fs from 'node:fs';
import { isAbsolute, join } from 'node:path';

export type Environment = Readonly<Record<string, string | undefined>>;

/** All that the lower layers know of the outside. Only an entry point builds one. */
export interface Host {
  readonly env: Environment;
  readonly home: string;
  readonly cwd: string;
  /** The Node executable and the installed package, for starting our other programs. */
  readonly node: string;
  readonly packageRoot: string;
  /** The path by which this program was started, which may lead through links. */
  readonly script?: string;
  now(): number;
}

function xdgFolder(host: Host, variable: string, fallback: string): string {
  const value = host.env[variable];
  return value && isAbsolute(value) ? value : join(host.home, fallback);
}

export const configHome = (host: Host): string => xdgFolder(host, 'XDG_CONFIG_HOME', '.config');
export const configFolder = (host: Host): string => join(configHome(host), 'rewind-tui');
export const cacheFolder = (host: Host): string => join(xdgFolder(host, 'XDG_CACHE_HOME', '.cache'), 'rewind-tui');
export const dataFolder = (host: Host): string => join(xdgFolder(host, 'XDG_DATA_HOME', '.local/share'), 'rewind-tui');

/** For pipes and other things that die with the machine. A tmux server outlives the login, and with it this folder. */
export function runtimeFolder(host: Host): string {
  const runtime = host.env.XDG_RUNTIME_DIR;
  return runtime && isAbsolute(runtime) && fs.existsSync(runtime)
    ? join(runtime, 'rewind-tui')
    : join(dataFolder(host), 'run');
}

/** One of the bundled programs in dist/. */
export const programPath = (host: Host, name: string): string => join(host.packageRoot, 'dist', name);

/** A path as people like to read it, with the home directory as `~`. */
export function tildePath(host: Host, path: string): string {
  return path === host.home || path.startsWith(`${host.home}/`) ? `~${path.slice(host.home.length)}` : path;
}
