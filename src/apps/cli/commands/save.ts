import { Project, shortId } from '../../../operations/index.ts';
import { checkpointJson } from '../checkpoint-format.ts';
import { type CommandSpec, repeatable } from '../command.ts';

const SKIPS_SHOWN = 10;

export const save: CommandSpec<{ message?: string; tag?: string[]; pin?: string }> = {
  usage: 'save',
  alias: 'flush',
  summary: 'Take a checkpoint now',
  details: 'It works without init, in any folder but your home and those above it.',
  examples: ['save -m "tests pass" --pin green'],
  options(command) {
    command
      .option('-m, --message <text>', 'describe it')
      .option('--tag <tag>', 'tag it; may be repeated', repeatable)
      .option('--pin <name>', 'give it a name that survives clean-up');
  },
  async run({ host, out, options }) {
    const project = Project.openOrCreate(host);
    const { message, tag: tags, pin } = options;
    const checkpoint = await out.withProgress('Saving', (onProgress) =>
      project.save({ message, tags, pin, onProgress }),
    );
    const json = checkpointJson(project, checkpoint);
    for (const { path, reason } of json.skipped.slice(0, SKIPS_SHOWN)) out.tell(`Not captured: ${path} (${reason})`);
    if (json.skipped.length > SKIPS_SHOWN)
      out.tell(`And ${json.skipped.length - SKIPS_SHOWN} more. --json lists them all.`);
    if (options.json) out.json(json);
    else
      out.print([`Saved ${out.style('yellow', shortId(checkpoint.id))}  ${out.style(null, checkpoint.description)}`]);
  },
};
