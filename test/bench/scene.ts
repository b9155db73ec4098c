// A clean clone of some size, which the parts `small`, `medium` and `large` work on.
import { installLauncher } from '../../src/operations/setup/launcher.ts';
import { Sandbox } from '../support/sandbox.ts';
import { generateTree, longSourceText } from './generate.ts';
import { timeCommand } from './measure.ts';
import { ShadowGit } from './peers.ts';

export interface Scene {
  readonly sandbox: Sandbox;
  readonly git: ShadowGit;
  /** The source files, which are the ones that get changed. */
  readonly files: readonly string[];
  readonly size: string;
}

function commitAndPack(sandbox: Sandbox): void {
  // With this setting every file goes straight into one pack.
  const add = ['-c', 'core.bigFileThreshold=1', '-c', 'pack.compression=1', 'add', '--all'];
  timeCommand(sandbox, ['git', ...add]);
  sandbox.git('-c', 'gc.auto=0', 'commit', '--quiet', '-m', 'First');
}

/** Nothing of it has been pushed. `BENCH_CLONE` names a real repository to use in place of generated files. */
export function cleanClone(generated: number): Scene {
  const source = process.env.BENCH_CLONE;
  const sandbox = new Sandbox({ git: !source });
  if (source) {
    timeCommand(sandbox, ['git', 'clone', '--quiet', source, '.']);
    sandbox.git('remote', 'remove', 'origin');
  } else {
    generateTree(sandbox, generated, longSourceText);
    commitAndPack(sandbox);
  }
  installLauncher(sandbox.host);
  const entries = sandbox.git('ls-files', '--stage').trim().split('\n');
  const files = entries.flatMap((entry) => /^100644 .*\t([\w/.-]+\.(?:[ch]|ts))$/.exec(entry)?.[1] ?? []);
  return { sandbox, git: new ShadowGit(sandbox), files, size: `${entries.length.toLocaleString('en')} files` };
}
