import { Project, shortId } from '../../../operations/index.ts';
import { checkpointJson } from '../checkpoint-format.ts';
import type { CommandSpec } from '../command.ts';

export const pin: CommandSpec = {
  usage: 'pin <ref> <name>',
  summary: 'Give a checkpoint a name that survives clean-up',
  examples: ['pin HEAD green'],
  async run({ host, out, args: [reference = '', name = ''], options }) {
    const project = Project.open(host);
    const checkpoint = await project.resolve(reference);
    await project.pin(name, checkpoint.id);
    if (options.json) out.json(checkpointJson(project, checkpoint));
    else out.print([`Pinned ${shortId(checkpoint.id)} as ${out.style('magenta', name)}.`]);
  },
};

export const unpin: CommandSpec = {
  usage: 'unpin <name>',
  summary: 'Take a name off its checkpoint',
  examples: ['unpin green'],
  async run({ host, out, args: [name = ''], options }) {
    const checkpoint = await Project.open(host).unpin(name);
    if (options.json) out.json({ name, checkpoint });
    else out.print([`Unpinned ${out.style('magenta', name)} from ${shortId(checkpoint)}.`]);
  },
};
