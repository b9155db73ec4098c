import { tildePath } from '../../../base/host.ts';
import { printable } from '../../../base/text.ts';
import { type Hit, Project, searchEverywhere } from '../../../operations/index.ts';
import { checkpointJson, checkpointLine } from '../checkpoint-format.ts';
import type { CommandSpec } from '../command.ts';
import { wholeNumber } from '../command.ts';

const searchIn = (project: Project, query: string, most: number): Hit[] =>
  project
    .search(query)
    .slice(0, most)
    .map((entry) => ({ ...entry, project }));

export const search: CommandSpec<{ n?: number; all?: boolean }> = {
  usage: 'search <words...>',
  summary: 'Find checkpoints by prompt, reply, command, description, tag or path',
  details: 'Every word must match. The best matches come first, and among equals the newest.',
  examples: ['search rate limit', 'search login.ts -n 5', 'search --all rate limit'],
  options(command) {
    command
      .option('-n <count>', 'list at most this many (default: 20)', wholeNumber)
      .option('--all', 'in every project, from any folder');
  },
  run({ host, out, args, options }) {
    const [query, most] = [args.join(' '), options.n ?? 20];
    const hits = options.all ? searchEverywhere(host, query, most) : searchIn(Project.open(host), query, most);
    if (options.json)
      return out.json(
        hits.map(({ project, checkpoint, changedBy }) => ({ ...checkpointJson(project, checkpoint), changedBy })),
      );
    if (hits.length === 0) return out.tell('Nothing matches.');
    const placeOf = ({ project }: Hit) => (options.all ? printable(tildePath(host, project.root)) : '');
    const width = Math.max(...hits.map((hit) => placeOf(hit).length));
    const lineOf = (hit: Hit) =>
      checkpointLine(out, hit.project.names(), hit, host.now(), { session: placeOf(hit).padEnd(width) || undefined });
    out.page(hits.map((hit) => `${lineOf(hit)}\n`).join(''));
  },
};
