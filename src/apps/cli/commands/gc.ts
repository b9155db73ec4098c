import { count, formatBytes, listPaths, printable } from '../../../base/text.ts';
import { Project } from '../../../operations/index.ts';
import type { CommandSpec } from '../command.ts';

export const gc: CommandSpec<{ dryRun?: boolean }> = {
  usage: 'gc',
  summary: 'Apply the retention limits, and pack the store',
  details:
    'The recorder does this by itself when it is idle. Pins, recent checkpoints and recent safety checkpoints always stay.',
  examples: ['gc --dry-run'],
  options: (command) => void command.option('--dry-run', 'say what would go, and change nothing'),
  async run({ host, out, options }) {
    const project = Project.open(host);
    if (!options.dryRun && process.stderr.isTTY) out.tell('Packing…');
    const result = await project.collectGarbage(options.dryRun);
    if (result.overLimit)
      out.tell(
        'It is still over retention.megabytes or retention.totalMegabytes: what is left is current, pinned or recent.',
      );
    if (result.otherProjects.length > 0) {
      const lose = options.dryRun ? 'may lose' : 'lost';
      out.tell(
        printable(
          `To keep within retention.totalMegabytes, these ${lose} checkpoints too: ${listPaths(result.otherProjects)}.`,
        ),
      );
    }
    if (options.json) return out.json(result);
    const what = `${count(result.removed, 'checkpoint')}${result.leftovers > 0 ? ` and ${count(result.leftovers, 'leftover file')}` : ''}`;
    const size = formatBytes(result.bytesBefore);
    out.print([
      options.dryRun
        ? `Would remove ${what}, and keep ${result.kept}. The store is ${size}.`
        : `Removed ${what}, and kept ${result.kept}. The store went from ${size} to ${formatBytes(result.bytesAfter)}.`,
    ]);
  },
};
