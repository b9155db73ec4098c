import fs from 'node:fs';
import { resolve } from 'node:path';
import type { Host } from '../../../base/host.ts';
import { tildePath } from '../../../base/host.ts';
import { printable, shellLine } from '../../../base/text.ts';
import { type Checkpoint, Project, paneOf, shortId, Tmux } from '../../../operations/index.ts';
import { withActions } from '../actions.ts';
import { pathColumn } from '../change-format.ts';
import type { CommandSpec, Invocation } from '../command.ts';
import { confirm } from '../confirm.ts';

type Call = Invocation<{ from?: string; path?: string; deleteFiles?: boolean; yes?: boolean; dryRun?: boolean }>;

async function list({ host, out, options }: Call): Promise<void> {
  const project = Project.open(host);
  const summary = project.names();
  const worktrees = (await project.worktrees())
    .list()
    .map((known) => ({ ...known, exists: fs.existsSync(known.path) }));
  if (options.json) return out.json(worktrees);
  if (worktrees.length === 0 && summary.worktree)
    return out.tell(`This is the worktree ${summary.worktree}. The project that it was made from lists them all.`);
  if (worktrees.length === 0) return out.tell('There are no worktrees. Make one with `rewind-tui worktree add NAME`.');
  const width = pathColumn(worktrees.map(({ name }) => name));
  out.print(
    worktrees.map(({ name, path, from, exists }) =>
      printable(
        `${name.padEnd(width)}  ${from ? `from ${shortId(from)}` : 'made by git '}  ${tildePath(host, path)}${exists ? '' : '  (the folder is gone)'}`,
      ),
    ),
  );
}

async function add({ host, out, options }: Call, name: string): Promise<void> {
  const project = Project.open(host);
  const worktrees = await project.worktrees();
  const path = worktrees.pathForNew(name, options.path && resolve(host.cwd, options.path));
  const from = options.from === undefined ? undefined : await project.resolve(options.from);
  if (options.dryRun)
    return options.json ? out.json({ name, path }) : out.print([printable(`Would make ${tildePath(host, path)}.`)]);
  const { conversation } = await out.withProgress('Writing files', (onProgress) =>
    worktrees.add(name, path, from, onProgress),
  );
  if (options.json) return out.json({ name, path, conversation });
  const next = conversation
    ? ` There, \`rewind-tui resume\` starts ${conversation.agent} on a fork of the conversation.`
    : '';
  // With -C, the project that lists the worktree is not the one that the shell is in.
  const way = options.C === undefined ? `rewind-tui worktree switch ${name}` : shellLine(['cd', path]);
  const plain = fs.existsSync(project.root) ? '' : ', a plain folder that git does not know';
  out.print([printable(`Made ${tildePath(host, path)}${plain}. \`${way}\` goes to it.${next}`)]);
}

async function switchTo({ host, out, options }: Call, name: string): Promise<void> {
  const project = Project.open(host);
  const path = (await project.worktrees()).existingPathOf(name);
  const pane = options.dryRun ? null : paneOf(host.env);
  if (!options.dryRun) await project.save({ message: `Before going to the worktree ${name}` });
  if (pane) new Tmux(host, pane.socket).showWindow(pane.id, name, path);
  if (options.json) out.json({ name, path, opened: pane !== null });
  else if (!pane) out.print([printable(path)]);
}

function describeFiles(host: Host, path: string, last: Checkpoint | null, deletes: boolean): string {
  if (last) return `Its last state is checkpoint ${shortId(last.id)}.`;
  if (deletes) return 'Its files would go.';
  if (!fs.existsSync(path)) return 'Its folder was gone already.';
  return `Its folder is not touched: ${tildePath(host, path)}`;
}

async function remove({ host, out, options }: Call, name: string): Promise<void> {
  const worktrees = await Project.open(host).worktrees();
  const path = worktrees.pathToRemove(name);
  const deletes = options.deleteFiles === true && fs.existsSync(path);
  if (deletes) out.tell(`This takes a checkpoint of ${tildePath(host, path)}, and then deletes that folder.`);
  if (deletes && !options.dryRun) await confirm(options);
  const last = options.dryRun ? null : await worktrees.remove(name, deletes);
  if (options.json) return out.json({ name, path, checkpoint: last?.id ?? null });
  const files = describeFiles(host, path, last, deletes);
  out.print([printable(`${options.dryRun ? 'Would remove' : 'Removed'} the worktree ${name}. ${files}`)]);
}

export const worktree: CommandSpec<Call['options']> = {
  ...withActions<Call['options']>(
    'worktree',
    {
      list: { words: '', run: list },
      add: { words: 'NAME', run: add },
      switch: { words: 'NAME', run: switchTo },
      remove: { words: 'NAME', run: remove },
    },
    'Each has its own log, pins and undo, and `ws:NAME` is its present state for `diff` and `branch merge`.',
  ),
  summary: 'A checkpoint as a second working folder',
  examples: ['worktree add jwt --from HEAD~2', 'worktree switch jwt', 'worktree remove jwt --delete-files'],
  options(command) {
    command
      .option('--from <ref>', 'with add: the checkpoint to start from (default: now)')
      .option('--path <dir>', 'with add: where to put it (default: beside the project)')
      .option('--delete-files', 'with remove: delete its folder, after a checkpoint')
      .option('-y, --yes', 'do not ask')
      .option('--dry-run', 'say what would change, and change nothing');
  },
};
