// Puts a Node in a sandbox that notes each of its starts, and whose clock can be set.
import fs from 'node:fs';
import { join } from 'node:path';
import { replaceFile } from '../../../src/base/files.ts';
import { endpointOf, readyRecorder } from '../../../src/operations/recorder/endpoint.ts';
import { installLauncher } from '../../../src/operations/setup/launcher.ts';
import { type Sandbox, until } from '../../support/sandbox.ts';

export class ObservedNode {
  readonly #sandbox: Sandbox;
  readonly #node: string;
  readonly #log: string;
  readonly #skew: string;

  constructor(sandbox: Sandbox) {
    this.#sandbox = sandbox;
    this.#node = join(sandbox.folder, 'observed/node');
    this.#log = join(sandbox.folder, 'observed/starts');
    this.#skew = join(sandbox.folder, 'observed/skew');
    const preload = join(sandbox.folder, 'observed/clock.cjs');
    sandbox.write(this.#log, '');
    sandbox.write(this.#skew, '0');
    sandbox.write(
      preload,
      `const [{ readFileSync }, now] = [require('node:fs'), Date.now];
       Date.now = () => now() + Number(readFileSync('${this.#skew}', 'utf8'));
       process.execPath = '${this.#node}';`,
    );
    const script = `#!/bin/sh\necho "$*" >>${this.#log}\nexec '${process.execPath}' --require ${preload} "$@"\n`;
    sandbox.write(this.#node, script, 0o755);
    sandbox.link('node', this.#node);
    this.install();
  }

  /** Has the installed line use it. A new scripted session sets that back. */
  install(): void {
    installLauncher({ ...this.#sandbox.host, node: this.#node });
  }

  /** The times of files stay true, which is harder on the product than a real change of the clock. */
  setClock(skew: number): void {
    replaceFile(this.#skew, String(skew));
  }

  /** The hooks that the recorder did not answer in time. */
  get slowHooks(): number {
    return fs.readFileSync(this.#log, 'utf8').match(/dist\/hook\.js/g)?.length ?? 0;
  }

  async recorder(): Promise<number> {
    const { host, project } = this.#sandbox;
    return (await until(() => readyRecorder(endpointOf(host, project)), 'a recorder to be ready')).pid;
  }
}
