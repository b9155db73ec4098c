import { UsageError } from '../../../base/errors.ts';
import { count } from '../../../base/text.ts';
import { Project } from '../../../operations/index.ts';
import type { CommandSpec } from '../command.ts';

export const importCommand: CommandSpec = {
  usage: 'import <tool>',
  summary: "Bring in another tool's snapshots: claudepoint",
  details:
    'It checks their hashes, and takes the sound files of a damaged one. Running it again adds only what is new.',
  actions: ['claudepoint'],
  examples: ['import claudepoint'],
  async run({ host, out, args: [tool], options }) {
    if (tool !== 'claudepoint')
      throw new UsageError(`There is no importer for "${tool}".`, 'Run `rewind-tui import claudepoint`.');
    const report = await (await Project.openOrCreate(host).sharing()).importClaudePoint();
    for (const { name, problem } of report.damaged) out.tell(`${name}: ${problem}.`);
    if (report.damaged.length > 0) process.exitCode = 1;
    if (options.json) return out.json(report);
    const known = report.known.length > 0 ? `, and had ${report.known.length} already` : '';
    out.print([`Imported ${count(report.imported.length, 'snapshot')}${known}. \`rewind-tui log\` lists them.`]);
  },
};
