import { Option } from 'commander';
import { decodeText } from '../../../base/decode.ts';
import { formatAgo } from '../../../base/durations.ts';
import { Refusal } from '../../../base/errors.ts';
import { isSelected } from '../../../base/project-paths.ts';
import { listPaths, printable, printableLines } from '../../../base/text.ts';
import {
  type Checkpoint,
  completionOf,
  LEVELS,
  type Level,
  originOf,
  Project,
  promptOf,
  remarkLine,
  splitPath,
} from '../../../operations/index.ts';
import { describeOmitted } from '../../wording/private.ts';
import { describeFlags, describeOutcome, totalsOf } from '../../wording/report.ts';
import { changesJson, patchForPeople, statLines } from '../change-format.ts';
import { CHANGES_BEFORE, checkpointJson, commitsJson, flagsJson } from '../checkpoint-format.ts';
import type { CommandSpec } from '../command.ts';
import type { Output } from '../output.ts';

/** As in git, the path starts at the project's root, unless it begins with a dot and a slash. */
async function showFile(
  project: Project,
  out: Output,
  checkpoint: Checkpoint,
  typed: string,
  asJson = false,
): Promise<void> {
  const [path = ''] = project.paths([/^(\.\.?)?\//.test(typed) ? typed : `${project.root}/${typed}`]);
  const content = (await project.inspector()).contentAt(checkpoint, path);
  const { id } = checkpoint;
  if (Array.isArray(content))
    return asJson ? out.json({ id, path, names: content }) : out.print(content.map(printable));
  if (!asJson && !process.stdout.isTTY) return void process.stdout.write(content);
  const text = decodeText(content);
  if (text === null) throw new Refusal('unsupported', `${path} is a binary file.`, 'Send the plain output to a file.');
  if (asJson) out.json({ id, path, text });
  else out.page(printableLines(text));
}

export const show: CommandSpec<{ stat?: boolean; level?: Level }> = {
  usage: 'show [ref]',
  summary: "Show a checkpoint's prompt, reply and changes",
  details:
    'For a prompt or a tool call, the changes are those that it went on to make. REF:PATH prints a file as it was then.',
  examples: ['show HEAD~1', 'show k3f9 --stat', 'show green:src/auth.ts', 'show HEAD --level context'],
  takesPaths: true,
  options(command) {
    command
      .option('--stat', 'list the changed files without their diff')
      .addOption(
        new Option('--level <level>', 'the state of the work, to go on from: in about 20 tokens, about 200, or whole')
          .choices(LEVELS)
          .conflicts('stat'),
      );
  },
  async run({ host, out, args: [typed = 'HEAD'], paths, options }) {
    const here = Project.open(host);
    const [reference, path] = splitPath(typed);
    if (path !== undefined) return showFile(here, out, await here.resolve(reference), path, options.json);
    const { project, checkpoint } = await here.locate(reference);
    if (options.level) {
      const text = project.gate().hide(await project.stateOfWork(options.level, checkpoint));
      return options.json
        ? out.json({ id: checkpoint.id, level: options.level, text })
        : out.page(`${printableLines(text)}\n`);
    }
    const {
      turn,
      changes: all,
      reply = null,
      isCut,
      report,
      flags,
      before,
      vanished,
      commits,
      published,
    } = project.show(checkpoint);
    const outcome = report?.checks.at(-1) ?? null;
    const selected = here.paths(paths);
    const changes = all.filter((change) => isSelected(change.path, selected));
    const json = checkpointJson(project, checkpoint);
    const files = changesJson(project, changes);
    if (options.json)
      return out.json({
        ...json,
        prompt: json.prompt ?? promptOf(turn) ?? null,
        reply,
        outcome,
        commits: commitsJson(commits),
        flags: flagsJson(flags),
        changes: files,
        published,
        before,
        vanished,
      });
    const field = (label: string, text: string | null | undefined) =>
      text ? [`${out.style('dim', label.padEnd(8))}${printableLines(text).replaceAll('\n', '\n        ')}`] : [];
    const lines = [
      `${out.style('yellow', checkpoint.id)}  ${out.style('bold', checkpoint.description)}`,
      ...field(
        'when',
        `${checkpoint.time} (${formatAgo(host.now() - Date.parse(checkpoint.time))}), at ${checkpoint.trigger}`,
      ),
      ...field('session', json.session && `${json.agent} ${json.session}`),
      ...field('from', originOf(checkpoint) && json.branch),
      ...field('commit', published.map(({ branch, commit }) => `${commit} on ${branch}`).join('\n')),
      ...field('pins', json.pins.join(', ')),
      ...field('tags', json.tags.join(', ')),
      ...field('skipped', json.skipped.map(({ path, reason }) => `${path} (${reason})`).join('\n')),
      ...field('before', before.map(({ by, paths }) => `${CHANGES_BEFORE[by]}: ${listPaths(paths)}`).join('\n')),
      ...field('gone', vanished.map(describeOmitted).join('\n')),
      ...field('review', completionOf(checkpoint)?.remarks?.map(remarkLine).join('\n')),
      ...field('you', promptOf(turn)),
      ...field(json.agent ?? 'reply', isCut ? '(The rest of this turn, with its reply, has been rewound.)' : reply),
      ...field('report', report && checkpoint.id === turn?.id ? totalsOf(report).join(' · ') : ''),
      ...field(
        'flags',
        describeFlags(flags)
          .map((words) => `! ${words}`)
          .join('\n'),
      ),
      ...field(outcome?.kind ?? '', outcome && describeOutcome(outcome)),
      ...field('commits', commits.map(({ id, subject }) => `${id.slice(0, 7)} ${subject}`).join('\n')),
      '',
      ...(files.length > 0 ? statLines(out, files) : ['No files changed.']),
    ];
    const patch = options.stat ? '' : patchForPeople(project, out, changes, selected);
    out.page(`${lines.join('\n')}\n${patch && `\n${patch}`}`);
  },
};
