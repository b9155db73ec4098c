import { Option } from 'commander';
import { formatAgo } from '../../../base/durations.ts';
import { printableLines } from '../../../base/text.ts';
import { listPaths } from '../../../operations/inspect/digest.ts';
import type { Level } from '../../../operations/inspect/levels.ts';
import { LEVELS } from '../../../operations/inspect/levels.ts';
import { Project } from '../../../operations/project.ts';
import { describeOmitted } from '../../wording/private.ts';
import { changesJson, patchForPeople, statLines } from '../change-format.ts';
import { CHANGES_BEFORE, checkpointJson } from '../checkpoint-format.ts';
import type { CommandSpec } from '../command.ts';

export const show: CommandSpec<{ stat?: boolean; level?: Level }> = {
  usage: 'show [ref]',
  summary: "Show a checkpoint's prompt, reply and changes",
  details: 'For a prompt or a tool call, the changes are those that it went on to make.',
  examples: ['show HEAD~1', 'show k3f9 --stat', 'show HEAD --level context'],
  options(command) {
    command
      .option('--stat', 'list the changed files without their diff')
      .addOption(
        new Option('--level <level>', 'the state of the work, to go on from: in about 20 tokens, about 200, or whole')
          .choices(LEVELS)
          .conflicts('stat'),
      );
  },
  async run({ host, out, args: [reference = 'HEAD'], options }) {
    const project = Project.open(host);
    const checkpoint = await project.resolve(reference);
    if (options.level) {
      const text = await project.stateOfWork(options.level, checkpoint);
      return options.json
        ? out.json({ id: checkpoint.id, level: options.level, text })
        : out.page(`${printableLines(text)}\n`);
    }
    const { turn, changes, reply = null, before, vanished, published } = project.show(checkpoint);
    const json = checkpointJson(project, checkpoint);
    const files = changesJson(project, changes);
    if (options.json)
      return out.json({
        ...json,
        prompt: json.prompt ?? turn?.prompt ?? null,
        reply,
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
      ...field('from', checkpoint.origin && json.branch),
      ...field('commit', published.map(({ branch, commit }) => `${commit} on ${branch}`).join('\n')),
      ...field('pins', json.pins.join(', ')),
      ...field('tags', json.tags.join(', ')),
      ...field('skipped', json.skipped.map(({ path, reason }) => `${path} (${reason})`).join('\n')),
      ...field('before', before.map(({ by, paths }) => `${CHANGES_BEFORE[by]}: ${listPaths(paths)}`).join('\n')),
      ...field('gone', vanished.map(describeOmitted).join('\n')),
      ...field('you', turn?.prompt),
      ...field(json.agent ?? 'reply', reply),
      '',
      ...(files.length > 0 ? statLines(out, files) : ['No files changed.']),
    ];
    const patch = options.stat ? '' : patchForPeople(project, out, changes);
    out.page(`${lines.join('\n')}\n${patch && `\n${patch}`}`);
  },
};
