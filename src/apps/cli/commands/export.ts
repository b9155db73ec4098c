import { count } from '../../../base/text.ts';
import { type ExportRequest, Project, splitRange, type TurnReport } from '../../../operations/index.ts';
import { describeFlags, totalsOf } from '../../wording/report.ts';
import type { CommandSpec } from '../command.ts';

async function requestOf(
  project: Project,
  range: string | undefined,
  session: string | undefined,
): Promise<Omit<ExportRequest, 'describe'>> {
  if (range === undefined) return { conversation: project.conversation(session) };
  const [first, second] = splitRange(range);
  if (second === undefined) return { only: await project.resolve(first) };
  const conversation = session === undefined ? undefined : project.conversation(session);
  return { conversation, range: [await project.resolve(first), await project.resolve(second)] };
}

function describe(report: TurnReport) {
  const totals = totalsOf({ ...report, files: null });
  return {
    totals: [`${count(report.files ?? 0, 'file')} changed`, ...totals].join(', '),
    flags: describeFlags(report.flags),
  };
}

export const exportCommand: CommandSpec<{ session?: string }> = {
  usage: 'export [range]',
  summary: 'Print a conversation with its diffs as Markdown',
  details:
    'By default it is the present conversation. A..B gives the turns in between, and one reference its own turn. Rewound turns and the content of ignored files are left out.',
  examples: ['export > pull-request.md', 'export green..HEAD --session 3f2a'],
  options: (command) => void command.option('--session <id>', "that session's conversation"),
  async run({ host, out, args: [range], options }) {
    const project = Project.open(host);
    const request = await requestOf(project, range, options.session);
    const markdown = (await project.inspector()).export({ ...request, describe });
    if (options.json) out.json({ markdown });
    else out.page(markdown);
  },
};
