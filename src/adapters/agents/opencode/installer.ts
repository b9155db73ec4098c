import { join } from 'node:path';
import { configHome, type Host } from '../../../base/host.ts';
import { ownedFileInstaller } from '../hooks/owned-file.ts';
import type { InstallScope } from '../installer.ts';
import { pluginLoader, replyToPlugin } from '../plugins/loader.ts';

const homeFolder = (host: Host): string => join(configHome(host), 'opencode');
const pluginsFolder = (host: Host, scope: InstallScope): string =>
  join(scope ? join(scope, '.opencode') : homeFolder(host), 'plugins');

/** Version 1 calls `server`, and version 2 `setup`. */
const SERVER = `{
  id: 'rewind-tui',
  server: async (input) => (await plugin)?.version1(input, folder) ?? {},
  setup: async (context) => (await plugin)?.version2Server(context, folder),
}`;

/** In version 2 a window is a process of its own. Version 1 does not look for this file. */
const WINDOW = `{
  id: 'rewind-tui.window',
  setup: async (context) => (await plugin)?.version2Window(context, folder),
}`;

export const installer = ownedFileInstaller({
  agent: 'opencode',
  homeFolder,
  fileAt: (host, scope) => join(pluginsFolder(host, scope), 'rewind-tui.js'),
  text: pluginLoader('opencode', SERVER),
  companion: {
    fileAt: (host, scope) => join(pluginsFolder(host, scope), 'rewind-tui-window/tui.js'),
    text: pluginLoader('opencode', WINDOW),
  },
  reply: replyToPlugin,
  whenSilent: 'Restart opencode. `--pure` leaves plugins out.',
  nextStep: 'Restart opencode. With version 2, also run `opencode service restart`.',
});
