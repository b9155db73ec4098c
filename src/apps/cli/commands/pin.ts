import * as pins from '../../../operations/capture/pins.ts';
import { openProject } from '../../../operations/context.ts';
import { findCheckpoint } from '../../../operations/worktrees/worktrees.ts';
import { shortId } from '../../../store/entries.ts';
import { checkpointJson } from '../checkpoint-format.ts';
import type { CommandSpec } from '../command.ts';

export const pin: CommandSpec = {
  usage: 'pin <ref> <name>',
  summary: 'Give a checkpoint a name that survives clean-up',
  examples: ['pin HEAD green'],
  async run({ host, out, args: [reference = '', name = ''], options }) {
    const project = openProject(host);
    const { store } = project;
    const checkpoint = await findCheckpoint(project, reference);
    await pins.pin(project, name, checkpoint.id);
    if (options.json) out.json(checkpointJson(store, checkpoint));
    else out.print([`Pinned ${shortId(checkpoint.id)} as ${out.style('magenta', name)}.`]);
  },
};

export const unpin: CommandSpec = {
  usage: 'unpin <name>',
  summary: 'Take a name off its checkpoint',
  examples: ['unpin green'],
  async run({ host, out, args: [name = ''], options }) {
    const checkpoint = await pins.unpin(openProject(host), name);
    if (options.json) out.json({ name, checkpoint });
    else out.print([`Unpinned ${out.style('magenta', name)} from ${shortId(checkpoint)}.`]);
  },
};
