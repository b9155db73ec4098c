import { formatAge } from '../../../base/durations.ts';
import { UsageError } from '../../../base/errors.ts';
import { printable, shorten } from '../../../base/text.ts';
import { type OperationRequest, originOf, Project, shortId } from '../../../operations/index.ts';
import { withActions } from '../actions.ts';
import { pathColumn } from '../change-format.ts';
import type { CommandSpec, Invocation } from '../command.ts';
import { runRewind } from '../rewind-flow.ts';
import type { ConfirmOptions } from '../rewind-options.ts';
import { confirmOptions } from '../rewind-options.ts';

type Call = Invocation<ConfirmOptions & { conversation?: boolean }>;

function list({ host, out, options }: Call): void {
  const branches = Project.open(host).branches();
  if (options.json)
    return out.json(
      branches.map(({ name, isCurrent, tip, turns, latest }) => ({
        name,
        current: isCurrent,
        tip: tip.id,
        origin: originOf(tip) ?? null,
        time: tip.time,
        turns,
        latest,
      })),
    );
  const width = pathColumn(branches.map(({ stem, name }) => stem + name));
  out.print(
    branches.map(({ name, stem, isCurrent, tip, latest }) =>
      [
        out.style(isCurrent ? 'green' : null, `${isCurrent ? '*' : ' '} ${(stem + name).padEnd(width)}`),
        out.style('yellow', shortId(tip.id)),
        out.style('dim', formatAge(host.now() - Date.parse(tip.time)).padStart(4)),
        out.style(null, shorten(latest, Math.max(20, out.columns - width - 20))),
      ].join('  '),
    ),
  );
}

async function remove({ host, out, options }: Call, name: string): Promise<void> {
  if (options.dryRun)
    throw new UsageError(
      '`branch delete` has no --dry-run.',
      'It only takes the name away, and says how to get it back.',
    );
  const tip = await Project.open(host).deleteBranch(name);
  if (options.json) out.json({ name, tip });
  else
    out.print([
      printable(
        `Deleted the branch ${name}. \`rewind-tui branch create NAME ${shortId(tip)}\` takes its work up again.`,
      ),
    ]);
}

const operate =
  (build: (project: Project, call: Call, ...words: string[]) => Promise<OperationRequest> | OperationRequest) =>
  async (call: Call, ...words: string[]): Promise<void> => {
    const project = Project.open(call.host);
    return runRewind(call, project, await build(project, call, ...words));
  };

export const branch: CommandSpec<Call['options']> = {
  ...withActions<Call['options']>('branch', {
    list: { words: '', run: list },
    create: {
      words: 'NAME [REF]',
      run: operate(async (project, _, name = '', from?: string) => ({
        kind: 'branch',
        name,
        from: from === undefined ? undefined : (await project.resolve(from)).id,
      })),
    },
    switch: {
      words: 'NAME',
      run: operate((_, { options }, name = '') => ({
        kind: 'switch',
        branch: name,
        conversationOnly: options.conversation,
      })),
    },
    merge: {
      words: 'NAME',
      run: operate(async (project, _, name = '') => ({
        kind: 'merge',
        name,
        tip: (await project.resolve(name, 'merge')).id,
      })),
    },
    pick: {
      words: 'REF',
      run: operate(async (project, _, reference = '') => ({
        kind: 'pick',
        target: (await project.resolve(reference, 'work')).id,
      })),
    },
    delete: { words: 'NAME', run: remove },
  }),
  summary: 'Lines of code and conversation together',
  examples: ['branch create try-jwt', 'branch switch main', 'branch merge try-jwt', 'branch pick k3f9'],
  options(command) {
    command.option('--conversation', 'with switch: leave the files as they are');
    confirmOptions(command);
  },
};
