import { Option } from 'commander';
import { editText } from '../../../base/editor-and-pager.ts';
import { count, listPaths, printable, shellWord } from '../../../base/text.ts';
import { MAIN, Project, type Published, splitRange } from '../../../operations/index.ts';
import { describeStillPrivate } from '../../wording/private.ts';
import { printCheckpoints } from '../checkpoint-format.ts';
import type { CommandSpec } from '../command.ts';
import type { Output } from '../output.ts';

interface PublishOptions {
  readonly branch?: string;
  readonly bookmark?: string;
  readonly compact?: boolean;
  readonly messageTemplate?: string;
  readonly pin: boolean;
  readonly dryRun?: boolean;
  readonly edit?: boolean;
}

function describePublished(out: Output, { branch, commits, followsHead }: Published, isDryRun: boolean): string[] {
  if (commits.length === 0) return [printable(`There is nothing new for ${branch}: git has those files already.`)];
  const rows = commits.map(({ commit, subject, files }) =>
    [
      out.style('yellow', commit?.slice(0, 7) ?? '-------'),
      printable(subject),
      out.style('dim', count(files, 'file')),
    ].join('  '),
  );
  const amount = count(commits.length, 'commit');
  if (isDryRun) return [...rows, printable(`That would be ${amount} on ${branch}. Nothing was published.`)];
  // `git switch` refuses, since the same changes are in the files and not committed.
  const wayOn = followsHead
    ? `To get onto it and keep your files as they are: git symbolic-ref HEAD ${shellWord(`refs/heads/${branch}`)} && git reset`
    : `To get onto it, commit or stash your changes, and run: git switch ${shellWord(branch)}`;
  return [
    ...rows,
    ...[`Published ${amount} to ${branch}. \`rewind-tui push\` sends it to your remote.`, wayOn].map(printable),
  ];
}

export const publish: CommandSpec<PublishOptions> = {
  usage: 'publish [ref]',
  summary: 'Turn checkpoints into commits on a branch of your repository',
  details:
    "It makes one commit a turn: of the work up to REF since git's HEAD last moved, or of a range A..B. HEAD, the index and your files are not touched, and publishing again adds only what is new.",
  examples: ['publish HEAD --edit', 'publish green..HEAD -b feat/login --compact'],
  options(command) {
    command
      .option('-b, --branch <name>', 'the branch (default: rewind/ and the name of ours)')
      .addOption(new Option('--bookmark <name>', 'the same, as jj calls it').conflicts('branch'))
      .option('--compact', 'one commit in all')
      .option('--edit', 'reword and group the commits in $VISUAL or $EDITOR first')
      .option('--dry-run', 'list the commits, and make none')
      .option('--message-template <text>', 'with {prompt}, {subject}, {reply}, {agent}, {id} and {time}')
      .option('--no-pin', 'do not pin the published checkpoints');
  },
  async run({ host, out, args: [range = 'HEAD'], options }) {
    const project = Project.open(host);
    const [first, second] = splitRange(range);
    const from = second === undefined ? undefined : await project.resolve(first);
    const to = await project.resolve(second ?? first);
    // A worktree shares the repository, and so needs a branch of its own.
    const ours = to.branch ?? project.names().worktree ?? MAIN;
    const branch = options.branch ?? options.bookmark ?? `rewind/${ours}`;
    const result = await (await project.sharing()).publish({
      from,
      to,
      branch,
      compact: options.compact,
      template: options.messageTemplate,
      pins: options.pin,
      dryRun: options.dryRun,
      edit: options.edit ? (list, read) => editText(host, 'commits.txt', list, read) : undefined,
    });
    if (result.withheld.length > 0) out.tell(describeStillPrivate(result.withheld));
    if (result.tooLarge.length > 0)
      out.tell(printable(`Left out for its size, so commit it with git: ${listPaths(result.tooLarge)}.`));
    if (options.json) out.json(result);
    else out.print(describePublished(out, result, options.dryRun === true));
  },
};

export const push: CommandSpec<{ branch?: string; all?: boolean; force?: boolean }> = {
  usage: 'push [remote]',
  summary: 'Push the branch that was last published',
  details: 'It uses your own git, remotes and credentials.',
  examples: ['push', 'push origin --all'],
  options(command) {
    command
      .option('-b, --branch <name>', 'another published branch')
      .addOption(new Option('--all', 'every published branch').conflicts('branch'))
      .option('--force', "replace the remote's commits, unless it has some that were never fetched");
  },
  async run({ host, out, args: [remote], options }) {
    const result = await (await Project.open(host).sharing()).push({ ...options, remote });
    if (options.json) out.json(result);
    else out.print([printable(`Pushed ${result.branches.join(', ')} to ${result.remote}.`)]);
  },
};

export const pull: CommandSpec<{ fetchOnly?: boolean; pin: boolean }> = {
  usage: 'pull [remote]',
  summary: "Bring a remote's new commits in as checkpoints",
  details: 'They can be compared, restored and merged. No working file changes.',
  examples: ['pull'],
  options: (command) =>
    void command.option('--fetch-only', 'fetch, and make no checkpoints').option('--no-pin', 'do not pin them'),
  async run({ host, out, args: [named], options }) {
    const project = Project.openOrCreate(host);
    const { remote, checkpoints, omitted } = await (await project.sharing()).pull({
      remote: named,
      fetchOnly: options.fetchOnly,
      pins: options.pin,
    });
    if (omitted > 0) out.tell(`${count(omitted, 'older commit')} were left out.`);
    const listed = checkpoints.toReversed().map((checkpoint) => ({ checkpoint, rewound: false }));
    printCheckpoints(
      { host, out, options },
      project,
      listed,
      options.fetchOnly ? `Fetched ${remote}.` : `${remote} has no new commits.`,
    );
  },
};
