// The files of the mod, which Claude Code loads from a folder among the skills.

import fs from 'node:fs';
import { join } from 'node:path';
import type { Host } from '../../../base/host.ts';
import type { OwnedFile } from '../hooks/owned-file.ts';
import type { InstallScope } from '../installer.ts';
import { namingDataFolder } from '../plugins/loader.ts';

const NOTICE =
  'Written by `rewind-tui init`, and removed by `rewind-tui uninstall`. Without that package, it does nothing.';
/** An older version may lack an event that the mod hooks, and would then complain of it. */
const MANIFEST = { name: 'rewind-tui', description: NOTICE, engines: { 'claude-code': '>=2.1.358' } };

const json = (value: object) => namingDataFolder(() => `${JSON.stringify(value, null, 2)}\n`);

function source(host: Host, usual: string): string {
  const built = fs.readFileSync(join(host.packageRoot, 'dist/plugins/claude.mjs'), 'utf8');
  return `// ${NOTICE}\n${built.replace(/^var usual = .*$/m, () => usual)}`;
}

export function modFiles(homeFolder: (host: Host) => string): OwnedFile[] {
  const folder = (host: Host, scope: InstallScope) =>
    join(scope ? join(scope, '.claude') : homeFolder(host), 'skills/rewind-tui');
  const texts = {
    '.claude-plugin/plugin.json': json(MANIFEST),
    'hooks/hooks.json': json({ description: NOTICE, modules: ['./register.js'] }),
    'hooks/register.js': namingDataFolder(source),
  };
  return Object.entries(texts).map(([name, text]) => ({
    text,
    folder,
    fileAt: (host, scope) => join(folder(host, scope), name),
  }));
}
