import { join, resolve } from 'node:path';
import type { Host } from '../../../base/host.ts';
import { ownedFileInstaller } from '../hooks/owned-file.ts';
import { pluginLoader, replyToPlugin } from '../plugins/loader.ts';

export function homeFolder({ env, home, cwd }: Host): string {
  const moved = env.PI_CODING_AGENT_DIR?.replace(/^~(?=\/|$)/, () => home);
  return moved ? resolve(cwd, moved) : join(home, '.pi/agent');
}

export const installer = ownedFileInstaller({
  agent: 'pi',
  homeFolder,
  homeVariable: 'PI_CODING_AGENT_DIR',
  fileAt: (host, scope) => join(scope ? join(scope, '.pi') : homeFolder(host), 'extensions/rewind-tui.js'),
  text: pluginLoader('pi', 'async (pi) => (await plugin)?.extend(pi, folder)'),
  reply: replyToPlugin,
  whenSilent:
    "Type `/reload` in Pi. `--no-extensions` leaves ours out, and a project's needs the project to be trusted.",
  nextStep: 'Type `/reload` in any Pi that is running.',
});
