import { Option } from 'commander';
import { tildePath } from '../../../base/host.ts';
import { printable } from '../../../base/text.ts';
import {
  ADAPTERS,
  AGENT_NAMES,
  applyUninstall,
  findProject,
  planUninstall,
  projectsWithHooks,
  stopIdleRecorders,
  storesFolder,
} from '../../../operations/index.ts';
import { type CommandSpec, repeatable } from '../command.ts';
import { namedAgents, placesOf } from './init.ts';

export const uninstall: CommandSpec<{ agent?: string[]; scope?: 'user' | 'project'; dryRun?: boolean }> = {
  usage: 'uninstall',
  summary: 'Remove the hooks that init added',
  details: 'Checkpoints stay.',
  examples: ['uninstall', 'uninstall --agent droid'],
  options(command) {
    command
      .option('--agent <name>', `${AGENT_NAMES.join(' or ')}; may be repeated (default: all)`, repeatable)
      .addOption(
        new Option('--scope <scope>', 'only from these settings (default: everywhere)').choices(['user', 'project']),
      )
      .option('--dry-run', 'say what would change, and change nothing');
  },
  async run({ host, out, options }) {
    const root = findProject(host, host.cwd);
    const here = root ? [root] : [];
    const scopes = options.scope
      ? { user: [null], project: here }[options.scope]
      : [null, ...here, ...projectsWithHooks(host)];
    const changes = planUninstall(host, namedAgents(options.agent) ?? ADAPTERS, scopes);
    if (!options.dryRun) applyUninstall(host, changes, !options.agent && !options.scope);
    if (!options.dryRun && changes.length > 0) await stopIdleRecorders(host);
    if (options.json) return out.json({ files: changes.map(({ adapter, file }) => ({ agent: adapter.name, file })) });
    const verb = options.dryRun ? 'would remove' : 'removed';
    const lines = [
      ...new Set(
        changes.map((change) => `${change.adapter.title}: ${verb} the hooks from ${placesOf(host, [change])}.`),
      ),
    ];
    const stay = `Checkpoints stay in ${tildePath(host, storesFolder(host))}.`;
    out.print([...(lines.length > 0 ? lines : ['No hooks of rewind-tui are installed.']), stay].map(printable));
  },
};
