// The usual way to checkpoint a project: git, on a repository outside it.
import fs from 'node:fs';
import { join } from 'node:path';
import type { Sandbox } from '../support/sandbox.ts';
import { timeCommand } from './measure.ts';

const CHECKPOINT = 'git add -A && git commit-tree -m checkpoint "$(git write-tree)"';

export class ShadowGit {
  readonly folder: string;
  readonly #sandbox: Sandbox;
  readonly #env: Record<string, string>;

  constructor(sandbox: Sandbox) {
    this.folder = join(sandbox.folder, 'shadow');
    this.#sandbox = sandbox;
    this.#env = {
      GIT_DIR: this.folder,
      GIT_WORK_TREE: sandbox.project,
      GIT_AUTHOR_NAME: 'b',
      GIT_AUTHOR_EMAIL: 'b@example.com',
      GIT_COMMITTER_NAME: 'b',
      GIT_COMMITTER_EMAIL: 'b@example.com',
    };
  }

  timeFirstAdd(): number {
    fs.rmSync(this.folder, { recursive: true, force: true });
    this.#sandbox.exec('git', ['init', '--quiet', '--bare', this.folder]);
    return timeCommand(this.#sandbox, ['git', 'add', '-A'], { env: this.#env });
  }

  /** Returns its commit. */
  checkpoint(): string {
    return this.#sandbox.exec('/bin/sh', ['-c', CHECKPOINT], { env: this.#env }).stdout.trim();
  }

  timeCheckpoint(): number {
    return timeCommand(this.#sandbox, ['/bin/sh', '-c', CHECKPOINT], { env: this.#env });
  }

  timeRestore(commit: string): number {
    const line = `${CHECKPOINT} && git read-tree -u --reset ${commit}`;
    return timeCommand(this.#sandbox, ['/bin/sh', '-c', line], { env: this.#env });
  }
}
