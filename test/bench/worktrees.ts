// Ten agents in ten worktrees of one repository.
import fs from 'node:fs';
import { join } from 'node:path';
import { folderBytes } from '../../src/base/files.ts';
import { installLauncher } from '../../src/operations/setup/launcher.ts';
import { Sandbox } from '../support/sandbox.ts';
import { editPayload } from './calls.ts';
import { generateTree, sourcePath } from './generate.ts';
import { median, medians, ms, report, times } from './measure.ts';

const FILES = 3000;

export async function benchWorktrees(): Promise<void> {
  const sandbox = new Sandbox();
  generateTree(sandbox, FILES);
  sandbox.commit();
  installLauncher(sandbox.host);
  sandbox.save();
  const alone = folderBytes(sandbox.store.folder);
  const trees = Array.from({ length: 10 }, (_, index) => join(sandbox.home, `tree-${index}`));
  for (const tree of trees) {
    sandbox.git('worktree', 'add', '--quiet', tree);
    for (const command of ['save', 'start']) sandbox.ok(command, '-C', tree);
  }
  const added = (folderBytes(sandbox.store.folder) - alone) / trees.length;
  report('What a worktree adds to the store', `${Math.round((100 * added) / alone)}% of the first`);

  let serial = 0;
  const hookIn = async (tree: string): Promise<number> => {
    const file = join(tree, sourcePath(++serial % FILES));
    fs.appendFileSync(file, `// change ${serial}\n`);
    const payload = {
      ...JSON.parse(editPayload(sandbox, file, tree.slice(-6))),
      cwd: tree,
      tool_use_id: `toolu_${serial}`,
    };
    const started = performance.now();
    await sandbox.installedHook(payload, { cwd: tree });
    return performance.now() - started;
  };
  const [first = '', second = ''] = trees;
  const found = await medians(15, {
    one: () => hookIn(first),
    ten: async () => Math.max(...(await Promise.all(trees.map(hookIn)))),
  });
  report(
    "The slowest of ten worktrees' hooks at once",
    `${ms(found.ten)} (one alone: ${ms(found.one)})`,
    'under 10×',
    found.ten < 10 * found.one,
  );

  for (let index = 0; index < FILES; index++) fs.appendFileSync(join(second, sourcePath(index)), '// all\n');
  let scan: number | undefined;
  const scanning = hookIn(second).then((time) => (scan = time));
  const beside: number[] = [];
  while (scan === undefined) beside.push(await hookIn(first));
  const ratio = median(beside) / found.one;
  report(
    `A hook while another worktree stores ${FILES} files, in ${ms(await scanning)}`,
    `${times(ratio)} one alone`,
    'under 2×',
    ratio < 2,
  );
  if (sandbox.json('status').problems.length > 0) throw new Error('An event was not recorded.');
}
