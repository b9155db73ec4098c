// The commands that people wait for, with a recorder running.
import fs from 'node:fs';
import type { Sandbox } from '../support/sandbox.ts';
import { changeOneFile } from './calls.ts';
import { sourcePath } from './generate.ts';
import { medians, ms, report, timeCommand, times } from './measure.ts';
import type { ShadowGit } from './shadow-git.ts';

let serial = 0;

/** Both find the files changed since their last checkpoint, save them, and put the old ones back. */
export async function benchRestore(
  sandbox: Sandbox,
  git: ShadowGit,
  files: number,
  changed: number,
  leadWanted: number,
): Promise<void> {
  const paths = Array.from({ length: changed }, (_, index) => sourcePath(index * Math.floor(files / changed)));
  const [ourTarget, gitTarget] = [sandbox.save(), git.checkpoint()];
  const texts = paths.map((path) => sandbox.read(path));
  const timer = (catchUp: () => unknown, restore: () => number) => (): number => {
    // The other's restore has rewritten these files, which is no part of this one's work.
    catchUp();
    for (const path of paths) fs.appendFileSync(sandbox.path(path), `// ${++serial}\n`);
    const time = restore();
    if (paths.some((path, index) => sandbox.read(path) !== texts[index])) throw new Error('A file was not restored.');
    return time;
  };
  const found = await medians(11, {
    ours: timer(
      () => sandbox.save(),
      () => timeCommand(sandbox, ['rewind-tui', 'restore', ourTarget, '--yes']),
    ),
    git: timer(
      () => git.checkpoint(),
      () => git.timeRestore(gitTarget),
    ),
  });
  const lead = found.git / found.ours;
  report(
    `Restoring ${changed} of ${files.toLocaleString('en')} files`,
    `${ms(found.ours)} (shadow git ${ms(found.git)}): ${times(lead)}`,
    `${leadWanted}× shadow git`,
    lead >= leadWanted,
  );
}

export async function benchSaveAndDiff(sandbox: Sandbox, files: number): Promise<void> {
  const timer =
    (...args: string[]) =>
    (): number => {
      changeOneFile(sandbox, files);
      return timeCommand(sandbox, ['rewind-tui', ...args]);
    };
  const found = await medians(15, {
    node: () => timeCommand(sandbox, ['node', '-e', '0']),
    save: timer('save'),
    diff: timer('diff', 'HEAD'),
  });
  for (const name of ['save', 'diff'] as const) {
    report(
      `\`${name}\`, ${files.toLocaleString('en')} files`,
      `${ms(found[name])}: ${times(found[name] / found.node)}`,
      `4× Node's start-up (${ms(found.node)})`,
      found[name] <= 4 * found.node,
    );
  }
}
