import { Option } from 'commander';
import { withSetting } from '../../../base/config/edit.ts';
import { loadConfig, projectConfigFile, type Scope, userConfigFile } from '../../../base/config/load.ts';
import { loadTier } from '../../../base/config/tiers.ts';
import { Refusal, UsageError } from '../../../base/errors.ts';
import { resolveLinks } from '../../../base/files.ts';
import { type Host, tildePath } from '../../../base/host.ts';
import { JsonDocument } from '../../../base/json-document.ts';
import { count, printable, printableLines } from '../../../base/text.ts';
import {
  type Adapter,
  AGENT_NAMES,
  adapterFor,
  applyInstall,
  checkSettings,
  findAgents,
  findProject,
  type InstallChange,
  isChanged,
  isInCache,
  isWritable,
  keptPackage,
  Project,
  planInstall,
  projectAt,
  shortId,
  storeFolderOf,
  storesFolder,
  whyNotProject,
} from '../../../operations/index.ts';
import { PRIVATE_FILES_NOTICE } from '../../wording/private.ts';
import { type CommandSpec, type Invocation, repeatable } from '../command.ts';

interface InitOptions {
  readonly tier?: string;
  readonly agent?: readonly string[];
  readonly scope: Scope;
  readonly dryRun?: boolean;
  readonly print?: boolean;
}

export function namedAgents(names: readonly string[] | undefined): Adapter[] | undefined {
  const unknown = names?.find((name) => !AGENT_NAMES.includes(name));
  if (unknown !== undefined)
    throw new UsageError(`There is no agent "${unknown}".`, `Choose from: ${AGENT_NAMES.join(', ')}.`);
  return names && [...new Set(names)].map(adapterFor);
}

/** The files that hold an agent's hooks, in words. */
export function placesOf(host: Host, changes: readonly Pick<InstallChange, 'file' | 'shownAs'>[]): string {
  return [...new Set(changes.map(({ file, shownAs = file }) => tildePath(host, shownAs)))].join(' and ');
}

function agentLines(
  host: Host,
  adapter: Adapter,
  changes: readonly InstallChange[],
  backups: Map<string, string>,
  dryRun?: boolean,
): string[] {
  const own = changes.filter((change) => change.adapter === adapter);
  const changed = own.filter(isChanged);
  const files = (list: typeof own) => placesOf(host, list);
  if (own.length === 0) return [];
  if (changed.length === 0) return [`${adapter.title}: the hooks are already in ${files(own)}.`];
  const isUpgrade = changed.some((change) => change.isUpgrade);
  const [planned, done] = isUpgrade
    ? ['would upgrade the hooks in', 'upgraded the hooks in']
    : ['would add hooks to', 'added hooks to'];
  const { nextStep, nextStepAfterUpgrade = nextStep } = adapter.installer;
  return [
    `${adapter.title}: ${dryRun ? planned : done} ${files(changed)}.`,
    ...changed.flatMap(({ file, shownAs }) =>
      backups.has(file) && !shownAs ? [`  Backup: ${tildePath(host, backups.get(file) ?? '')}`] : [],
    ),
    ...(dryRun ? [] : [`  ${isUpgrade ? nextStepAfterUpgrade : nextStep}`]),
  ];
}

function blockedLines(host: Host, adapter: Adapter, blocked: readonly InstallChange[]): string[] {
  const own = blocked.filter((change) => change.adapter === adapter);
  if (own.length === 0) return [];
  const otherScope = own[0]?.scope === null ? ', or use `--scope project`' : '';
  return [
    `${adapter.title}: ${placesOf(host, own)} cannot be written. Add by hand what \`rewind-tui init --agent ${adapter.name} --print\` shows${otherScope}.`,
  ];
}

const fromCache = (host: Host): string =>
  `This copy is in a cache, such as that of npx, so the hooks have one of their own in ${tildePath(host, keptPackage(host))}. For the command itself, install the package with \`npm install -g\`.`;

/** The script that the hooks run is written, so that they work once they have been added. */
function printSettings({ host, out, options }: Invocation<InitOptions>, changes: readonly InstallChange[]): void {
  if (!options.dryRun) applyInstall(host, []);
  const files = changes.map(({ adapter, file, after }) => ({ agent: adapter.name, file, text: after ?? '' }));
  if (options.json) out.json({ files });
  else out.print(files.map(({ file, text }) => printableLines(`==> ${tildePath(host, file)} <==\n${text}`)));
}

async function firstSnapshot({ host, out, options }: Invocation<InitOptions>, root: string): Promise<string> {
  const name = tildePath(host, root);
  const found = Project.find({ ...host, cwd: root });
  const taken = found?.root === root && found.names().checkpoints;

  if (!loadConfig(host, root).config.enabled)
    return `Recording is off for ${name}. \`rewind-tui config set enabled true\` turns it on.`;
  if (taken) return `${name} has ${count(taken, 'checkpoint')}.`;
  if (options.dryRun) return `Would take the first snapshot of ${name}.`;
  const project = Project.openOrCreate(host, root);
  const checkpoint = await out.withProgress('First snapshot', (onProgress) => project.takeFirstSnapshot(onProgress));
  const skipped = project.skipped(checkpoint).length;
  const files = count(project.filesScanned, 'file');
  return `Took the first snapshot of ${name}: ${files}${skipped > 0 ? `, ${skipped} skipped` : ''} (${shortId(checkpoint.id)}).`;
}

function nextSteps(adapters: readonly Adapter[], isInTmux: boolean): string[] {
  const restarted = adapters.filter(({ controller }) => !controller.switcher);
  const example = restarted[0] ? ` with \`rewind-tui run ${restarted[0].name}\`` : '';
  const start = isInTmux
    ? 'Next: start your agent in tmux, and run `rewind-tui split` beside it.'
    : `Next: start your agent${example}. In another terminal, \`rewind-tui\` shows its timeline.`;
  if (restarted.length === 0) return [start];
  return [
    start,
    isInTmux
      ? "For a rewind to restart it in any other terminal, add this to your shell's startup file:"
      : "Outside tmux, `run` is what lets a rewind restart it. To have that always, add this to your shell's startup file:",
    ...restarted.map(({ name, controller }) => `  alias ${controller.program}='rewind-tui run ${name}'`),
  ];
}

export const init: CommandSpec<InitOptions> = {
  usage: 'init',
  summary: "Add the hooks to your agents, and take this project's first snapshot",
  details:
    'Your own hooks, settings and formatting are kept, and each file is backed up first. Running it again changes nothing.',
  examples: ['init', 'init --agent claude --tier aggressive --scope project'],
  options(command) {
    command
      .option('--tier <tier>', 'minimal, balanced, aggressive, or one of your own')
      .option('--agent <name>', `${AGENT_NAMES.join(' or ')}; may be repeated (default: each one found)`, repeatable)
      .addOption(new Option('--scope <scope>', 'whose settings to change').choices(['user', 'project']).default('user'))
      .option('--dry-run', 'say what would change, and change nothing')
      .option('--print', 'print the settings with the hooks in them, for adding those by hand');
  },
  async run(invocation) {
    const { host, out, options } = invocation;
    const isInProject = findProject(host, host.cwd) !== null || !whyNotProject(host, resolveLinks(host.cwd));
    const root = isInProject || options.scope === 'project' ? projectAt(host, host.cwd) : null;
    const scopeRoot = options.scope === 'project' ? root : null;
    const adapters = namedAgents(options.agent) ?? findAgents(host);
    if (adapters.length === 0) {
      throw new Refusal(
        'not-found',
        'No supported agent was found.',
        `Name one with --agent (${AGENT_NAMES.join(', ')}), or use \`rewind-tui save\`, which needs none.`,
      );
    }
    // Everything is read and checked before anything is written.
    const tier = options.tier ?? loadConfig(host, root).config.tier;
    const { description } = loadTier(host, tier);
    const configFile = scopeRoot ? projectConfigFile(scopeRoot) : userConfigFile(host);
    const tierChange =
      tier === loadConfig(host, root).config.tier && !options.tier ? null : withSetting(configFile, 'tier', tier);
    const planned = planInstall(host, adapters, scopeRoot);
    if (options.print) return printSettings(invocation, planned);
    const blocked = planned.filter((change) => isChanged(change) && !isWritable(change));
    const changes = planned.filter((change) => !blocked.includes(change));
    if (blocked.length > 0 && !options.dryRun) process.exitCode = 1;

    const backups = options.dryRun ? new Map<string, string>() : applyInstall(host, changes);
    if (!options.dryRun && tierChange && tierChange.text !== JsonDocument.read(configFile).text) tierChange.save();
    const stream = options.json ? process.stderr : process.stdout;
    const where = scopeRoot
      ? 'this project'
      : `${root ? 'this folder and ' : ''}every git project that you run an agent in`;
    const lines = [
      ...adapters.flatMap((adapter) => [
        ...blockedLines(host, adapter, blocked),
        ...agentLines(host, adapter, changes, backups, options.dryRun),
        ...checkSettings(host, adapter, root).map(({ message, advice }) => `  Warning: ${message} ${advice}`),
      ]),
      ...(isInCache(host) && !options.dryRun ? [fromCache(host)] : []),
      '',
      `Tier ${tier}. ${description}.`,
      `Recorded, for ${where}: the files that git does not ignore, ignored files that the agent edits, prompts and commands.`,
      ...(loadConfig(host, root).config['private.enabled'] ? [PRIVATE_FILES_NOTICE] : []),
      ...(loadConfig(host, root).config['history.enabled']
        ? [
            "Whole conversations are kept too, so that they outlive the agent's own copies. `rewind-tui config set history.enabled false` turns that off.",
          ]
        : []),
      `It stays on this machine, in ${tildePath(host, storesFolder(host))}. \`rewind-tui config set enabled false\` turns one project off.`,
      '',
    ];
    out.print(lines.map(printable), stream);
    const snapshot = root
      ? await firstSnapshot(invocation, root)
      : 'This folder is not a project, so no snapshot was taken.';
    out.print([printable(snapshot), '', ...nextSteps(adapters, Boolean(host.env.TMUX))], stream);
    if (!options.json) return;
    const files = changes.map((change) => ({
      agent: change.adapter.name,
      file: change.file,
      changed: isChanged(change),
    }));
    out.json({ tier, scope: options.scope, files, project: root, store: root && storeFolderOf(host, root) });
  },
};
